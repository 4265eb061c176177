"""What it takes to crash an engine, and to tell whether it has lost anything."""
