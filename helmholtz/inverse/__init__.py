"""The inverse problems: free, dissipative and constrained."""
