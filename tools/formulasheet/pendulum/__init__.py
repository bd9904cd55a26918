"""The commands `swing` and `bench`. Only `cli` imports this; no other part knows of pendulums."""
