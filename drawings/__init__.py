"""The first sheet's figures, as code. `draw.py` writes them; docs/development.md says how to add one."""
