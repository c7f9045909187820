"""What was said in each recording: finding transcripts, and spelling their words as phones."""
