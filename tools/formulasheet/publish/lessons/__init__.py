"""The pages of `site/`: Markdown whose directives show formulas, citations and a worked example's values."""
