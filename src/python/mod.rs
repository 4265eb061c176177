//! Everything that touches the Python interpreter.
