//! How any node answers for its cluster.
//!
//! | File | Knows |
//! |---|---|
//! | `merge` | how the nodes' answers become one |
//! | `state` | components' state across the nodes, shown and exported |
//! | `routes` | what an operator does with nodes, and what nodes ask of each other |

mod merge;
pub(super) mod routes;
mod state;

use std::io;
use std::time::Duration;

use axum::http::{HeaderName, Method, StatusCode, header};
use serde_json::{Value, json};
use ureq::SendBody;

use super::call::{Result, conflict, header_text, invalid, missing, text};
use super::{Answer, Call, PREFIX, Refusal, Reply, Route};
use crate::cluster::{self, Cluster, Node, SIGNATURE, State, for_each};
use crate::flowfile::{ContentWriter, Text};
use crate::net::Peer;

/// What a node that passes a call on says of it: its `base`, and its `ticket`.
pub const BASE: &str = "headrace-base";
pub const TICKET: &str = "headrace-ticket";
const NODE_ID: &str = "clusterNodeId";
/// How long another node's answer may stall.
const PATIENCE: Duration = Duration::from_secs(30);

/// Which nodes a route concerns.
#[derive(PartialEq)]
enum Reach {
    /// It depends on who calls, so it is never passed on.
    Caller,
    /// Every node would answer the same, or the answer is about this one.
    Here,
    /// It changes the flow.
    Edit,
    /// Each connected node does it, and their answers are merged.
    All,
    /// The node that has the thing answers.
    Any,
    /// Only `clusterNodeId` can tell which node is meant.
    Named,
}

fn reach(route: &Route) -> Reach {
    let path = route.path.strip_prefix(PREFIX).unwrap_or("/");
    let begins = |starts: &[&str]| starts.iter().any(|start| path.starts_with(start));
    let has = |parts: &[&str]| parts.iter().any(|part| path.contains(part));
    if !route.needs_login
        || begins(&["/access", "/flow/current-user", "/site-to-site", "/data-transfer", "/controller/cluster"])
    {
        Reach::Caller
    } else if begins(&["/flow/cluster", "/openapi"])
        || has(&["/metrics/", "-types", "-definition/", "/definition-problems", "/descriptors", "/download"])
        || has(&["/sample", "/trial", "/evaluation", "/about", "/client-id", "/search-"])
    {
        Reach::Here
    } else if begins(&["/provenance-events/{id}", "/provenance-events/replays"]) {
        Reach::Named
    } else if begins(&["/provenance", "/counters"]) || has(&["/listing-", "/drop-", "/empty-all-", "/bulletins/"]) {
        Reach::All
    } else if has(&["{uuid}", "{requestId}"]) {
        Reach::Any
    } else if route.method != Method::GET && !has(&["/run-status-details", "/verification-"]) {
        Reach::Edit
    } else if begins(&["/versions", "/flow/registries", "/controller/registry"]) || has(&["/verification-"]) {
        Reach::Here
    } else {
        Reach::All
    }
}

/// The node that has signed a request, if one has.
pub fn sender(cluster: &Cluster, peer: &Peer, head: &axum::http::request::Parts) -> Result<Option<Text>> {
    let Some(signature) = header_text(&head.headers, SIGNATURE) else { return Ok(None) };
    let refuse = |why: &str| Refusal::new(StatusCode::FORBIDDEN, why);
    if cluster.needs_certificates() && peer.certificate.is_none() {
        return Err(refuse("a node must show its certificate"));
    }
    let target = head.uri.path_and_query().map_or("", |it| it.as_str());
    Ok(Some(cluster.peers().sender(signature, head.method.as_str(), target).map_err(refuse)?.into()))
}

/// A client's call, with the path and the query by which other nodes are asked the same.
pub struct Spread<'a> {
    pub cluster: &'a Cluster,
    pub route: &'a Route,
    pub call: &'a Call,
    pub target: &'a str,
}

impl Spread<'_> {
    pub fn answer(&self) -> Answer {
        let (reach, roster) = (reach(self.route), self.cluster.roster());
        match reach {
            Reach::Caller => return self.here(),
            Reach::Edit => return self.cluster.edit(|| self.here())?,
            _ => {}
        }
        if let Some(id) = self.named_node()? {
            let node = roster.get(&id).ok_or_else(|| missing(format!("node {id}")))?;
            let reply = self.ask(node)?;
            return if matches!(reach, Reach::All | Reach::Named) {
                self.merged(vec![(node, reply)])
            } else {
                Ok(reply)
            };
        }
        if self.call.flag("includeComponentState") && self.route.path.ends_with("/download") {
            return self.export();
        }
        let Some(own) = roster.get(&roster.own).filter(|own| own.state == State::Connected) else { return self.here() };
        match reach {
            Reach::Named => Err(invalid(format!("in a cluster, {NODE_ID} must say which node has the event"))),
            Reach::Any => {
                let mut reply = self.ask(own)?;
                for node in roster.connected_peers() {
                    if reply.status == StatusCode::NOT_FOUND {
                        reply = self.ask(node)?;
                    }
                }
                Ok(reply)
            }
            Reach::All if self.route.path.ends_with("/state") => self.state(),
            Reach::All => self.merged(self.ask_all(&roster.connected().collect::<Vec<_>>())?),
            _ => self.here(),
        }
    }

    fn here(&self) -> Answer {
        (self.route.handler)(self.call)
    }

    fn named_node(&self) -> Result<Option<String>> {
        let body = self.route.path.contains("/provenance").then(|| self.call.json().ok()).flatten().unwrap_or_default();
        if self.route.path.ends_with("/latest/replays") && text(&body["nodes"]).eq_ignore_ascii_case("PRIMARY") {
            let primary = self.cluster.roster().primary.clone().ok_or_else(|| conflict("no node is primary now"))?;
            return Ok(Some(primary.to_string()));
        }
        let places = [&body, &body["provenance"]["request"], &body["lineage"]["request"]];
        let named = self.call.query(NODE_ID).or_else(|| places.into_iter().find_map(|it| it[NODE_ID].as_str()));
        Ok(named.filter(|id| !id.is_empty()).map(str::to_owned))
    }

    /// A node's own answer. A refusal is one too.
    fn ask(&self, node: &Node) -> Result<Reply> {
        if node.id == self.cluster.roster().own {
            return Ok(self.here().unwrap_or_else(|refusal| Reply::text(&refusal).status(refusal.status)));
        }
        let (peers, method, body) = (self.cluster.peers(), &self.route.method, self.call.body.bytes()?);
        let headers = [(BASE, &*self.call.base), (TICKET, &*self.call.ticket)];
        let sent = if [Method::POST, Method::PUT].contains(method) {
            peers.send(node, method.as_str(), self.target, &headers, SendBody::from_reader(&mut &body[..]), PATIENCE)
        } else {
            peers.send(node, method.as_str(), self.target, &headers, SendBody::none(), PATIENCE)
        };
        let (head, body) = sent.map_err(|cause| cluster::Error::silent(node, cause))?.into_parts();
        let mut content = ContentWriter::with_capacity(0);
        io::copy(&mut body.into_reader(), &mut content).map_err(|cause| cluster::Error::silent(node, cause))?;
        let passed_on: [HeaderName; 3] = [header::CONTENT_TYPE, header::CONTENT_DISPOSITION, header::LOCATION];
        let headers = passed_on.into_iter().filter_map(|name| Some((name.clone(), head.headers.get(name)?.clone())));
        Ok(Reply { status: head.status, headers: headers.collect(), body: content.finish()? })
    }

    fn ask_all<'n>(&self, nodes: &[&'n Node]) -> Result<Vec<(&'n Node, Reply)>> {
        let replies = for_each(nodes, &|node| self.ask(node));
        nodes.iter().zip(replies).map(|(node, reply)| Ok((*node, reply?))).collect()
    }

    /// A refusal wins, except that of a node which has joined too late to know what is asked after.
    fn merged(&self, mut replies: Vec<(&Node, Reply)>) -> Answer {
        if replies.iter().any(|(_, reply)| reply.status != StatusCode::NOT_FOUND) {
            replies.retain(|(_, reply)| reply.status != StatusCode::NOT_FOUND);
        }
        let is_json = |reply: &Reply| {
            header_text(&reply.headers, header::CONTENT_TYPE) == Some("application/json")
                && !reply.headers.contains_key(header::CONTENT_DISPOSITION)
        };
        if let Some(odd) = replies.iter().position(|(_, reply)| !is_json(reply)) {
            return Ok(replies.swap_remove(odd).1);
        }
        // What is not a figure, such as the client of a revision, comes from this node.
        let own = self.cluster.roster().own.clone();
        replies.sort_by_key(|(node, _)| node.id != own);
        let mut whole = Value::Null;
        for (node, reply) in &replies {
            let mut answer = parse(node, reply)?;
            merge::stamp(&mut answer, node, self.call.flag("nodewise"));
            merge::add(&mut whole, answer);
        }
        merge::conclude(&mut whole, self.call.number("limit")?);
        let (_, first) = replies.into_iter().next().ok_or_else(|| missing("connected node"))?;
        Ok(Reply { body: whole.to_string().into_bytes().into(), ..first })
    }
}

fn parse(node: &Node, reply: &Reply) -> Result<Value> {
    let body = reply.body.bytes()?;
    if !reply.status.is_success() {
        return Err(Refusal::new(
            reply.status,
            format!("node {}: {}", node.authority(), String::from_utf8_lossy(&body)),
        ));
    }
    Ok(serde_json::from_slice(&body).map_err(|cause| cluster::Error::silent(node, cause))?)
}

/// The fields by which NiFi names a node.
fn identity(node: &Node) -> Value {
    let uri = node.address.parse::<axum::http::Uri>().unwrap_or_default();
    let port = uri.port_u16().unwrap_or(if uri.scheme_str() == Some("https") { 443 } else { 80 });
    json!({"nodeId": node.id, "address": uri.host(), "apiPort": port})
}

impl From<cluster::Error> for Refusal {
    fn from(error: cluster::Error) -> Self {
        match error {
            cluster::Error::Unavailable(cause) => Self::new(StatusCode::SERVICE_UNAVAILABLE, cause),
            cluster::Error::Engine(error) => error.into(),
        }
    }
}
