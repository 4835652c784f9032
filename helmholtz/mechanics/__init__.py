"""Second-order systems, constraints, their geometry and the forward equations."""
