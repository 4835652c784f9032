"""The worker's side of a request."""
