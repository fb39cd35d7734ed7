"""Agents' transcripts and checks' logs, as they grow."""

from towertui.widgets.tail.view import TailView

__all__ = ["TailView"]
