//! Components' recent messages, for those who watch a running flow.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::Moment;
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

#[derive(Default)]
pub struct Bulletins(Mutex<(u64, VecDeque<Bulletin>)>);

impl Bulletins {
    /// Oldest first.
    pub fn recent(&self) -> Vec<Bulletin> {
        let now = Moment::now();
        self.0.lock().1.iter().filter(|bulletin| bulletin.time + LIFETIME > now).cloned().collect()
    }

    fn post(&self, LogRecord { level, component, message, .. }: &LogRecord) {
        let (now, (count, board)) = (Moment::now(), &mut *self.0.lock());
        let mut own = board.iter().filter(|bulletin| bulletin.component.id == component.id).count();
        board.retain(|bulletin| {
            let displaced = own >= PER_COMPONENT && bulletin.component.id == component.id;
            own -= usize::from(displaced);
            !displaced && bulletin.time + LIFETIME > now
        });
        *count += 1;
        let (component, message) = (component.clone(), message.chars().take(LONGEST).collect());
        board.push_back(Bulletin { id: *count, time: now, level: *level, component, message });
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
