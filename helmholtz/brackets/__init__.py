"""Nonholonomic brackets, their Jacobiators, reduction and Hamiltonization."""
