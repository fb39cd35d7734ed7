"""A mission's diff, for review."""

from towertui.widgets.diff.description import Commit, Diff, Remark
from towertui.widgets.diff.view import DiffView

__all__ = ["Commit", "Diff", "DiffView", "Remark"]
