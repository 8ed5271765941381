"""Filing: people, conversations, items and rules."""
