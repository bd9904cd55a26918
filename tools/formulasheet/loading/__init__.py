"""Reading a sheet's files into formulas. None of the author's text runs as code."""
