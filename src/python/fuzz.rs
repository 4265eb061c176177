//! What `scripts/fuzz` feeds: each of our parsers, and what is done with its result. Only a debug build has it.

// The compiler's instrumentation calls one function by its unmangled name.
#![allow(unsafe_code)]

use std::io::BufReader;
use std::ops::ControlFlow;
use std::panic;
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use serde_json::json;

use super::processor::wire::Decoder;
use crate::cluster::transfer;
use crate::component::Catalog;
use crate::engine::durable::{self, Engine, Id, Kind, Member, Outcome, Request, Roster, Standing};
use crate::expression::{Bindings, Expression, Parameter};
use crate::flow::{self, Definition};
use crate::flowfile::{Content, FlowFile, new_uuid};
use crate::json::jolt::{self, Operation, Transform};
use crate::json::{self, JsonPath, PathSet, Syntax};
use crate::processors::packaging::Version;
use crate::record::path::{RecordPath, Selected};
use crate::record::{self, DataType};

/// Where the flags start and end that an instrumented build sets, one for each branch that it has taken.
static FLAGS: OnceLock<(usize, usize)> = OnceLock::new();
/// The first panic of any thread, even one that was caught.
static PANIC: Mutex<Option<String>> = Mutex::new(None);

/// The functions stay out of `__all__`, and so out of the stub.
pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.setattr("_feed", wrap_pyfunction!(feed, module)?)?;
    module.setattr("_watch", wrap_pyfunction!(watch, module)?)
}

#[unsafe(no_mangle)]
extern "C" fn __sanitizer_cov_bool_flag_init(start: *const bool, end: *const bool) {
    FLAGS.get_or_init(|| (start as usize, end as usize));
}

/// Starts to note panics, and gives the addresses of the flags.
#[pyfunction]
fn watch() -> (usize, usize) {
    panic::set_hook(Box::new(|panic| {
        PANIC.lock().get_or_insert_with(|| panic.to_string());
    }));
    FLAGS.get().copied().unwrap_or_default()
}

/// Says whether the parser accepted the input. A panic is raised as `RuntimeError`.
#[pyfunction]
fn feed(target: &str, input: &[u8], data: &[u8]) -> PyResult<bool> {
    let target = match target {
        "expression" => expression,
        "record-path" => record_path,
        "json-path" => json_path,
        "jolt" => jolt,
        "flow" => flow,
        "package" => package,
        "worker" => worker,
        "peer" => peer,
        _ => return Err(PyValueError::new_err(format!("there is no target {target:?}"))),
    };
    let accepted = panic::catch_unwind(|| target(input, data).is_some()).unwrap_or(false);
    PANIC.lock().take().map_or(Ok(accepted), |panic| Err(PyRuntimeError::new_err(panic)))
}

/// The data is a JSON object of attributes, which serve as parameters too.
fn expression(text: &[u8], attributes: &[u8]) -> Option<()> {
    let (mut file, mut bindings) = (FlowFile::new("content"), Bindings::default());
    for (name, value) in json::parse(&json::decode(attributes)).ok()?.as_object()? {
        file.set(name.clone(), value.to_text());
        let parameter = Parameter { value: Some(value.to_text().into()), sensitive: false };
        bindings.parameters.insert(name.to_string(), parameter);
    }
    let text = String::from_utf8_lossy(text);
    let _ = bindings.substitute(&text);
    let expression = Expression::parse(&text, &bindings).map_err(|error| (error.to_string(), error.remedy())).ok()?;
    expression.evaluate(&file).map(drop).ok()
}

fn record_path(path: &[u8], record: &[u8]) -> Option<()> {
    let path = RecordPath::parse(&String::from_utf8_lossy(path)).map_err(|error| error.to_string()).ok()?;
    let record = record::Value::from_json(&serde_json::from_slice(record).ok()?).as_record()?.clone();
    let (mut changed, mut renamed) = (record.clone(), record.clone());
    for place in path.select(&record).ok()?.iter().take(100).map(Selected::place) {
        let _ = place.set(&mut changed, "7".into(), &DataType::String);
        let _ = place.rename(&mut renamed, "name", path.reach());
    }
    for mut record in [record, changed, renamed] {
        let _ = path.remove(&mut record);
        record.to_json();
    }
    Some(())
}

fn json_path(path: &[u8], document: &[u8]) -> Option<()> {
    let path = JsonPath::compile(&String::from_utf8_lossy(path)).map_err(|error| error.to_string()).ok()?;
    let text = json::decode(document);
    let _ = PathSet::new([path.clone()]).read(&text, Syntax::STRICT).map_err(|error| error.to_string());
    let (document, value) = (json::parse(&text).ok()?, json::Value::Int(7));
    let _ = path.delete(&mut document.clone());
    let _ = path.set(&mut document.clone(), &value);
    let _ = path.add(&mut document.clone(), &value);
    let _ = path.put(&mut document.clone(), "name", &value);
    path.read(&document).ok().map(|found| drop(found.to_string()))
}

fn jolt(chain: &[u8], document: &[u8]) -> Option<()> {
    let transform = Transform::new(Operation::Chain, &String::from_utf8_lossy(chain)).ok()?;
    let result = transform.apply(jolt::SYNTAX.parse(&json::decode(document)).ok()?).ok()?;
    drop(result.to_string());
    Some(())
}

/// It is validated, and never runs.
fn flow(definition: &[u8], _: &[u8]) -> Option<()> {
    static CATALOG: LazyLock<Catalog> = LazyLock::new(crate::processors::catalog);
    let definition = Definition::from_bytes(definition).map_err(|error| error.to_string()).ok()?;
    let problems = flow::compile(&definition, &flow::Options::new(CATALOG.clone())).err();
    drop((definition.to_json(&CATALOG), definition.parts(), definition.into_snapshot()));
    problems.iter().flatten().for_each(|problem| drop(problem.to_string()));
    problems.is_none().then_some(())
}

fn package(package: &[u8], _: &[u8]) -> Option<()> {
    let package = Content::from(package.to_vec());
    let entries = [Version::V1, Version::V2, Version::V3].iter().find_map(|version| version.unpack(&package).ok())?;
    entries.iter().try_for_each(|entry| entry.content.bytes().ok().map(drop))
}

/// As either end reads it, both when it comes whole and when it comes in pieces.
fn worker(bytes: &[u8], _: &[u8]) -> Option<()> {
    let [whole, pieces] = [bytes.len(), 5].map(|capacity| {
        let decoder = || Decoder(BufReader::with_capacity(capacity.max(1), bytes));
        (decoder().request().is_ok(), decoder().message().is_ok())
    });
    assert_eq!(whole, pieces);
    (whole.0 || whole.1).then_some(())
}

/// A new peer sends the message. Its share of the FlowFiles is sent back, and it gives the verdict on them.
fn peer(message: &[u8], verdict: &[u8]) -> Option<()> {
    static NODE: LazyLock<(Arc<Engine>, Id)> = LazyLock::new(|| node().expect("a new directory opens"));
    let (engine, connection) = &*NODE;
    let member = |id: Id| Member { id, address: String::new(), standing: Standing::Connected };
    let peer = member(new_uuid());
    engine.set_roster(Roster { me: "me".into(), members: vec![member("me".into()), peer.clone()] });

    // A batch would wait for the one before it to be decided.
    let request = postcard::from_bytes(message.get(8..).unwrap_or_default());
    if let Ok(Request::Deliver(ticket)) = request
        && let Some(after) = ticket.after
    {
        engine.answer_peer((&peer.id, connection), after).ok()?;
    }
    // A mutation would seldom get past the checksums, so the message is also tried in sound frames.
    let sum = crc32fast::hash(message).to_le_bytes();
    let framed = [&[0][..], &(message.len() as u32).to_le_bytes(), &sum, message, &[0; 5], &sum].concat();
    let answers = [message, &framed].map(|mut body| transfer::answer(engine, &peer, connection, &mut body));

    let outcome = serde_json::from_slice(verdict).map_or(Outcome::Unanswered, Outcome::Answered);
    for errand in std::iter::from_fn(|| engine.next_errand(Duration::ZERO).ok()?).take(4) {
        engine.run_errand(&errand, || outcome);
    }
    drop((engine.status(), engine.list(connection, 10), engine.empty(connection, |_| ControlFlow::Continue(()))));
    answers.iter().any(Result::is_ok).then_some(())
}

/// An engine in the temporary folder, with one load-balanced connection from which nothing takes.
fn node() -> durable::Result<(Arc<Engine>, Id)> {
    let options = durable::Options { clustered: true, threads: 1, ..durable::Options::new(Catalog::new(&[], &[])) };
    let engine = Engine::open(&tempfile::tempdir()?.keep(), options)?;
    let connection = {
        let mut canvas = engine.canvas();
        let root = canvas.root().id.clone();
        let mut create = |kind, definition| canvas.create(kind, Some(&root), definition);
        let definition = json!({
            "source": {"id": create(Kind::Funnel, json!({}))?},
            "destination": {"id": create(Kind::Funnel, json!({}))?},
            "loadBalanceStrategy": "PARTITION_BY_ATTRIBUTE",
            "partitioningAttribute": "key",
        });
        create(Kind::Connection, definition)?
    };
    Ok((engine, connection))
}
