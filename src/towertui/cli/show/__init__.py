"""Results as lines for people, by subject."""
