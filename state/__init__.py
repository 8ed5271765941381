"""A mailbox in Redis: keys, encoding, atomic writes and the format version."""
