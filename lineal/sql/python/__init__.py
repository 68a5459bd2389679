"""Where Python objects meet DataFrames: conversions, and the functions that users write."""
