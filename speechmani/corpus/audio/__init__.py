"""Checking, reading and writing sound."""
