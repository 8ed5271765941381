"""Mail files and archives, read into events."""
