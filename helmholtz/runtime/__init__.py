"""The worker process that keeps the time budget, and what passes between it and its caller. Free of SymPy."""
