"""ExecuteScript, and what stands in for Jython and for NiFi's Java objects."""
