"""Azure's Blob Storage and Data Lake Storage, through Microsoft's clients."""
