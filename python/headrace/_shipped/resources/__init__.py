"""Gives an upload other bytes than the content."""
