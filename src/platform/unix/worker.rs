//! A worker's standard input is a socket, over which the engine sends it further sockets.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
pub use std::os::unix::net::UnixStream as Stream;
use std::os::unix::process::parent_id;
use std::process::{Child, Command};
use std::thread;
use std::time::Duration;

use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
    recvmsg, sendmsg,
};
use rustix::process::{Signal, kill_current_process_group};

use super::processes::spawn_apart;

const PARENT_POLL: Duration = Duration::from_millis(100);

/// The engine's end.
pub struct Caller(Stream);

impl Caller {
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        let (ours, theirs) = Stream::pair()?;
        Ok((Self(ours), spawn_apart(command.stdin(OwnedFd::from(theirs)))?))
    }

    /// Opens a connection. Where that means waiting for the worker, it waits while `is_alive`.
    pub fn connect(&self, _is_alive: impl Fn() -> bool) -> io::Result<Stream> {
        let (ours, theirs) = Stream::pair()?;
        // With room for a whole batch, neither side waits for the rest of one. The system may grant less.
        for end in [&ours, &theirs] {
            let _ = socket2::SockRef::from(end).set_send_buffer_size(1 << 20);
        }
        let descriptors = [theirs.as_fd()];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut enclosure = SendAncillaryBuffer::new(&mut space);
        enclosure.push(SendAncillaryMessage::ScmRights(&descriptors));
        sendmsg(&self.0, &[IoSlice::new(&[0])], &mut enclosure, SendFlags::empty())?;
        Ok(ours)
    }

    /// Tells the worker to end.
    pub fn hang_up(&self) {
        let _ = self.0.shutdown(Shutdown::Both);
    }
}

/// Makes a read or a write that has waited this long give `WouldBlock`.
pub fn set_timeout(stream: &Stream, timeout: Duration) -> io::Result<()> {
    stream.set_read_timeout(Some(timeout))?;
    stream.set_write_timeout(Some(timeout))
}

/// The worker's end.
pub struct Callee(OwnedFd);

impl Callee {
    /// Takes over the standard input, and ties this process's life to its parent's.
    pub fn new(parent: u32) -> io::Result<Self> {
        // This is no Python thread, so it runs even while an extension keeps the interpreter's lock for ever.
        thread::Builder::new().name("parent-watch".into()).spawn(move || {
            while parent_id() == parent {
                thread::sleep(PARENT_POLL);
            }
            exit()
        })?;
        io::stdin().as_fd().try_clone_to_owned().map(Self)
    }

    /// The next connection, or `None` once the engine has hung up.
    pub fn accept(&self) -> io::Result<Option<Stream>> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut enclosure = RecvAncillaryBuffer::new(&mut space);
        retry_on_intr(|| recvmsg(&self.0, &mut [IoSliceMut::new(&mut [0])], &mut enclosure, RecvFlags::empty()))?;
        let descriptor = enclosure.drain().find_map(|message| match message {
            RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
            _ => None,
        });
        descriptor
            .map(|descriptor| Ok(fcntl_setfd(&descriptor, FdFlags::CLOEXEC).map(|()| descriptor.into())?))
            .transpose()
    }
}

/// Ends the worker and all that it has started, without waiting for any thread.
pub fn exit() -> io::Result<()> {
    Ok(kill_current_process_group(Signal::KILL)?)
}
