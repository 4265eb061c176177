"""Google Cloud, through its JSON APIs."""
