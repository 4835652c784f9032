"""The inverse problem of mechanics: from equations of motion to verified Lagrangians."""
