"""`import --module`: the formulas of a library's docstrings, each with a check against its own function."""
