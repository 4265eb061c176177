//! One worker process, as the engine sees it.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::lines::{Lines, Replies};
use super::patience::Patience;
use super::protocol::{OnSent, Reply, Site, Upcall};
use super::wire::{Decoder, Encoder, Message};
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

pub struct Errand<'a> {
    pub instance: u64,
    pub request: &'a str,
    pub files: &'a [FlowFile],
    /// Given if the instance's next trigger may be sent before this one is answered.
    pub overlap: OnSent<'a>,
}

pub struct Process {
    child: Mutex<Life>,
    /// The worker's standard input, which carries only new connections.
    control: Caller,
    pub lines: Lines,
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
        let process = Self { child, control, lines: Lines::default(), sites, owner: std::process::id() };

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

    pub fn call(&self, errand: &Errand, patience: &Patience) -> Result<Reply, Lost> {
        self.converse(errand, patience).map_err(|error| {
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

    fn converse(&self, errand: &Errand, patience: &Patience) -> io::Result<Reply> {
        let Errand { instance, request, files, overlap } = *errand;
        let behind = (!files.is_empty()).then(|| self.lines.behind(instance)).flatten();
        let line = behind.map_or_else(|| self.lines.free(|| self.connect_patiently()), Ok)?;
        let watch = Watch { process: self, patience };
        let writer = Watched(&*line.stream, watch);

        Encoder::send(writer, |encoder| encoder.request(instance, request, files, overlap.is_some()))?;
        let next = overlap.map(|sent| {
            let next = self.lines.leave_open(instance, &line);
            sent();
            next
        });
        let mut decoder = Decoder(Watched(line.await_turn()?, watch));
        let mut outcomes = Vec::with_capacity(files.len());
        loop {
            match decoder.message()? {
                Message::Outcome(outcome) => outcomes.push(outcome),
                // A worker that never falls silent must be stoppable too.
                Message::Upcall(..) if patience.has_run_out() => return Err(ErrorKind::TimedOut.into()),
                Message::Upcall(instance, upcall) => answer(&self.sites, instance, upcall, writer)?,
                Message::Answer(answer) => {
                    self.lines.release(instance, decoder.0.0, next);
                    return Ok(Reply { outcomes, answer, exception: None });
                }
            }
        }
    }

    fn connect_patiently(&self) -> io::Result<Stream> {
        let stream = self.connect()?;
        worker::set_timeout(&stream, POLL)?;
        Ok(stream)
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

/// Waits for as long as the worker lives and the request is wanted.
#[derive(Clone, Copy)]
struct Watch<'a> {
    process: &'a Process,
    patience: &'a Patience<'a>,
}

impl Watch<'_> {
    fn persist<T>(self, mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
        loop {
            match attempt() {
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

/// One direction of a connection.
#[derive(Clone, Copy)]
struct Watched<'a, T>(T, Watch<'a>);

impl Read for Watched<'_, Replies> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.persist(|| self.0.read(buffer))
    }
}

impl BufRead for Watched<'_, Replies> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.1.persist(|| self.0.fill_buf().map(drop))?;
        Ok(self.0.buffer())
    }

    fn consume(&mut self, count: usize) {
        self.0.consume(count);
    }
}

impl Write for Watched<'_, &Stream> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.persist(|| self.0.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
