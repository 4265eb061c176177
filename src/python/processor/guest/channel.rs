//! A worker's socket to the engine.

use std::io::{self, BufReader};

use crate::platform::worker::Stream;
use crate::python::processor::wire::{BUFFER_SIZE, Decoder, Encoder};

pub struct Channel {
    stream: Stream,
    owner: u32,
}

impl Channel {
    pub fn new(stream: Stream) -> Self {
        Self { stream, owner: std::process::id() }
    }

    /// Fails in a process that a processor has forked, whose messages would land in the middle of the worker's.
    pub fn check_owner(&self) -> io::Result<()> {
        if self.owner == std::process::id() {
            Ok(())
        } else {
            Err(io::Error::other("a forked process cannot reach the engine"))
        }
    }

    pub fn send(&self, write: impl FnOnce(&mut Encoder<&Stream>) -> io::Result<()>) -> io::Result<()> {
        self.check_owner()?;
        Encoder::send(&self.stream, write)
    }

    pub fn decoder(&self) -> Decoder<BufReader<&Stream>> {
        Decoder(BufReader::with_capacity(BUFFER_SIZE, &self.stream))
    }
}
