"""Durable state: the database, the activity log and transcripts."""
