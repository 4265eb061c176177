//! Files that a component reads again when they change.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use parking_lot::Mutex;

use super::{Cause, Context, Level, Resource, Session};

fn modified(resource: &Resource) -> Option<SystemTime> {
    match resource {
        Resource::Text(_) => None,
        Resource::File(path) => path.metadata().and_then(|metadata| metadata.modified()).ok(),
    }
}

type Load<T> = Box<dyn Fn(&Resource) -> Result<T, Cause> + Send + Sync>;

/// What was made of a resource, and is made again when its file changes.
pub struct Watched<T> {
    resource: Resource,
    interval: Duration,
    load: Load<T>,
    latest: Mutex<Latest<T>>,
}

struct Latest<T> {
    value: Arc<T>,
    modified: Option<SystemTime>,
    checked: Timestamp,
}

impl<T> Watched<T> {
    /// Loads it now. The file is then looked at once in each `interval`, at most.
    pub fn new(
        resource: Resource,
        interval: Duration,
        load: impl Fn(&Resource) -> Result<T, Cause> + Send + Sync + 'static,
    ) -> Result<Self, Cause> {
        let latest = Latest { modified: modified(&resource), value: load(&resource)?.into(), checked: Timestamp::MIN };
        Ok(Self { resource, interval, load: Box::new(load), latest: latest.into() })
    }

    pub fn get(&self, session: &Session) -> Arc<T> {
        self.current(session.context())
    }

    /// If a changed file cannot be loaded, that is logged and the earlier value stays.
    pub fn current(&self, context: &Context) -> Arc<T> {
        let (mut latest, now) = (self.latest.lock(), context.now());
        if now.duration_since(latest.checked).unsigned_abs() >= self.interval {
            latest.checked = now;
            let modified = modified(&self.resource);
            if std::mem::replace(&mut latest.modified, modified) != modified {
                match (self.load)(&self.resource) {
                    Ok(value) => latest.value = value.into(),
                    Err(cause) => context.log(Level::Error, format_args!("{cause}; its earlier contents stay in use")),
                }
            }
        }
        latest.value.clone()
    }
}
