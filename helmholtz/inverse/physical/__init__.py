"""Positive-definite and sparse members of a family, by convex programming."""
