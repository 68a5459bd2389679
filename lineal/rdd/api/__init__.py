"""The methods of `RDD`, a module for each family. `core` gathers them into the class."""
