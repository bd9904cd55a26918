"""`import`: displayed math, from documents and docstrings, to drafts."""
