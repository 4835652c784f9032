"""How any question is asked: its problem in the form that it needs, on each side, and for each rounding."""
