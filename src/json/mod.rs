//! JSON as NiFi's libraries read, query and print it.
