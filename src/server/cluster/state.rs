//! Components' state across the nodes: that of the cluster once, and each node's own.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{Spread, parse};
use crate::cluster::State;
use crate::server::Answer;
use crate::server::call::{conflict, ok, text};
use crate::server::routes::{as_file, state_map};

impl Spread<'_> {
    pub(super) fn state(&self) -> Answer {
        self.cluster.settle()?;
        let roster = self.cluster.roster();
        let reply = self.merged(self.ask_all(&roster.connected().collect::<Vec<_>>())?)?;
        let Ok(mut entity) = serde_json::from_slice::<Value>(&reply.body.bytes()?) else { return Ok(reply) };
        entity["componentState"]["localState"]["scope"] = "LOCAL".into();
        entity["componentState"]["clusterState"] = state_map("CLUSTER", &self.cluster.state(self.call.id()));
        ok(entity)
    }

    /// Each node exports the group as if it were alone, and so checks that nothing in it runs there.
    pub(super) fn export(&self) -> Answer {
        let roster = self.cluster.roster();
        if roster.own_state() != State::Connected {
            return Err(conflict("this node is not connected, and so does not know its cluster's state"));
        }
        if let Some(node) = roster.absent() {
            let node = node.authority();
            return Err(conflict(format!("node {node} is not connected, and may have state; connect or remove it")));
        }
        let (mut flow, mut local) = (Value::Null, HashMap::<String, Vec<Value>>::new());
        for (ordinal, (node, reply)) in self.ask_all(&roster.connected().collect::<Vec<_>>())?.iter().enumerate() {
            flow = parse(node, reply)?;
            for_each_component(&mut flow["flowContents"], &mut |id, component| {
                if let Some(state) = component.pointer("/componentState/localNodeStates/0") {
                    let states = local.entry(id.to_owned()).or_default();
                    states.resize(ordinal, Value::Null);
                    states.push(state.clone());
                }
            });
        }
        self.cluster.settle()?;
        for_each_component(&mut flow["flowContents"], &mut |id, component| {
            let cluster = Some(self.cluster.state(id)).filter(|state| !state.is_empty());
            let cluster = cluster.map(|state| ("clusterState", json!(*state)));
            let parts: Vec<_> =
                cluster.into_iter().chain(local.remove(id).map(|it| ("localNodeStates", it.into()))).collect();
            if !parts.is_empty() {
                component["componentState"] = parts.into_iter().collect();
            }
        });
        Ok(as_file(&flow))
    }
}

fn for_each_component(group: &mut Value, visit: &mut dyn FnMut(&str, &mut Value)) {
    for list in ["processors", "controllerServices", "processGroups"] {
        for member in group.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
            if list == "processGroups" {
                for_each_component(member, visit);
            } else {
                let id = text(&member["instanceIdentifier"]).to_owned();
                visit(&id, member);
            }
        }
    }
}
