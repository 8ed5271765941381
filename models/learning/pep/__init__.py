"""Yang, Yoo, Lin and Moon (2010): importance levels from the personal social network."""
