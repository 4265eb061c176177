//! NiFi's Expression Language: parse once, evaluate many times.
