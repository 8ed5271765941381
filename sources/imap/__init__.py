"""The IMAP bridge: accounts into events, and top items back as marks."""
