"""MongoDB and GridFS."""
