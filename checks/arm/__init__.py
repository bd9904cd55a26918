"""Rigid-body dynamics of a robot in a URDF or MJCF file, worked out twice.

`dynamics` uses NumPy alone, and `simulator` gives MuJoCo's answers. `reading` prepares a file for both.
"""
