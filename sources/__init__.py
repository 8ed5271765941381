"""Mail into events."""
