"""Results as text, LaTeX, JSON and HTML."""
