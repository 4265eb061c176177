//! A worker process's end of its sockets.

use std::io;
use std::sync::Arc;

use pyo3::prelude::*;

use super::batch::Batch;
use super::channel::Channel;
use super::link::{Link, SERVING, Serving, Uplink};
use crate::platform::worker::{self, Callee};
use crate::python::processor::wire::Order;

#[pyclass(frozen, module = "headrace._core")]
pub struct Server {
    control: Callee,
    uplink: Arc<Uplink>,
}

#[pymethods]
impl Server {
    /// Takes over the standard input, and ties this process's life to its parent's.
    #[new]
    fn new(parent: u32) -> PyResult<Self> {
        let control = Callee::new(parent)?;
        let uplink = Channel::new(control.accept()?.ok_or(io::Error::from(io::ErrorKind::UnexpectedEof))?);
        Ok(Self { control, uplink: Arc::new(Uplink::new(uplink)) })
    }

    /// The next connection, or `None` once the engine has let go of this worker.
    fn accept(&self, py: Python<'_>) -> PyResult<Option<Connection>> {
        let channel = py.detach(|| self.control.accept())?.map(Channel::new);
        Ok(channel.map(|channel| Connection { channel: Arc::new(channel), uplink: self.uplink.clone() }))
    }

    /// Ends the worker and all that it has started, without waiting for any thread.
    fn exit(&self) -> PyResult<()> {
        Ok(worker::exit()?)
    }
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
        let mut decoder = channel.decoder();
        while let Ok(Order { instance, request, inputs, is_followed }) = py.detach(|| decoder.request()) {
            SERVING.set(Some(Serving { channel: self.channel.clone(), is_followed }));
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
