"""Training the reader of `models/meaning/`, and measuring it."""
