"""Notation and problem files in; text, LaTeX, JSON and HTML out."""
