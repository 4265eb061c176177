//! Everything that touches the Python interpreter: the module `headrace._core`.
//!
//! A binding converts, releases the interpreter and calls the engine. Defaults, docstrings and display belong to the
//! Python facade.

mod command;
mod definition;
mod engine;
mod errors;
mod flow;
mod flowfile;
#[cfg(debug_assertions)]
mod fuzz;
mod journal;
mod language;
mod large_bytes;
mod processor;
mod records;
mod report;
mod rig;
mod run;
mod runner;
mod setup;
mod stand_in;

use pyo3::prelude::*;

/// FlowFiles are made on one thread and dropped on another, which the system's allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
fn _core(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<definition::PyDefinition>()?;
    module.add_class::<engine::PyDelivery>()?;
    module.add_class::<engine::PyEngine>()?;
    module.add_class::<errors::PyProblem>()?;
    module.add_class::<flow::PyFlow>()?;
    module.add_class::<report::PyReport>()?;
    module.add_class::<rig::PyRig>()?;
    module.add_class::<run::PyFeed>()?;
    module.add_class::<run::PyRun>()?;
    module.add_class::<flowfile::PyFlowFile>()?;
    module.add_class::<flowfile::PyContentReader>()?;
    module.add_class::<runner::PyRunner>()?;
    module.add_class::<setup::PyClock>()?;
    module.add_class::<setup::PySetup>()?;
    module.add_function(wrap_pyfunction!(language::evaluate, module)?)?;
    module.add_function(wrap_pyfunction!(command::main, module)?)?;
    module.add_function(wrap_pyfunction!(language::parameter_references, module)?)?;
    module.add_function(wrap_pyfunction!(language::record_path, module)?)?;
    module.add_function(wrap_pyfunction!(after_fork, module)?)?;
    #[cfg(debug_assertions)]
    fuzz::register(module)?;
    processor::register(module)
}

#[pyfunction]
fn after_fork() {
    crate::flowfile::reseed_uuids();
}
