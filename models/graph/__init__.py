"""The personal graph, its metrics and its clusters, for both papers."""
