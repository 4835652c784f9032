"""What a motion keeps: first integrals, Darboux factors and last multipliers."""
