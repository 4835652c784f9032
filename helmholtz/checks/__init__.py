"""Cross-checks of an answer by mathematics that did not produce it."""
