"""One module per annotation format: files to tiers, and tiers to files."""
