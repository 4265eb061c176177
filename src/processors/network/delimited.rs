//! Cuts what comes over a connection into messages.

use std::io::{self, ErrorKind};

use bytes::Bytes;
use memchr::memmem::Finder;

use super::reception::{Message, Sender};
use crate::component::Inbox;
use crate::net::{Ends, Socket, java_address};
use crate::prelude::*;

pub struct Delimited {
    pub delimiter: Vec<u8>,
    pub longest: usize,
    pub inbox: Arc<Inbox<Message>>,
    pub context: Arc<Context>,
}

impl Delimited {
    pub fn read(&self, mut socket: Socket, ends: &Ends) -> io::Result<()> {
        let (host, certificate) = (java_address(ends.remote), ends.peer.clone());
        let sender = Arc::new(Sender { host, port: ends.remote.port(), certificate });
        let (finder, mut chunk, mut pending) = (Finder::new(&self.delimiter), vec![0; 64 << 10], Vec::new());
        // Whether the start of the pending message has been let go, for its length.
        let mut is_cut = false;
        loop {
            let searched = pending.len().saturating_sub(self.delimiter.len() - 1);
            match socket.read(&mut chunk) {
                Ok(0) => break,
                Err(error) if error.kind() == ErrorKind::TimedOut => break,
                read => pending.extend(&chunk[..read?]),
            }
            let (mut start, mut messages) = (0, Vec::new());
            for end in finder.find_iter(&pending[searched..]).map(|place| searched + place) {
                if std::mem::take(&mut is_cut) || end - start > self.longest {
                    let (host, longest) = (&sender.host, self.longest);
                    self.context.log(Level::Error, format_args!("a message from {host} is over {longest} bytes"));
                } else {
                    messages
                        .push(Message { bytes: Bytes::copy_from_slice(&pending[start..end]), sender: sender.clone() });
                }
                start = end + self.delimiter.len();
            }
            if pending.len() - start > self.longest + self.delimiter.len() {
                (is_cut, start) = (true, pending.len() - (self.delimiter.len() - 1));
            }
            pending.drain(..start);
            if !messages.is_empty() && !self.inbox.put(messages) {
                return Ok(());
            }
        }
        if is_cut || !pending.is_empty() { Err(io::Error::other("its last message has no delimiter")) } else { Ok(()) }
    }
}
