"""A project, and the worktrees that Tower makes in it."""
