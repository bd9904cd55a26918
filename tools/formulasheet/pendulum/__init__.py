"""The commands `swing` and `bench`. Nothing else in the engine knows of pendulums, or imports this."""
