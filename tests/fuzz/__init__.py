"""A coverage-guided fuzzer for our parsers. `src/python/fuzz.rs` has the targets, and `scripts/fuzz` runs it."""
