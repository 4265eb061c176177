use std::time::{SystemTime, UNIX_EPOCH};

/// NiFi's `entryDate` and `lineageStartDate`, in milliseconds since 1970.
#[derive(Debug, Clone, Copy)]
pub struct Dates {
    /// When the FlowFile was made.
    pub entered: i64,
    /// When its oldest ancestor was.
    pub began: i64,
}

impl Dates {
    pub fn now() -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64;
        Self { entered: now, began: now }
    }
}
