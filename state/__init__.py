"""Mailboxes at rest: one store interface, on Redis and on SQLite."""
