"""Vakonomic mechanics on Lie affgebroids, and optimal control."""
