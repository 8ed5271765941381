"""The worker: events in, lists out."""
