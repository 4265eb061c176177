//! The transactions that are open. They are in memory only: until one is confirmed, the sender has its FlowFiles.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};
use std::{io, thread};

use axum::http::StatusCode;
use parking_lot::Mutex;

use super::Declined;
use crate::engine::durable::{Delivery, Id, Size};
use crate::flowfile::{FlowFile, new_uuid};
use crate::server::Call;
use crate::site_to_site::{PortKind, code};

const MOST_OPEN: usize = 1000;
const SWEEP: Duration = Duration::from_millis(500);

pub(super) struct Transactions {
    open: Mutex<HashMap<Id, Transaction>>,
    ttl: Duration,
}

/// What a client asked for when it opened a transaction.
#[derive(Clone)]
pub(super) struct Terms {
    pub port: Id,
    pub kind: PortKind,
    pub user: String,
    pub compressed: bool,
    pub batch: Size,
}

pub(super) struct Transaction {
    pub terms: Terms,
    pub stage: Stage,
    heard: Instant,
}

pub(super) enum Stage {
    Opened,
    /// A request is reading or writing its FlowFiles.
    Busy,
    Received(Vec<FlowFile>),
    Sent {
        delivery: Delivery,
        checksum: u32,
    },
}

impl Transactions {
    pub fn start(ttl: Duration) -> io::Result<Arc<Self>> {
        let transactions = Arc::new(Self { open: Mutex::default(), ttl });
        let swept = Arc::downgrade(&transactions);
        thread::Builder::new().name("headrace-transactions".into()).spawn(move || sweep(&swept))?;
        Ok(transactions)
    }

    pub fn open(&self, terms: Terms) -> Result<Id, Declined> {
        let (id, mut open) = (new_uuid(), self.open.lock());
        if open.len() >= MOST_OPEN {
            let message = format!("the limit of {MOST_OPEN} open transactions has been reached");
            return Err(Declined::new(StatusCode::SERVICE_UNAVAILABLE, code::ABORT, message));
        }
        open.insert(id.clone(), Transaction { terms, stage: Stage::Opened, heard: Instant::now() });
        Ok(id)
    }

    /// Works on the transaction that a call names, and puts off its expiry.
    pub fn with<T>(
        &self,
        call: &Call,
        kind: PortKind,
        work: impl FnOnce(&mut Transaction) -> T,
    ) -> Result<T, Declined> {
        let mut open = self.open.lock();
        let transaction =
            open.get_mut(call.parts[1].as_str()).filter(|it| it.is_for(call, kind)).ok_or_else(missing)?;
        transaction.heard = Instant::now();
        Ok(work(transaction))
    }

    pub fn remove(&self, call: &Call, kind: PortKind) -> Result<Transaction, Declined> {
        self.with(call, kind, |_| ())?;
        self.open.lock().remove(call.parts[1].as_str()).ok_or_else(missing)
    }
}

impl Transaction {
    fn is_for(&self, call: &Call, kind: PortKind) -> bool {
        self.terms.port == call.id() && self.terms.kind == kind && self.terms.user == call.user
    }
}

fn missing() -> Declined {
    Declined::new(StatusCode::NOT_FOUND, code::ABORT, "there is no such transaction; it may have expired")
}

fn sweep(transactions: &Weak<Transactions>) {
    loop {
        thread::sleep(SWEEP);
        let Some(transactions) = transactions.upgrade() else { return };
        let is_over = |it: &Transaction| it.heard.elapsed() > transactions.ttl && !matches!(it.stage, Stage::Busy);
        let expired: Vec<_> = transactions.open.lock().extract_if(|_, it| is_over(it)).collect();
        for (id, _) in expired.iter().filter(|(_, it)| !matches!(it.stage, Stage::Opened)) {
            tracing::warn!("Site-to-Site transaction {id} was not confirmed in time; its sender keeps the FlowFiles");
        }
    }
}
