"""Forced alignment: the times of the words and phones of a transcript."""
