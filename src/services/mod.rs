//! The native controller services, one to a file.
