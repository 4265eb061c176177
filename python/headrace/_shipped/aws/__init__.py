"""Amazon Web Services, through botocore."""
