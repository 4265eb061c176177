//! Keeps connections open from one use to the next.

use std::ops::{Deref, DerefMut};
use std::time::Instant;

use parking_lot::Condvar;

use crate::component::database::{Connection, Lease, Patience, SqlError, SqlResult};
use crate::prelude::*;

const LOOK_EVERY: Duration = Duration::from_millis(250);

/// Opens connections to one database.
pub trait Driver: Send + Sync {
    fn open(&self, patience: &Patience) -> SqlResult<Box<dyn Connection>>;

    /// Lets go of what it keeps for all its connections.
    fn close(&self) {}
}

/// `None` is no limit.
pub struct Limits {
    pub open: Option<usize>,
    pub idle: Option<usize>,
    pub wait: Option<Duration>,
    pub lifetime: Option<Duration>,
    pub idle_time: Option<Duration>,
}

pub struct Pool {
    driver: Box<dyn Driver>,
    limits: Limits,
    validation: Option<Text>,
    stock: Mutex<Stock>,
    returned: Condvar,
}

#[derive(Default)]
struct Stock {
    idle: Vec<Kept>,
    lent: usize,
}

struct Kept {
    connection: Box<dyn Connection>,
    opened: Instant,
    used: Instant,
}

/// One of the pool's places, which is free again when this is dropped.
struct Loan {
    pool: Arc<Pool>,
    kept: Option<Kept>,
}

impl Pool {
    pub fn new(driver: Box<dyn Driver>, limits: Limits, validation: Option<Text>) -> Arc<Self> {
        Arc::new(Self { driver, limits, validation, stock: Mutex::default(), returned: Condvar::new() })
    }

    pub fn lend(self: &Arc<Self>, patience: Patience) -> SqlResult<Lease> {
        let mut loan = self.reserve(&patience)?;
        while loan.kept.is_none() {
            let idle = self.stock.lock().idle.pop();
            loan.kept = match idle {
                Some(mut kept) => self.is_fit(&mut kept, &patience).then_some(kept),
                None => Some(self.open(&patience)?),
            };
        }
        Ok(Box::new(loan))
    }

    pub fn close(&self) {
        let idle = std::mem::take(&mut self.stock.lock().idle);
        drop(idle);
        self.driver.close();
    }

    fn reserve(self: &Arc<Self>, patience: &Patience) -> SqlResult<Loan> {
        let (mut stock, began) = (self.stock.lock(), Instant::now());
        while self.limits.open.is_some_and(|most| stock.lent >= most) {
            patience.check()?;
            let left = self.limits.wait.map_or(LOOK_EVERY, |wait| wait.saturating_sub(began.elapsed()));
            if left.is_zero() {
                let advice = "raise Max Total Connections or Max Wait Time";
                return Err(SqlError::outside(format_args!("all {} connections stay in use: {advice}", stock.lent)));
            }
            self.returned.wait_for(&mut stock, left.min(LOOK_EVERY));
        }
        stock.lent += 1;
        Ok(Loan { pool: self.clone(), kept: None })
    }

    fn open(&self, patience: &Patience) -> SqlResult<Kept> {
        let mut connection = self.driver.open(patience)?;
        connection.set_patience(patience.clone());
        self.validation.iter().try_for_each(|query| connection.run(query))?;
        Ok(Kept { connection, opened: Instant::now(), used: Instant::now() })
    }

    fn is_fit(&self, kept: &mut Kept, patience: &Patience) -> bool {
        let is_within = |since: Instant, limit: Option<Duration>| limit.is_none_or(|limit| since.elapsed() < limit);
        kept.connection.set_patience(patience.clone());
        is_within(kept.opened, self.limits.lifetime)
            && is_within(kept.used, self.limits.idle_time)
            && kept.connection.is_alive()
            && self.validation.iter().all(|query| kept.connection.run(query).is_ok())
    }
}

impl Deref for Loan {
    type Target = dyn Connection;

    fn deref(&self) -> &Self::Target {
        &*self.kept.as_ref().expect("a lent place has a connection").connection
    }
}

impl DerefMut for Loan {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.kept.as_mut().expect("a lent place has a connection").connection
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let mut kept = self.kept.take().and_then(|mut kept| kept.connection.rollback().is_ok().then_some(kept));
        let mut stock = self.pool.stock.lock();
        if self.pool.limits.idle.is_none_or(|most| stock.idle.len() < most) {
            stock.idle.extend(kept.take().map(|kept| Kept { used: Instant::now(), ..kept }));
        }
        stock.lent -= 1;
        self.pool.returned.notify_one();
    }
}
