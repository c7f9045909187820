"""The one search: scores for each frame, and the best path for them through a graph."""
