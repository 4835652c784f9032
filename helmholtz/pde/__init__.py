"""Linear PDE systems and their solvers. Knows no mechanics."""
