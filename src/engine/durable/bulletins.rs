//! Components' recent messages, for those who watch a running flow.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::{Id, Moment};
use crate::component::{ComponentRef, Level, LogRecord, LogSink};

/// As in NiFi, a component has its latest five, for five minutes.
const PER_COMPONENT: usize = 5;
const LIFETIME: Duration = Duration::from_secs(300);
const LONGEST: usize = 10_000;

#[derive(Clone)]
pub struct Bulletin {
    pub id: u64,
    pub time: Moment,
    pub level: Level,
    pub component: ComponentRef,
    pub message: String,
}

/// How many there have been, and each component's latest.
#[derive(Default)]
pub struct Bulletins(Mutex<(u64, HashMap<Id, VecDeque<Bulletin>>)>);

impl Bulletins {
    /// Oldest first.
    pub fn recent(&self) -> Vec<Bulletin> {
        let (now, (_, board)) = (Moment::now(), &mut *self.0.lock());
        board.retain(|_, own| {
            own.retain(|bulletin| bulletin.time + LIFETIME > now);
            !own.is_empty()
        });
        let mut recent: Vec<_> = board.values().flatten().cloned().collect();
        recent.sort_unstable_by_key(|bulletin| bulletin.id);
        recent
    }

    fn post(&self, LogRecord { level, component, message, .. }: &LogRecord) {
        let (component, message) = (component.clone(), message.chars().take(LONGEST).collect());
        let (count, board) = &mut *self.0.lock();
        let own = board.entry(component.id.clone()).or_default();
        if own.len() == PER_COMPONENT {
            own.pop_front();
        }
        *count += 1;
        own.push_back(Bulletin { id: *count, time: Moment::now(), level: *level, component, message });
    }
}

/// One component's log, which posts what reaches its Bulletin Level.
pub struct Poster {
    pub bulletins: Arc<Bulletins>,
    pub level: Mutex<Option<Level>>,
    pub log: Arc<dyn LogSink>,
}

impl LogSink for Poster {
    fn threshold(&self) -> Level {
        self.log.threshold().min(self.level.lock().unwrap_or(Level::Error))
    }

    fn log(&self, record: LogRecord) {
        if self.level.lock().is_some_and(|level| record.level >= level) {
            self.bulletins.post(&record);
        }
        if record.level >= self.log.threshold() {
            self.log.log(record);
        }
    }
}
