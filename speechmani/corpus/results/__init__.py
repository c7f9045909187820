"""Output folders: what we wrote there, what the user has changed, and writing them again."""
