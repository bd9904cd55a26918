"""What authors use around a sheet: starting one, new records, the schema, the preview, pytest."""
