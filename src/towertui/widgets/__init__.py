"""Parts of the screen that panes and dialogs are built from."""
