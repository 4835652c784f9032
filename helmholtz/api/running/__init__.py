"""A job inside the worker: read its problem, run it on each side and for each rounding, send its answers."""
