"""Tables of numbers, from text files and workbooks as people save them."""
