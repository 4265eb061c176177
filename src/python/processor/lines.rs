//! The connections to one worker. It serves each on a thread of its own, a request at a time.
//!
//! An instance's next trigger may be sent on the connection of its last, before that is answered. The worker then goes
//! from one to the next without a pause, in order and on the same thread.

use std::collections::HashMap;
use std::io::{self, BufReader, ErrorKind, Read};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SendError, SyncSender, sync_channel};

use parking_lot::Mutex;

use super::wire::BUFFER_SIZE;
use crate::platform::worker::Stream;

/// A connection's replies. Each request has it in turn.
pub type Replies = BufReader<Incoming>;

pub struct Incoming(Arc<Stream>);

#[derive(Default)]
pub struct Lines {
    idle: Mutex<Vec<Replies>>,
    /// By instance: the end of the queue on a connection whose last request may be followed.
    open: Mutex<HashMap<u64, Line>>,
}

/// A place in the queue of one connection.
pub struct Line {
    pub stream: Arc<Stream>,
    replies: Receiver<Replies>,
}

impl Lines {
    /// The place behind the instance's last request, if that is still under way and may be followed.
    pub fn behind(&self, instance: u64) -> Option<Line> {
        self.open.lock().remove(&instance)
    }

    pub fn is_open(&self, instance: u64) -> bool {
        self.open.lock().contains_key(&instance)
    }

    /// The first place on a connection that nothing else uses.
    pub fn free(&self, connect: impl FnOnce() -> io::Result<Stream>) -> io::Result<Line> {
        let new = || connect().map(|stream| BufReader::with_capacity(BUFFER_SIZE, Incoming(Arc::new(stream))));
        let idle = self.idle.lock().pop();
        let replies = idle.map_or_else(new, Ok)?;
        let (sender, line) = Line::on(replies.get_ref().0.clone());
        drop(sender.send(replies));
        Ok(line)
    }

    /// Lets the instance's next request follow the one that has been sent on this line.
    pub fn leave_open(&self, instance: u64, line: &Line) -> SyncSender<Replies> {
        let (sender, next) = Line::on(line.stream.clone());
        self.open.lock().insert(instance, next);
        sender
    }

    /// Ends a request's turn. The connection goes to the request that has followed it, or else is free again.
    pub fn release(&self, instance: u64, replies: Replies, next: Option<SyncSender<Replies>>) {
        let Some(next) = next else { return self.idle.lock().push(replies) };
        let mut open = self.open.lock();
        if let Err(SendError(replies)) = next.send(replies) {
            self.idle.lock().push(replies);
        } else if let Some(replies) = open.get(&instance).and_then(|unused| unused.replies.try_recv().ok()) {
            open.remove(&instance);
            self.idle.lock().push(replies);
        }
    }
}

impl Line {
    fn on(stream: Arc<Stream>) -> (SyncSender<Replies>, Self) {
        let (sender, replies) = sync_channel(1);
        (sender, Self { stream, replies })
    }

    /// Waits for the request before this one to be answered. If that fails, so does this.
    pub fn await_turn(&self) -> io::Result<Replies> {
        self.replies.recv().map_err(|_| ErrorKind::UnexpectedEof.into())
    }
}

impl Read for Incoming {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&*self.0).read(buffer)
    }
}
