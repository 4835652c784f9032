"""The checking functions, whose source is copied into a proof as far as it needs them.

They import only SymPy, the standard library and each other, and no two of these modules define the same name.
Their docstrings are for a referee. Nothing here may `assert`, which `python -O` skips.
"""
