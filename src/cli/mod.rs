//! The `headrace` command.
