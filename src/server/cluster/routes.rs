//! What an operator does with nodes, and what nodes ask of each other.

use axum::http::{HeaderMap, StatusCode};
use serde_json::{Value, json};

use super::identity;
use crate::cluster::{Cluster, Node, State, Survey, for_each};
use crate::engine::durable::{Moment, Size};
use crate::server::call::{Result, conflict, invalid, joined, missing, ok};
use crate::server::dto::units;
use crate::server::{Answer, Call, Refusal, Reply, Route};

pub fn routes() -> Vec<Route> {
    vec![
        Route::new("GET /flow/cluster/summary", "Says how many nodes are connected", summary),
        Route::new("GET /controller/cluster", "Lists the nodes", |call| {
            let (cluster, generated) = (cluster(call)?, units::time(Moment::now()));
            drop(cluster.refresh());
            let nodes = for_each(&cluster.roster().nodes.iter().collect::<Vec<_>>(), &|node| describe(cluster, node));
            ok(json!({"cluster": {"nodes": nodes, "generated": generated}}))
        }),
        Route::new("GET /controller/cluster/nodes/{id}", "Gets a node", node),
        Route::new("PUT /controller/cluster/nodes/{id}", "Connects, disconnects or offloads a node", order),
        Route::new("DELETE /controller/cluster/nodes/{id}", "Removes a node that is not connected", |call| {
            cluster(call)?.order(call.id(), None)?;
            ok(json!({}))
        }),
        Route::new("POST /controller/cluster/key", "Admits a node by its certificate", admit).bodiless(),
        Route::new("POST /cluster/survey", "Tells another node what this one is busy with", |call| {
            ok(json!(cluster(call)?.survey()))
        }),
        Route::new("POST /cluster/catch-up", "Follows another node's edit", |call| {
            let chores = serde_json::from_value(call.json()?["chores"].take()).map_err(invalid)?;
            cluster(call)?.catch_up(chores)?;
            ok(json!({}))
        }),
    ]
}

fn cluster(call: &Call) -> Result<&Cluster> {
    call.api.cluster.as_deref().ok_or_else(|| conflict("Only a node connected to a cluster can process the request."))
}

fn summary(call: &Call) -> Answer {
    let roster = call.api.cluster.as_ref().map(|cluster| cluster.roster()).unwrap_or_default();
    let (connected, total) = (roster.connected().count(), roster.nodes.len());
    let mut summary = json!({
        "clustered": call.api.cluster.is_some(),
        "connectedToCluster": roster.own_state() == State::Connected,
        "connectedNodeCount": connected,
        "totalNodeCount": total,
    });
    if call.api.cluster.is_some() {
        summary["connectedNodes"] = format!("{connected} / {total}").into();
    }
    ok(json!({"clusterSummary": summary}))
}

fn node(call: &Call) -> Answer {
    let (cluster, id) = (cluster(call)?, call.id());
    let roster = cluster.roster();
    ok(json!({"node": describe(cluster, roster.get(id).ok_or_else(|| missing(format!("node {id}")))?)}))
}

fn describe(cluster: &Cluster, node: &Node) -> Value {
    let roster = cluster.roster();
    let survey =
        if node.id == roster.own { Some(Ok(cluster.survey())) } else { node.alive.then(|| cluster.survey_of(node)) };
    let trouble = match &survey {
        None => Some("it is not running, or cannot reach etcd".to_owned()),
        Some(Err(error)) => Some(error.to_string()),
        Some(Ok(_)) => node.trouble.clone(),
    };
    let standing = json!({
        "status": node.state,
        "roles": Vec::from_iter((roster.primary.as_ref() == Some(&node.id)).then_some("Primary Node")),
        "events": Vec::from_iter(trouble.map(|message| json!({"category": "WARNING", "message": message}))),
    });
    let figures = survey.and_then(Result::ok).map(|Survey { files, bytes, threads, started, .. }| {
        json!({
            "activeThreadCount": threads,
            "queued": units::ratio(Size { files, bytes }),
            "flowFilesQueued": files,
            "bytesQueued": bytes,
            "nodeStartTime": started.timestamp().strftime("%m/%d/%Y %H:%M:%S UTC").to_string(),
        })
    });
    joined(joined(identity(node), standing), figures.unwrap_or_default())
}

fn order(call: &Call) -> Answer {
    let (cluster, body) = (cluster(call)?, call.json()?);
    if body["node"]["nodeId"].as_str().is_some_and(|id| id != call.id()) {
        return Err(invalid("the body and the path are about different nodes"));
    }
    let wish = match body["node"]["status"].as_str() {
        Some("CONNECTING") => State::Connected,
        Some("DISCONNECTING") => State::Disconnected,
        Some("OFFLOADING") => State::Offloading,
        _ => return Err(invalid("the status must be CONNECTING, DISCONNECTING or OFFLOADING")),
    };
    cluster.order(call.id(), Some(wish))?;
    node(call)
}

/// No password or token will do.
fn admit(call: &Call) -> Answer {
    let key =
        cluster(call)?.key_to_hand_out().filter(|_| call.api.login.identify(&call.peer, &HeaderMap::new()).is_ok());
    key.map(Reply::text).ok_or_else(|| Refusal::new(StatusCode::FORBIDDEN, "only a certificate admits a node here"))
}
