"""The data sources that come with lineal, each on the library of its format."""
