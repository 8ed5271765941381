"""Liu and Neville (2023): the Multi-Objective Stationary Recommender."""
