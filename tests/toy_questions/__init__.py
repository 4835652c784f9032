"""Questions that misbehave on request, for testing everything around the mathematics."""
