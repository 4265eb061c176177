//! Load-balanced queues: what other nodes send to them, and what their partitions hold.

use std::io::{self, Read};

use serde_json::{Value, json};

use crate::cluster::transfer;
use crate::engine::durable::{Diagnostics, PartitionStatus, Role, Size};
use crate::server::call::{conflict, joined, ok};
use crate::server::{Answer, Call, Route};

/// A sender hears why it was refused only if this much, at most, of its batch is still to come.
const REST: u64 = 32 << 20;

pub fn routes() -> Vec<Route> {
    vec![
        Route::new("POST /cluster/queues/{id}", "Takes another node's batch, or says whether it did", take).streamed(),
        Route::new("GET /flowfile-queues/{id}/diagnostics", "Says what a queue's partitions hold", diagnostics),
    ]
}

fn take(call: &Call) -> Answer {
    let roster = call.api.cluster.as_ref().map(|cluster| cluster.roster()).unwrap_or_default();
    let sender = call.node.as_ref().and_then(|id| roster.get(id)).ok_or_else(|| conflict("the sender is no member"));
    let mut body = call.stream.lock();
    let verdict = sender.and_then(|it| Ok(transfer::answer(call.engine(), &it.into(), &call.id().into(), &mut *body)?));
    drop(io::copy(&mut body.by_ref().take(REST), &mut io::sink()));
    ok(json!(verdict?))
}

/// In the shape of NiFi's `ConnectionDiagnosticsDTO`, with the rebalancing partition and what is in doubt added.
fn diagnostics(call: &Call) -> Answer {
    let partitions = call.engine().partitions(&call.id().into())?;
    let own = call.api.cluster.as_ref().map(|cluster| cluster.roster().own.clone());
    let mut snapshot = figures("total", partitions.iter().map(|partition| partition.diagnostics.size()).sum());
    let mut remote = Vec::new();
    for PartitionStatus { role, diagnostics, in_doubt, failing } in partitions {
        let held = partition(diagnostics);
        match role {
            Role::Local => snapshot["localQueuePartition"] = held,
            Role::Rebalancing => snapshot["rebalancingPartition"] = held,
            Role::Peer(id) => {
                let peer = joined(json!({"nodeIdentifier": id, "failing": failing}), figures("inDoubt", in_doubt));
                remote.push(joined(peer, held));
            }
        }
    }
    ok(json!({"nodeSnapshots": [joined(snapshot, json!({"nodeIdentifier": own, "remoteQueuePartitions": remote}))]}))
}

fn partition(diagnostics: Diagnostics) -> Value {
    let Diagnostics { active, swapped, in_flight, .. } = diagnostics;
    let parts = [("activeQueue", active), ("swap", swapped), ("inFlight", in_flight)];
    parts.into_iter().map(|(name, size)| figures(name, size)).fold(figures("total", diagnostics.size()), joined)
}

fn figures(name: &str, size: Size) -> Value {
    json!({format!("{name}FlowFileCount"): size.files, format!("{name}ByteCount"): size.bytes})
}
