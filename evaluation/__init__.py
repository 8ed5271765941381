"""Protocols, baselines, reports and the training of the prior."""
