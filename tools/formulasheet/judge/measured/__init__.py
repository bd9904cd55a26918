"""Judging measured rows, which earn the second mark. SciPy loads only once there is a fit or a χ² to work out."""
