"""LaTeX to equation trees. Each reading that could be otherwise is noted, and what is not understood is refused."""
