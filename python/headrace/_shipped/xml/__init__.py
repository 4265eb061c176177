"""XPath, XQuery and XSLT on Saxon, as in NiFi, and XML Schema on libxml2."""
