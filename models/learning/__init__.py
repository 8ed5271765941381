"""Learning: outcomes, rates, the prior and personal weights."""
