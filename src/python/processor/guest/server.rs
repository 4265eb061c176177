//! A worker process's end of its sockets.

use std::io::{self, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::parent_id;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use pyo3::prelude::*;
use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, recvmsg};
use rustix::process::{Signal, kill_current_process_group};

use super::batch::Batch;
use super::channel::Channel;
use super::link::{Link, SERVING, Uplink};

const PARENT_POLL: Duration = Duration::from_millis(100);

#[pyclass(frozen, module = "headrace._core")]
pub struct Server {
    control: OwnedFd,
    uplink: Arc<Uplink>,
}

#[pymethods]
impl Server {
    /// Takes over the socket that is the standard input, and ties this process's life to its parent's.
    #[new]
    fn new(parent: u32) -> PyResult<Self> {
        // This is no Python thread, so it runs even while an extension keeps the interpreter's lock for ever.
        thread::Builder::new().name("parent-watch".into()).spawn(move || {
            while parent_id() == parent {
                thread::sleep(PARENT_POLL);
            }
            let _ = kill_current_process_group(Signal::KILL);
        })?;
        let control = io::stdin().as_fd().try_clone_to_owned()?;
        let uplink = receive(&control)?.ok_or(io::Error::from(io::ErrorKind::UnexpectedEof))?;
        Ok(Self { control, uplink: Arc::new(Uplink::new(uplink)) })
    }

    /// The next connection, or `None` once the engine has let go of this worker.
    fn accept(&self, py: Python<'_>) -> PyResult<Option<Connection>> {
        let channel = py.detach(|| receive(&self.control))?;
        Ok(channel.map(|channel| Connection { channel: Arc::new(channel), uplink: self.uplink.clone() }))
    }

    /// Ends the worker and all that it has started, without waiting for any thread.
    fn exit(&self) -> PyResult<()> {
        Ok(kill_current_process_group(Signal::KILL).map_err(io::Error::from)?)
    }
}

fn receive(control: &OwnedFd) -> io::Result<Option<Channel>> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut enclosure = RecvAncillaryBuffer::new(&mut space);
    retry_on_intr(|| recvmsg(control, &mut [IoSliceMut::new(&mut [0])], &mut enclosure, RecvFlags::empty()))?;
    let descriptor = enclosure.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    });
    descriptor
        .map(|descriptor| Ok(fcntl_setfd(&descriptor, FdFlags::CLOEXEC).map(|()| Channel::new(descriptor.into()))?))
        .transpose()
}

#[pyclass(frozen, module = "headrace._core")]
pub struct Connection {
    channel: Arc<Channel>,
    uplink: Arc<Uplink>,
}

#[pymethods]
impl Connection {
    /// Passes requests to the host, one after another, until the engine hangs up.
    fn serve(&self, host: &Bound<PyAny>) -> PyResult<()> {
        let (py, channel) = (host.py(), &*self.channel);
        SERVING.set(Some(self.channel.clone()));
        let mut decoder = channel.decoder();
        while let Ok((instance, request, inputs)) = py.detach(|| decoder.request()) {
            let batch = Batch::new(inputs, Some(self.channel.clone()));
            let reply = super::call(host, &request, Link::remote(instance, self.uplink.clone()), batch)?;
            py.detach(|| {
                channel.send(|encoder| {
                    reply.outcomes.iter().try_for_each(|outcome| encoder.outcome(outcome))?;
                    encoder.answer(&reply.answer)
                })
            })?;
        }
        Ok(())
    }
}
