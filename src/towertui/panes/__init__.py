"""The panes draw what they are given, and ask for what they want."""
