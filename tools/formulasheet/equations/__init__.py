"""One syntax tree for each equation, and everything that is made from it."""
