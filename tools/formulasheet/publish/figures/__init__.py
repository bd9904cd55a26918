"""Plots, as inline SVG."""
