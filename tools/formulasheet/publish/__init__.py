"""A run's results as a site: Markdown pages, and the HTML that MkDocs makes of them."""
