"""What authors type, and the formulas that it becomes."""
