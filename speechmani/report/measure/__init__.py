"""The page that `measure` writes, and its figures for a paper."""
