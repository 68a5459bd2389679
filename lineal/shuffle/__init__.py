"""Between stages: block files, their writer and reader, and the maps and sorts that spill."""
