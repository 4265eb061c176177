//! Calls between nodes. Each is signed with the cluster's key, for one node, one method and one path.

use std::thread;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;
use ureq::http::{Request, Response, request};
use ureq::{Agent, Body, SendBody};

use super::key::Key;
use super::{Error, Node, Result};
use crate::engine::durable::Member;
use crate::flowfile::Text;
use crate::net::{self, Tls};

/// The header with the sender's id, the time and the signature.
pub const SIGNATURE: &str = "headrace-node";
/// How far the nodes' clocks may differ, in seconds.
const SKEW: u64 = 300;

#[derive(Clone)]
pub struct Peers {
    agent: Agent,
    key: Key,
    own: Text,
}

pub(super) fn agent(tls: &Tls) -> Agent {
    let config = net::agent_config().proxy(None).max_redirects(0);
    net::agent(config.max_idle_connections(256).max_idle_connections_per_host(16), tls)
}

impl Peers {
    pub(super) fn new(tls: &Tls, key: Key, own: Text) -> Self {
        Self { agent: agent(tls), key, own }
    }

    /// `path` is from the server's root. A status of 400 or more is a response. The call may take any time, but not
    /// stall for longer than `patience`.
    pub fn send(
        &self,
        node: &Node,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: SendBody<'_>,
        patience: Duration,
    ) -> Result<Response<Body>, String> {
        let request = self.signed((&node.id, &node.address), method, path);
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        self.run(request, body, patience)
    }

    /// Posts a body of any size in the same way.
    pub(super) fn stream(
        &self,
        peer: &Member,
        path: &str,
        body: SendBody<'_>,
        patience: Duration,
    ) -> Result<Response<Body>, String> {
        self.run(self.signed((&peer.id, &peer.address), "POST", path), body, patience)
    }

    fn run(&self, request: request::Builder, body: SendBody<'_>, patience: Duration) -> Result<Response<Body>, String> {
        let request = self.agent.configure_request(request.body(body).map_err(|error| error.to_string())?);
        let request = request.timeout_per_read(Some(patience)).timeout_per_write(Some(patience));
        self.agent.run(request.build()).map_err(|error| net::explain(&error))
    }

    fn signed(&self, (id, address): (&str, &str), method: &str, path: &str) -> request::Builder {
        let stamp = format!("{} {}", self.own, Timestamp::now().as_second());
        let signature = self.key.sign(&format!("{stamp} {id} {method} {path}"));
        let request = Request::builder().method(method).uri(format!("{address}{path}"));
        request.header(SIGNATURE, format!("{stamp} {signature}"))
    }

    /// The node that signed a request to this one.
    pub fn sender<'a>(&self, header: &'a str, method: &str, path: &str) -> Result<&'a str, &'static str> {
        let (stamp, signature) = header.rsplit_once(' ').unwrap_or_default();
        if !self.key.verify(&format!("{stamp} {} {method} {path}", self.own), signature) {
            return Err("the request is not signed for this node by one of its cluster");
        }
        let (sender, time) = stamp.split_once(' ').unwrap_or_default();
        let is_recent = time.parse().is_ok_and(|time: i64| time.abs_diff(Timestamp::now().as_second()) <= SKEW);
        if is_recent { Ok(sender) } else { Err("the nodes' clocks differ by over five minutes") }
    }

    /// Posts JSON, and gives the JSON of a success.
    pub(super) fn ask(&self, node: &Node, path: &str, body: &Value, timeout: Duration) -> Result<Value> {
        let body = body.to_string();
        let sent = self.send(node, "POST", path, &[], SendBody::from_reader(&mut body.as_bytes()), timeout);
        let mut response = sent.map_err(|cause| Error::silent(node, cause))?;
        let text = response.body_mut().read_to_string().map_err(|error| Error::silent(node, net::explain(&error)))?;
        let answer = serde_json::from_str(&text).ok().filter(|_| response.status().is_success());
        answer.ok_or_else(|| Error::conflict(format!("node {}: {text:.500}", node.authority())))
    }
}

/// Does something for each of the nodes, all at once.
pub fn for_each<T: Send>(nodes: &[&Node], work: &(dyn Fn(&Node) -> T + Sync)) -> Vec<T> {
    thread::scope(|scope| {
        let threads: Vec<_> = nodes.iter().map(|node| scope.spawn(move || work(node))).collect();
        threads.into_iter().map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    })
}
