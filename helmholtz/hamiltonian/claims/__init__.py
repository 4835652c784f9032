"""What is claimed of brackets, structures and vakonomic motion."""
