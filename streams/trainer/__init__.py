"""The trainer: a new model when a window closes."""
