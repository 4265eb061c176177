//! Java's behaviour, wherever a flow can observe it.
