"""The pages about a formula, and about the whole sheet."""
