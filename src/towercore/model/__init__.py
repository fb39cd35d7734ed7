"""Frozen records and the pure rules about them."""
