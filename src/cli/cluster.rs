use std::io::{self, Write};
use std::thread;
use std::time::Duration;

use clap::{Args, ValueEnum};
use serde_json::{Value, json};

use super::remote::{Remote, RemoteOptions, failed};
use super::terminal::printable;
use super::{Interpreter, Stop};

const POLL: Duration = Duration::from_millis(200);

/// List a cluster's nodes, or connect, disconnect, offload or remove one
#[derive(Args)]
pub struct ClusterCommand {
    /// What to do with a node; it waits until that is done
    #[arg(requires = "node")]
    action: Option<Action>,
    /// The node's id, or its HOST:PORT
    node: Option<String>,
    /// List the nodes as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    remote: RemoteOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Action {
    /// Take it back into the cluster
    Connect,
    /// Let it run on by itself, with no share of new FlowFiles
    Disconnect,
    /// Disconnect it, stop its processors, and move its FlowFiles to the other nodes
    Offload,
    /// Forget a node that is not connected, and whatever it has queued
    Remove,
}

impl ClusterCommand {
    pub(super) fn execute(&self, interpreter: &dyn Interpreter) -> Result<(), Stop> {
        let remote = self.remote.connect()?;
        if let (Some(action), Some(wanted)) = (self.action, &self.node) {
            let nodes = nodes(&remote)?;
            let id = match nodes
                .iter()
                .filter(|it| it["nodeId"] == **wanted || address(it) == *wanted)
                .collect::<Vec<_>>()[..]
            {
                [node] => text(&node["nodeId"]),
                [] => return Err(failed(format!("the cluster has no node {wanted:?}"))),
                _ => return Err(failed(format!("more than one node has been at {wanted}; give its id"))),
            };
            let order = |status, ends: &[&str]| order(&remote, id, status, ends, interpreter);
            match action {
                Action::Connect => order("CONNECTING", &["CONNECTED"])?,
                Action::Disconnect => order("DISCONNECTING", &["DISCONNECTED", "OFFLOADED"])?,
                Action::Offload => {
                    if nodes.iter().any(|it| it["nodeId"] == id && !text(&it["status"]).starts_with("OFFLOAD")) {
                        order("DISCONNECTING", &["DISCONNECTED"])?;
                    }
                    order("OFFLOADING", &["OFFLOADED"])?;
                }
                Action::Remove => drop(remote.send("DELETE", &path(id), &Value::Null)?),
            }
        }
        let (nodes, mut out) = (nodes(&remote)?, io::stdout().lock());
        if self.json {
            return Ok(writeln!(out, "{}", Value::from(nodes))?);
        }
        let width = nodes.iter().map(|node| address(node).len()).fold("ADDRESS".len(), usize::max);
        writeln!(out, "{:36}  {:width$}  {:13}  {:7}  QUEUED", "NODE", "ADDRESS", "STATUS", "ROLE")?;
        for node in &nodes {
            let [id, status, queued] = ["nodeId", "status", "queued"].map(|field| text(&node[field]));
            let role = if node["roles"][0].is_null() { "" } else { "primary" };
            let line = format!("{id:36}  {:width$}  {status:13}  {role:7}  {queued}  {}", address(node), trouble(node));
            writeln!(out, "{}", printable(line.trim_end()))?;
        }
        Ok(())
    }
}

fn nodes(remote: &Remote) -> Result<Vec<Value>, Stop> {
    Ok(remote.get("/controller/cluster")?["cluster"]["nodes"].as_array().cloned().unwrap_or_default())
}

/// Waits until the node has one of the statuses that end it.
fn order(remote: &Remote, id: &str, status: &str, ends: &[&str], interpreter: &dyn Interpreter) -> Result<(), Stop> {
    let mut node = remote.send("PUT", &path(id), &json!({"node": {"nodeId": id, "status": status}}))?["node"].take();
    while !ends.contains(&text(&node["status"])) {
        if node["status"] != status || !trouble(&node).is_empty() && status != "DISCONNECTING" {
            return Err(failed(format!("node {} is {}. {}", address(&node), text(&node["status"]), trouble(&node))));
        }
        if interpreter.interrupted() {
            return Err(failed("interrupted: the node carries on"));
        }
        thread::sleep(POLL);
        node = remote.get(&path(id))?["node"].take();
    }
    Ok(())
}

fn path(id: &str) -> String {
    format!("/controller/cluster/nodes/{id}")
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn address(node: &Value) -> String {
    format!("{}:{}", text(&node["address"]), node["apiPort"])
}

fn trouble(node: &Value) -> &str {
    text(&node["events"][0]["message"])
}
