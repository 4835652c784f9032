"""Typed mathematics to SymPy: `tokens`, then `grammar` for a tree, `scope` for what each name is, then `meaning`."""
