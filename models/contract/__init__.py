"""What outside programs rely on: events, lists, verdicts and their schemas."""
