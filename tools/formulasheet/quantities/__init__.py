"""Numbers and units: how they are read, and how they are written. Pint defines the units."""
