"""The commands for authors of Python processors: `new`, `package` and `run --watch`."""
