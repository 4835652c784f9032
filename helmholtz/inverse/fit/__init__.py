"""Approximate Lagrangians, by least squares."""
