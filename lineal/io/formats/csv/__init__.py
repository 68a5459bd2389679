"""CSV.

`grammar` says what a record is, `quoting` finds the rule for quotes that a file follows, `head`
reads what stands before the data, and `fields` cuts a split into columns of text. `reader` gives
those their types.
"""
