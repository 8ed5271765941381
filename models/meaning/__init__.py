"""Understanding: what kind of mail it is, and what it asks, promises or settles."""
