"""From labels and unlabelled audio to a model."""
