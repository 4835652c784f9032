"""One verb over many problems, with a journal to resume from."""
