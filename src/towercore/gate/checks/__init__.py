"""Runs checks on a tree, and keeps the receipts."""
