"""What a corpus shows without labels: its clusters, and the tokens most worth labelling."""
