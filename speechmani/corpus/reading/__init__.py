"""A folder to a corpus: which files belong together, and which tier holds the phones."""
