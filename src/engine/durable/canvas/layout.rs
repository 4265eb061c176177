//! Checks that a flow holds together, and gives its shape to the board.

use std::collections::HashSet;
use std::time::Duration;

use serde_json::Value as Json;

use super::stateless;
use super::{Item, Kind, Scheduled, Tree};
use crate::component::{Cause, DataSize, Relationship, Value};
use crate::engine::durable::balanced::{Balance, Compression, Strategy};
use crate::engine::durable::board::{Concurrency, Layout, LinkPlan, NodePlan, Valve};
use crate::engine::durable::queue::{Policy, Prioritizer};
use crate::engine::durable::{Error, Result, Size};

/// Groups nest no deeper than an export can hold.
const MAX_DEPTH: usize = 56;

pub(super) fn layout(tree: &Tree) -> Result<Layout> {
    let (mut layout, mut names) = (Layout::default(), HashSet::new());
    for item in tree.items() {
        if let Some(group) = &item.group {
            tree.get_as(Kind::ProcessGroup, group)?;
        }
        if tree.ancestors(item).nth(MAX_DEPTH).is_some() {
            return Err(invalid(item, format!("groups nest deeper than the limit of {MAX_DEPTH}")));
        }
        let is_named = item.kind.is_port() || item.kind == Kind::ParameterContext;
        if is_named && !names.insert((item.kind.word(), &item.group, item.name())) {
            return Err(Error::Conflict(format!("there is another {} named {:?}", item.kind.word(), item.name())));
        }
        let contexts = item.texts("inheritedParameterContexts").chain(item.definition["parameterContextName"].as_str());
        if let Some(missing) = contexts.into_iter().find(|name| tree.context(name).is_none()) {
            return Err(Error::Conflict(format!("{} needs the parameter context {missing:?}", item.component())));
        }
    }
    for group in tree.all(Kind::ProcessGroup) {
        layout.valves.extend(valve(tree, group)?.map(|valve| (group.id.clone(), valve)));
    }
    for item in tree.items().filter(|item| item.kind.is_node()) {
        let scheduled = item.scheduled == Scheduled::Running;
        layout.nodes.push(NodePlan {
            component: item.component(),
            is_processor: item.kind == Kind::Processor,
            passes_on: item.kind == Kind::Funnel || (item.kind.is_port() && scheduled),
            scheduled,
            primary_only: item.is_primary_only(),
            valve: item.group.clone().filter(|group| item.kind.is_port() && layout.valves.contains_key(group)),
            enclosure: None,
        });
    }
    layout.links = tree.all(Kind::Connection).map(|connection| link(tree, connection)).collect::<Result<_>>()?;
    stateless::enclose(tree, &mut layout)?;
    Ok(layout)
}

fn link(tree: &Tree, connection: &Item) -> Result<LinkPlan> {
    let end = |side: &str, inner_port: Kind, outer_port: Kind| {
        let node = tree.get(connection.end(side)).ok().filter(|node| node.kind.is_node());
        let node = node.ok_or_else(|| Error::Conflict(format!("{} would have no {side}", connection.component())))?;
        let home = if node.kind == inner_port {
            tree.ancestors(node).next().map(|group| &group.group)
        } else {
            Some(&node.group)
        };
        if home != Some(&connection.group) {
            let places =
                format!("its group's processor, funnel or {}, or a child's {}", outer_port.word(), inner_port.word());
            return Err(invalid(connection, format!("its {side} must be {places}")));
        }
        Ok(node)
    };
    let source = end("source", Kind::OutputPort, Kind::InputPort)?;
    let destination = end("destination", Kind::InputPort, Kind::OutputPort)?;
    if source.id == destination.id && source.kind != Kind::Processor {
        return Err(invalid(connection, "it leads from a funnel to itself"));
    }
    Ok(LinkPlan {
        queue: connection.queue.ok_or_else(|| invalid(connection, "it has no queue"))?,
        connection: connection.component(),
        source: source.id.clone(),
        destination: destination.id.clone(),
        relationships: connection.texts("selectedRelationships").map(Relationship::named).collect(),
        policy: policy(connection).map_err(|cause| invalid(connection, cause))?,
        // Only a cluster checks these settings, since they do nothing elsewhere.
        balance: balance(connection).unwrap_or_default(),
    })
}

fn policy(connection: &Item) -> Result<Policy, Cause> {
    let files = match &connection.definition["backPressureObjectThreshold"] {
        Json::String(text) => text.clone(),
        number => number.to_string(),
    };
    let files = files.parse().map_err(|_| Cause::malformed(&files, "a number of FlowFiles"))?;
    let DataSize(bytes) = DataSize::parse(connection.text("backPressureDataSizeThreshold"))?;
    let or_none = |threshold| if threshold == 0 { u64::MAX } else { threshold };
    let prioritizers = connection.texts("prioritizers").map(|class| {
        let known = Prioritizer::CLASSES.into_iter().find(|(known, _)| *known == class);
        known.map(|(_, it)| it).ok_or_else(|| Cause::unsupported(format!("Headrace has no prioritizer {class}"), ""))
    });
    Ok(Policy {
        limit: Size { files: or_none(files), bytes: or_none(bytes) },
        expiration: Some(Duration::parse(connection.text("flowFileExpiration"))?).filter(|period| !period.is_zero()),
        prioritizers: prioritizers.collect::<Result<_, _>>()?,
    })
}

pub(super) fn balance(connection: &Item) -> Result<Balance> {
    let strategy = match (connection.text("loadBalanceStrategy"), connection.text("partitioningAttribute")) {
        ("DO_NOT_LOAD_BALANCE" | "", _) => Strategy::DoNotBalance,
        ("ROUND_ROBIN", _) => Strategy::RoundRobin,
        ("SINGLE_NODE", _) => Strategy::SingleNode,
        ("PARTITION_BY_ATTRIBUTE", name) if !name.trim().is_empty() => Strategy::ByAttribute(name.into()),
        ("PARTITION_BY_ATTRIBUTE", _) => return Err(invalid(connection, "it names no attribute to partition by")),
        (other, _) => return Err(invalid(connection, format!("there is no Load Balance Strategy {other:?}"))),
    };
    let compression = match connection.text("loadBalanceCompression") {
        "DO_NOT_COMPRESS" | "" => Compression::Nothing,
        "COMPRESS_ATTRIBUTES_ONLY" => Compression::Attributes,
        "COMPRESS_ATTRIBUTES_AND_CONTENT" => Compression::AttributesAndContent,
        other => return Err(invalid(connection, format!("there is no Load Balance Compression {other:?}"))),
    };
    Ok(Balance { strategy, compression })
}

fn valve(tree: &Tree, group: &Item) -> Result<Option<Valve>> {
    if tree.is_enclosure(group) {
        return Ok(None);
    }
    let batch_output = match group.text("flowFileOutboundPolicy") {
        "STREAM_WHEN_AVAILABLE" => false,
        "BATCH_OUTPUT" => true,
        other => return Err(invalid(group, format!("there is no Outbound Policy {other:?}"))),
    };
    let concurrency = match group.text("flowFileConcurrency") {
        "UNBOUNDED" => return Ok(None),
        "SINGLE_FLOWFILE_PER_NODE" => Concurrency::OneFlowFile,
        "SINGLE_BATCH_PER_NODE" => Concurrency::OneBatch,
        other => return Err(invalid(group, format!("there is no FlowFile Concurrency {other:?}"))),
    };
    let ports = || tree.children(&group.id).filter(|child| child.kind.is_port());
    Ok(Some(Valve {
        concurrency,
        batch_output,
        inside: tree.descendants(&group.id).filter_map(|item| item.queue).collect(),
        inputs: ports().filter(|port| port.kind == Kind::InputPort).map(|port| port.id.clone()).collect(),
        ports: ports().map(|port| port.id.clone()).collect(),
        opening: Default::default(),
    }))
}

pub(super) fn invalid(item: &Item, problem: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("{}: {problem}", item.component()))
}
