"""The four kinds of dialog: a question, a menu, a form and a page to read."""
