//! A running program that can always be given up.

use std::io::{self, PipeReader, Read};
use std::process::{self, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Instant;

use crate::platform::processes::{exit_code, kill_all, spawn_apart};
use crate::prelude::*;

/// How soon a cancellation is noticed.
const POLL: Duration = Duration::from_millis(50);
const CHUNK_SIZE: usize = 64 << 10;
const CHUNKS_AHEAD: usize = 4;

/// Dropping it before it has ended kills the program, and all that the program has started.
pub struct Child {
    process: process::Child,
    output: Receiver<io::Result<Vec<u8>>>,
    ended: bool,
}

pub enum Output {
    Bytes(Vec<u8>),
    Closed,
    Late,
}

impl Child {
    /// Starts the command in `folder`, which is created if need be. With no `errors`, they join the output.
    pub fn start(
        mut command: Command,
        folder: Option<&str>,
        input: Option<Content>,
        errors: Option<Stdio>,
    ) -> Result<Self> {
        if let Some(folder) = folder.filter(|folder| !folder.trim().is_empty()) {
            std::fs::create_dir_all(folder).map_err(Error::at(folder.as_ref()))?;
            command.current_dir(folder);
        }
        let (reader, writer) = io::pipe()?;
        command.stderr(errors.map_or_else(|| writer.try_clone().map(Stdio::from), Ok)?).stdout(writer);
        command.stdin(if input.is_some() { Stdio::piped() } else { Stdio::null() });
        let input = input.map(|content| content.reader()).transpose()?;
        let process = spawn_apart(&mut command)
            .map_err(|error| Error::Outside(format!("cannot run {:?}: {error}", command.get_program())))?;
        let (sender, output) = mpsc::sync_channel(CHUNKS_AHEAD);
        let mut child = Self { process, output, ended: false };
        if let Some((mut input, mut pipe)) = input.zip(child.process.stdin.take()) {
            let sender = sender.clone();
            thread::Builder::new().spawn(move || match io::copy(&mut input, &mut pipe) {
                // A program need not read all of its input.
                Err(error) if error.kind() != io::ErrorKind::BrokenPipe => drop(sender.send(Err(error))),
                _ => {}
            })?;
        }
        thread::Builder::new().spawn(move || chunks(reader).try_for_each(|chunk| sender.send(chunk)))?;
        Ok(child)
    }

    /// Waits for more output, until the deadline if there is one.
    pub fn read(&self, deadline: Option<Instant>, session: &Session) -> Result<Output> {
        while !session.is_cancelled() {
            let left = deadline.map_or(POLL, |deadline| deadline.saturating_duration_since(Instant::now()));
            if left.is_zero() {
                return Ok(Output::Late);
            }
            match self.output.recv_timeout(left.min(POLL)) {
                Ok(chunk) => return Ok(Output::Bytes(chunk?)),
                Err(RecvTimeoutError::Disconnected) => return Ok(Output::Closed),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        Err(Error::Cancelled)
    }

    /// Waits for the exit status.
    pub fn wait(mut self, session: &Session) -> Result<i32> {
        let mut pause = Duration::from_micros(50);
        while !session.is_cancelled() {
            if let Some(status) = self.process.try_wait()? {
                self.ended = true;
                return Ok(exit_code(status));
            }
            thread::sleep(pause);
            pause = POLL.min(pause * 2);
        }
        Err(Error::Cancelled)
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if !self.ended && kill_all(&mut self.process).is_ok() {
            let _ = self.process.wait();
        }
    }
}

fn chunks(mut pipe: PipeReader) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    let mut buffer = vec![0; CHUNK_SIZE];
    std::iter::from_fn(move || {
        loop {
            match pipe.read(&mut buffer) {
                Ok(0) => return None,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                read => return Some(read.map(|count| buffer[..count].to_vec())),
            }
        }
    })
}
