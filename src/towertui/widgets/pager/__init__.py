"""What the diff and the tail share: a cursor over rows that are laid out only when they are seen."""
