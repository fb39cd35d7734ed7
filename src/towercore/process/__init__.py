"""Locks, detached starts, time limits and ending process trees."""
