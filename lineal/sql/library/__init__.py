"""Spark's functions and operators, a module for each family. See `registry` for how to add one."""
