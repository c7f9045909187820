"""The last step of aligning and of labelling: placing each boundary between the frames."""
