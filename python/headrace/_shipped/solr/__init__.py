"""Apache Solr, over its HTTP API. NiFi 2 has dropped these types."""
