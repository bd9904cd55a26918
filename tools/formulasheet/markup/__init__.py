"""Authors' LaTeX and Markdown, read into trees. The judge asks what can be shown, and `publish` shows it."""
