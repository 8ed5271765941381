"""What is kept of a user: rows, in bounded tables."""
