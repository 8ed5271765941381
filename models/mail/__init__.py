"""Reading: from an event to its author, its ancestors and the author's own words."""
