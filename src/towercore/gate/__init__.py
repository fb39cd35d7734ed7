"""Decides what may land, tests it and lands it."""
