"""Finds, loads and drives Python processors, in a worker process or in the caller's interpreter."""
