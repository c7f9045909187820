"""From frames to labelled segments, with a model that is already trained."""
