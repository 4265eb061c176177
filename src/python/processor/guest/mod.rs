//! The side of the protocol that runs beside the processor, and the classes that a processor sees.

mod batch;
mod channel;
mod flowfile;
mod link;
mod messages;
mod records;
mod server;
mod service;
mod value;

use std::sync::Arc;

use pyo3::prelude::*;

use super::protocol::{Reply, Site};
use super::wire::{Body, Input};
use crate::flowfile::FlowFile;
use batch::Batch;
use link::Link;
pub use records::Record as PyRecord;

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Batch>()?;
    module.add_class::<Link>()?;
    module.add_class::<messages::Messages>()?;
    module.add_function(wrap_pyfunction!(batch::spool, module)?)?;
    module.add_class::<flowfile::InputFlowFile>()?;
    module.add("RecordError", module.py().get_type::<records::RecordError>())?;
    module.add_class::<records::Record>()?;
    module.add_class::<records::RecordPath>()?;
    module.add_class::<records::RecordSet>()?;
    module.add_function(wrap_pyfunction!(records::crossed_records, module)?)?;
    module.add_class::<service::NativeService>()?;
    module.add_class::<server::Server>()?;
    module.add_class::<server::Connection>()?;
    module.add_class::<value::Bindings>()?;
    module.add_class::<value::PropertyValue>()
}

/// Makes a request of a host in the engine's own interpreter.
pub fn call_here(host: &Bound<PyAny>, request: &str, site: &Arc<Site>, files: &[FlowFile]) -> PyResult<Reply> {
    let input =
        |file: &FlowFile| Input { attributes: file.attributes().clone(), body: Body::Here(file.content().clone()) };
    // A processor can be dropped, and so stopped, while an exception is on its way up the caller's stack.
    let in_flight = PyErr::take(host.py());
    let reply = call(host, request, Link::here(site.clone()), Batch::new(files.iter().map(input).collect(), None));
    in_flight.into_iter().for_each(|error| error.restore(host.py()));
    reply
}

/// The reply holds the outcomes that the batch has not sent already.
fn call(host: &Bound<PyAny>, request: &str, link: Link, batch: Batch) -> PyResult<Reply> {
    let batch = Bound::new(host.py(), batch)?;
    let (answer, exception): (String, Option<Bound<PyAny>>) =
        host.call_method1("handle", (request, link, &batch))?.extract()?;
    let exception = exception.map(|exception| Arc::new(PyErr::from_value(exception)) as _);
    Ok(Reply { outcomes: batch.borrow_mut().finish(), answer, exception })
}
