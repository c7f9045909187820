"""Scoring labels against a reference, and cross-validation."""
