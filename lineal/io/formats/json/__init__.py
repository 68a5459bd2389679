"""JSON.

`framing` turns a file into blocks with a record on each line, whatever its layout. `reader` gives a
block to Arrow if that can read it exactly, and otherwise to `values`, which defines the meaning.
"""
