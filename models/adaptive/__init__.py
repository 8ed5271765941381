"""The default ranker: a shipped prior, with each user's own learning on top."""
