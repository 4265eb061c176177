"""The databases that the native pools reach through a Python driver."""
