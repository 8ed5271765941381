"""The IMAP bridge."""
