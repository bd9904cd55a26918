"""Calculating with a formula: solving for a symbol, with units and uncertainty."""
