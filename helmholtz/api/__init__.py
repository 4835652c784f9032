"""The public verbs, their results and the time budget."""
