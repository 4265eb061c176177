//! OpenWhisk's action protocol: `POST /init` once, and then `POST /run` for each activation.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Map, Value, json};
use tokio::sync::Semaphore;

use super::config::input;
use super::warm::Warm;
use super::{Error, Launch, Launched, Result};
use crate::component::Catalog;
use crate::engine::stateless::{Input, Output};
use crate::flow::origin::scalar;
use crate::flow::{Graph, Role};
use crate::net::{Listen, Server};

/// As the code, it says that each activation brings its own configuration.
const GENERIC: &str = "GENERIC";
const END_OF_ACTIVATION: &[u8] = b"XXX_THE_END_OF_A_WHISK_ACTIVATION_XXX\n";
/// The most content in one result. It is held in memory.
const MAX_RESULT: u64 = 64 << 20;

/// Serves until it is dropped. At most `concurrency` activations run at once, and the others wait.
pub fn serve(address: SocketAddr, catalog: Catalog, concurrency: usize) -> io::Result<Server> {
    let action = Action { catalog, code: OnceLock::new(), turns: Arc::new(Semaphore::new(concurrency)) };
    let router = Router::new()
        .route("/init", post(async |action, headers, body| answer(action, headers, body, Action::init).await))
        .route("/run", post(async |action, headers, body| answer(action, headers, body, Action::run).await))
        .with_state(Arc::new(action));
    Server::start(router, Listen { max_body: Launch::MAX_BYTES, ..Listen::on(address) })
}

type Handler = fn(&Action, &Value) -> Result<Value, Refusal>;

async fn answer(State(action): State<Arc<Action>>, headers: HeaderMap, body: Bytes, handle: Handler) -> Response {
    // Whoever can call this can run a flow, which a web page in a browser on the same machine must not.
    if headers.contains_key(header::ORIGIN) {
        return Refusal(StatusCode::FORBIDDEN, "an action is not called from a web page".into()).into_response();
    }
    let turn = action.turns.clone().acquire_owned().await;
    let answered = tokio::task::spawn_blocking(move || {
        let request = serde_json::from_slice(&body).map_err(|error| malformed(&format!("it is not JSON: {error}")));
        let outcome = request.and_then(|request| handle(&action, &request));
        if let Err(Refusal(_, message)) = &outcome {
            tracing::error!("{message}");
        }
        // OpenWhisk reads both streams up to the marker. An `/init` that succeeds belongs to the first activation.
        if !matches!(outcome, Ok(Value::Null)) {
            let _ = (io::stdout().write_all(END_OF_ACTIVATION), io::stderr().write_all(END_OF_ACTIVATION));
        }
        drop(turn);
        outcome
    });
    match answered.await.unwrap_or_else(|_| Err(Error::failed("a fault in Headrace itself").into())) {
        Ok(Value::Null) => Json(json!({ "result": "initialized" })).into_response(),
        Ok(result) => Json(Value::Object(Map::from_iter([("result".into(), result)]))).into_response(),
        Err(refusal) => refusal.into_response(),
    }
}

struct Refusal(StatusCode, String);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(StatusCode::INTERNAL_SERVER_ERROR, error.to_string())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, Json(json!({ "error": self.1 }))).into_response()
    }
}

fn malformed(cause: &str) -> Refusal {
    Refusal(StatusCode::BAD_REQUEST, format!("the request is malformed: {cause}"))
}

struct Action {
    catalog: Catalog,
    code: OnceLock<Code>,
    turns: Arc<Semaphore>,
}

enum Code {
    Fixed(Box<Pool>),
    /// With the last configuration, which stays warm for as long as the activations repeat it.
    Generic(Mutex<Option<(String, Arc<Pool>)>>),
}

impl Action {
    fn init(&self, request: &Value) -> Result<Value, Refusal> {
        let repeated = || Refusal(StatusCode::FORBIDDEN, "the action cannot be initialized more than once".into());
        if self.code.get().is_some() {
            return Err(repeated());
        }
        if request["value"]["binary"] == true {
            return Err(malformed("the code is an archive, and must be a configuration in JSON"));
        }
        let code = match code(request)?.trim() {
            GENERIC => Code::Generic(Mutex::default()),
            configuration => {
                let pool = Pool::load(configuration, &self.catalog)?;
                if !pool.flow_files.is_empty() {
                    pool.call(pool.flow_files.clone(), None)?;
                }
                Code::Fixed(Box::new(pool))
            }
        };
        self.code.set(code).map(|()| Value::Null).map_err(|_| repeated())
    }

    fn run(&self, request: &Value) -> Result<Value, Refusal> {
        let deadline =
            scalar(&request["deadline"]).and_then(|millis| Timestamp::from_millisecond(millis.parse().ok()?).ok());
        match self.code.get().ok_or_else(|| Error::failed("the action has not been initialized"))? {
            Code::Fixed(pool) => {
                let input = match &request["value"] {
                    Value::Null => input(&Map::new()),
                    value => input(value.as_object().ok_or_else(|| malformed("\"value\" is not an object"))?),
                };
                Ok(pool.call(pool.takes_input.then_some(input).into_iter().collect(), deadline)?)
            }
            Code::Generic(last) => {
                let configuration = code(request)?;
                let warm = last.lock().clone().filter(|(known, _)| *known == configuration);
                let pool = match warm {
                    Some((_, pool)) => pool,
                    None => Arc::new(Pool::load(&configuration, &self.catalog)?),
                };
                let _replaced = last.lock().replace((configuration, pool.clone()));
                Ok(pool.call(pool.flow_files.clone(), deadline)?)
            }
        }
    }
}

/// `wsk` turns a parameter that is JSON into an object, so either form will do.
fn code(request: &Value) -> Result<String, Refusal> {
    match &request["value"]["code"] {
        Value::String(text) => Ok(text.clone()),
        object @ Value::Object(_) => Ok(object.to_string()),
        _ => Err(malformed("it has no \"value.code\"")),
    }
}

/// Copies of one flow. An activation has one to itself, so it shares no transaction, bin or state with another.
struct Pool {
    idle: Mutex<Vec<Warm>>,
    flow: Launched,
    flow_files: Vec<Input>,
    takes_input: bool,
}

impl Pool {
    fn load(configuration: &str, catalog: &Catalog) -> Result<Self> {
        let launch = Launch::parse(configuration.as_bytes())?;
        let flow = Launched::load(&launch, catalog)?;
        let first = Warm::new(&flow)?;
        let takes_input = first.graph.nodes.iter().any(|node| matches!(node.role, Role::Input));
        if takes_input {
            flow.entrance(&first.graph)?;
        }
        Ok(Self { idle: Mutex::new(vec![first]), flow, flow_files: launch.flow_files, takes_input })
    }

    fn call(&self, inputs: Vec<Input>, deadline: Option<Timestamp>) -> Result<Value> {
        let idle = self.idle.lock().pop();
        let mut warm = idle.map_or_else(|| Warm::new(&self.flow), Ok)?;
        let left =
            deadline.map(|deadline| Timestamp::now().duration_until(deadline).try_into().unwrap_or(Duration::ZERO));
        let outcome = warm.call(&self.flow, inputs, left, describe);
        self.idle.lock().push(warm);
        outcome.map(Value::Array).inspect_err(|error| self.flow.reports.rolled_back(error))
    }
}

fn describe(graph: &Graph, outputs: Vec<Output>) -> io::Result<Vec<Value>> {
    if outputs.iter().flat_map(|output| &output.files).map(crate::flowfile::FlowFile::size).sum::<u64>() > MAX_RESULT {
        return Err(io::Error::other(format!("the result is over the limit of {} MiB", MAX_RESULT >> 20)));
    }
    let files = outputs.iter().flat_map(|output| output.files.iter().map(|file| (output.port, file)));
    files.map(|(port, file)| Output::to_json(&graph.nodes[port].component.name, file, None)).collect()
}
