"""The settings, their layers, and what `init` detects."""
