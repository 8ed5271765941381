"""The Faust app, its agents, topics and timers, and the client."""
