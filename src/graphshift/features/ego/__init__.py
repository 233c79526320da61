"""From a social network to ego networks."""
