//! One worker process, as the engine sees it.

use std::collections::HashMap;
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::patience::Patience;
use super::protocol::{Reply, Site, Upcall};
use super::wire::{BUFFER_SIZE, Decoder, Encoder, Message};
use crate::flowfile::FlowFile;
use crate::platform::processes::{is_running, kill_all};
use crate::platform::worker::{self, Caller, Stream};

/// How often a silent worker is looked at.
const POLL: Duration = Duration::from_millis(50);
/// How long a worker has to end by itself.
const GRACE: Duration = Duration::from_secs(2);

/// The instances that a type's workers serve, by number.
pub type Sites = Arc<Mutex<HashMap<u64, Arc<Site>>>>;

/// Why a request got no reply. The process is gone in each case.
pub enum Lost {
    Abandoned,
    Died(String),
    /// This side failed, as it does when the disk is full.
    Io(io::Error),
}

pub struct Process {
    child: Mutex<Life>,
    /// The worker's standard input, which carries only new connections.
    control: Caller,
    idle: Mutex<Vec<Stream>>,
    sites: Sites,
    owner: u32,
}

enum Life {
    Running(Child),
    Ended(Option<ExitStatus>),
}

impl Process {
    pub fn spawn(mut command: Command, sites: Sites) -> io::Result<Self> {
        let (control, child) = Caller::spawn(command.stdout(io::stderr()))?;
        let child = Mutex::new(Life::Running(child));
        let process = Self { child, control, idle: Mutex::default(), sites, owner: std::process::id() };

        // The first connection is for upcalls from threads that a processor starts itself.
        let (uplink, sites) = (process.connect()?, process.sites.clone());
        thread::Builder::new().name("python-uplink".into()).spawn(move || {
            let mut decoder = Decoder(BufReader::new(&uplink));
            while let Ok(Message::Upcall(instance, upcall)) = decoder.message()
                && answer(&sites, instance, upcall, &uplink).is_ok()
            {}
        })?;
        Ok(process)
    }

    /// False in a forked child too, which must leave its parent's workers alone.
    pub fn is_alive(&self) -> bool {
        self.is_ours()
            && match &mut *self.child.lock() {
                Life::Running(child) => is_running(child),
                Life::Ended(_) => false,
            }
    }

    pub fn call(&self, instance: u64, request: &str, files: &[FlowFile], patience: &Patience) -> Result<Reply, Lost> {
        self.converse(instance, request, files, patience).map_err(|error| {
            let hung_up = [ErrorKind::UnexpectedEof, ErrorKind::BrokenPipe, ErrorKind::ConnectionReset];
            let hung_up = hung_up.contains(&error.kind());
            if hung_up {
                self.wait();
            }
            let status = self.kill().map_or_else(|| "no exit status".into(), |status| status.to_string());
            match error.kind() {
                ErrorKind::TimedOut => Lost::Abandoned,
                ErrorKind::InvalidData => Lost::Died(error.to_string()),
                _ if hung_up => Lost::Died(status),
                _ => Lost::Io(error),
            }
        })
    }

    fn converse(&self, instance: u64, request: &str, files: &[FlowFile], patience: &Patience) -> io::Result<Reply> {
        let idle = self.idle.lock().pop();
        let stream = idle.map_or_else(|| self.connect(), Ok)?;
        worker::set_timeout(&stream, POLL)?;
        let watched = Watched { stream: &stream, process: self, patience };

        Encoder::send(watched, |encoder| encoder.request(instance, request, files))?;
        let mut decoder = Decoder(BufReader::with_capacity(BUFFER_SIZE, watched));
        let mut outcomes = Vec::with_capacity(files.len());
        loop {
            match decoder.message()? {
                Message::Outcome(outcome) => outcomes.push(outcome),
                // A worker that never falls silent must be stoppable too.
                Message::Upcall(..) if patience.has_run_out() => return Err(ErrorKind::TimedOut.into()),
                Message::Upcall(instance, upcall) => answer(&self.sites, instance, upcall, watched)?,
                Message::Answer(answer) => {
                    self.idle.lock().push(stream);
                    return Ok(Reply { outcomes, answer, exception: None });
                }
            }
        }
    }

    /// Opens a connection, which the worker serves on a thread of its own.
    fn connect(&self) -> io::Result<Stream> {
        self.control.connect(|| self.is_alive())
    }

    fn wait(&self) {
        let start = Instant::now();
        while self.is_alive() && start.elapsed() < GRACE {
            thread::sleep(Duration::from_micros(500));
        }
    }

    pub fn kill(&self) -> Option<ExitStatus> {
        let mut life = self.child.lock();
        let status = match &mut *life {
            Life::Ended(status) => *status,
            Life::Running(child) => {
                let _ = kill_all(child);
                child.wait().ok()
            }
        };
        *life = Life::Ended(status);
        status
    }

    fn is_ours(&self) -> bool {
        self.owner == std::process::id()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.is_ours() {
            self.control.hang_up();
            self.wait();
            self.kill();
        }
    }
}

fn answer(sites: &Sites, instance: u64, upcall: Upcall, writer: impl Write) -> io::Result<()> {
    let (site, is_answered) = (sites.lock().get(&instance).cloned(), upcall.is_answered());
    let answer = site.map(|site| site.answer(upcall));
    if is_answered { Encoder::send(writer, |encoder| encoder.answer(&serde_json::to_string(&answer)?)) } else { Ok(()) }
}

/// A connection that waits for as long as the worker lives and the request is wanted.
#[derive(Clone, Copy)]
struct Watched<'a> {
    stream: &'a Stream,
    process: &'a Process,
    patience: &'a Patience<'a>,
}

impl Watched<'_> {
    fn persist(&self, mut attempt: impl FnMut(&Stream) -> io::Result<usize>) -> io::Result<usize> {
        loop {
            match attempt(self.stream) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                done => return done,
            }
            if self.patience.has_run_out() {
                return Err(ErrorKind::TimedOut.into());
            }
            // A process that the worker has forked keeps the socket open after the worker's death.
            if !self.process.is_alive() {
                return Err(ErrorKind::UnexpectedEof.into());
            }
        }
    }
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.persist(|mut stream| stream.read(buffer))
    }
}

impl Write for Watched<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.persist(|mut stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
