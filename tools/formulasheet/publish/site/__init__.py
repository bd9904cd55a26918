"""Gathering every file of the site, building it and putting it in place."""
