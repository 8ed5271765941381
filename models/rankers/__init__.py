"""Listing: the rankers, and the list that each of them gives."""
