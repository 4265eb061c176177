//! Flow definitions, from a file to a validated graph.
