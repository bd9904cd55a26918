"""A tree in other notations. Each printer raises on what it has no form for."""
