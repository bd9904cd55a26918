"""BibTeX in and out: importing entries into sources.toml, and exporting the sources."""
