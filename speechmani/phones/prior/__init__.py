"""What is known of a phone before the user labels it, learned from other languages."""
