//! A worker's standard input is a pipe, over which the engine sends it a loopback port to call, and a token to show.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::windows::io::AsHandle;
use std::process::{self, Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;

use super::processes::{kill_tree, spawn_apart};
use crate::entropy::random;

type Token = [u8; 16];

const POLL: Duration = Duration::from_millis(1);
/// How long a caller has to show the token, and a worker to end by itself.
const GRACE: Duration = Duration::from_secs(2);

pub struct Stream(TcpStream);

impl Stream {
    fn new(stream: TcpStream) -> io::Result<Self> {
        stream.set_nodelay(true).map(|()| Self(stream))
    }
}

impl Read for &Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // A read that times out may lose bytes, and a look cannot.
        match self.0.peek(&mut [0]) {
            Err(error) if error.kind() == ErrorKind::TimedOut => Err(ErrorKind::WouldBlock.into()),
            seen => seen.and_then(|_| (&self.0).read(buffer)),
        }
    }
}

impl Write for &Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (&self.0).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Caller(Mutex<Option<ChildStdin>>);

impl Caller {
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        let mut child = spawn_apart(command.stdin(Stdio::piped()))?;
        Ok((Self(Mutex::new(child.stdin.take())), child))
    }

    pub fn connect(&self, is_alive: impl Fn() -> bool) -> io::Result<Stream> {
        let (listener, token): (_, Token) = (TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?, random());
        let invitation = [&listener.local_addr()?.port().to_le_bytes()[..], &token].concat();
        self.0.lock().as_mut().ok_or(ErrorKind::BrokenPipe)?.write_all(&invitation)?;
        listener.set_nonblocking(true)?;
        while is_alive() {
            match listener.accept() {
                Ok((stream, _)) if shown(&stream).is_ok_and(|shown| shown == token) => return Stream::new(stream),
                Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error),
                _ => thread::sleep(POLL),
            }
        }
        Err(ErrorKind::UnexpectedEof.into())
    }

    pub fn hang_up(&self) {
        self.0.lock().take();
    }
}

fn shown(mut stream: &TcpStream) -> io::Result<Token> {
    let mut token = Token::default();
    stream.set_nonblocking(false)?;
    stream.set_read_timeout(Some(GRACE))?;
    stream.read_exact(&mut token)?;
    stream.set_read_timeout(None).map(|()| token)
}

/// A write is not limited, since one that timed out would not say how much it had sent.
pub fn set_timeout(stream: &Stream, timeout: Duration) -> io::Result<()> {
    stream.0.set_read_timeout(Some(timeout))
}

pub struct Callee(Mutex<Receiver<Stream>>);

impl Callee {
    /// The pipe closes when the parent ends, so its id is not needed.
    pub fn new(_parent: u32) -> io::Result<Self> {
        let (mut pipe, (sender, calls)) = (File::from(io::stdin().as_handle().try_clone_to_owned()?), mpsc::channel());
        thread::Builder::new().name("parent-watch".into()).spawn(move || {
            while call_back(&mut pipe).is_ok_and(|stream| sender.send(stream).is_ok()) {}
            drop(sender);
            thread::sleep(GRACE);
            exit()
        })?;
        Ok(Self(Mutex::new(calls)))
    }

    pub fn accept(&self) -> io::Result<Option<Stream>> {
        Ok(self.0.lock().recv().ok())
    }
}

fn call_back(pipe: &mut File) -> io::Result<Stream> {
    let mut invitation = [0; 2 + size_of::<Token>()];
    pipe.read_exact(&mut invitation)?;
    let [low, high, token @ ..] = invitation;
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, u16::from_le_bytes([low, high])))?;
    stream.write_all(&token)?;
    Stream::new(stream)
}

pub fn exit() -> io::Result<()> {
    kill_tree(process::id());
    process::exit(1)
}
