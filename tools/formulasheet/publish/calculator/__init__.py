"""What a reader calculates with: the form on a page, and functions to copy."""
