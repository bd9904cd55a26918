"""One run: gather the evidence, have it judged, and write the results."""
