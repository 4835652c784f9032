"""From notation, problem files and SymPy models to a `Problem`. User text is parsed here, and never evaluated."""
