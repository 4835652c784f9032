"""What is claimed in the inverse problem."""
