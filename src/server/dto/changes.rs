//! Turns the DTO that a client sends into a patch for an item's definition.

use serde_json::{Value, json};

use super::fields::{CONFIG, Fields};
use super::{parameters, properties};
use crate::component::{self, Catalog, Spec, closest};
use crate::engine::durable::{Activity, Canvas, Item, Kind};
use crate::server::call::{Result, conflict, invalid, joined, list, text};

/// `item` is `None` for one that is to be made.
pub fn patch(canvas: &mut Canvas, kind: Kind, item: Option<&Item>, dto: &Value) -> Result<Value> {
    if !dto.is_object() {
        return Err(invalid(format!("the {}'s details must be given as its component", kind.word())));
    }
    let needs_name = kind.is_port() || matches!(kind, Kind::ProcessGroup | Kind::ParameterContext);
    if needs_name && dto["name"].as_str().map_or(item.is_none(), |name| name.trim().is_empty()) {
        return Err(invalid(format!("the {} needs a name", kind.word())));
    }
    let common = Fields::of(kind).read(dto)?;
    let own = match kind {
        Kind::Processor => joined(CONFIG.read(&dto["config"])?, configuration(canvas, kind, item, dto)?),
        Kind::ControllerService => configuration(canvas, kind, item, dto)?,
        Kind::Connection => ends(canvas, item, dto)?,
        Kind::ParameterContext => parameters::read(dto, canvas, item)?,
        Kind::ProcessGroup => match (dto["parameterContext"].is_object(), dto["parameterContext"]["id"].as_str()) {
            (_, Some(id)) => json!({"parameterContextName": canvas.get_as(Kind::ParameterContext, id)?.name()}),
            (true, None) => json!({"parameterContextName": null}),
            (false, None) => json!({}),
        },
        Kind::InputPort | Kind::OutputPort | Kind::Funnel | Kind::Label => json!({}),
    };
    // A connection from a port or a funnel keeps the relationship that has no name.
    Ok(if kind == Kind::Connection { joined(common, own) } else { joined(own, common) })
}

fn configuration(canvas: &mut Canvas, kind: Kind, item: Option<&Item>, dto: &Value) -> Result<Value> {
    let config = if kind == Kind::Processor { &dto["config"] } else { dto };
    if let Some(item) = item {
        return properties::read(config, &item.definition, canvas.verdict(&item.id)?.spec.as_ref());
    }
    let spec = find_type(canvas.catalog(), kind, text(&dto["type"]), text(&dto["bundle"]["version"]))?;
    let terminated = spec.relationships.iter().filter(|it| it.auto_terminated).map(|it| it.name.name());
    let mut made = json!({"type": spec.class(), "bundle": properties::bundle(&spec), "name": spec.name});
    if kind == Kind::Processor && config["autoTerminatedRelationships"].is_null() {
        made["autoTerminatedRelationships"] = terminated.collect();
    }
    Ok(joined(made, properties::read(config, &Value::Null, Some(&spec))?))
}

/// A Python type can be there in several versions.
pub fn find_type(catalog: &Catalog, kind: Kind, class: &str, version: &str) -> Result<Spec> {
    let is_of_kind = |spec: &Spec| (spec.kind == component::Kind::Processor) == (kind == Kind::Processor);
    let specs: Vec<_> = catalog.specs().into_iter().filter(is_of_kind).collect();
    let named = specs.iter().filter(|spec| spec.class() == class.trim_start_matches("python."));
    let found = named.max_by_key(|spec| spec.version.as_deref() == Some(version)).cloned();
    found.or_else(|| catalog.built_in(class).filter(is_of_kind)).ok_or_else(|| {
        let close = closest(class.rsplit('.').next().unwrap_or(class), specs.iter().map(|spec| &spec.name));
        let advice = close.map(|close| format!("; did you mean {close}?")).unwrap_or_default();
        invalid(format!("Headrace has no {} type {class:?}{advice}", kind.word()))
    })
}

fn ends(canvas: &mut Canvas, connection: Option<&Item>, dto: &Value) -> Result<Value> {
    let end = |side: &str| {
        let id = dto[side]["id"].as_str().or(connection.map(|connection| connection.end(side)));
        let found = id.and_then(|id| canvas.get(id).ok()).filter(|end| end.kind.is_node()).cloned();
        found.ok_or_else(|| invalid(format!("the connection's {side} is no processor, port or funnel")))
    };
    let (source, destination) = (end("source")?, end("destination")?);
    if connection.is_some_and(|connection| source.id != connection.end("source")) {
        return Err(invalid("a connection's source cannot be changed"));
    }
    if let Some(former) = connection.map(|it| it.end("destination")).filter(|former| destination.id != *former) {
        expect_stopped(canvas, former)?;
    }
    let mut patch = json!({"source": {"id": source.id}, "destination": {"id": destination.id}});
    let selected = &dto["selectedRelationships"];
    if source.kind != Kind::Processor {
        patch["selectedRelationships"] = json!([""]);
    } else if connection.is_none_or(|it| !selected.is_null() && it.definition["selectedRelationships"] != *selected) {
        check_relationships(canvas, &source, list(selected))?;
        connection.map_or(Ok(()), |_| expect_stopped(canvas, &source.id))?;
    }
    Ok(patch)
}

fn check_relationships(canvas: &mut Canvas, source: &Item, selected: &[Value]) -> Result<()> {
    if selected.is_empty() {
        return Err(invalid("a connection from a processor needs at least one relationship"));
    }
    // While a property is wrong, the relationships that properties add are not known.
    let verdict = canvas.verdict(&source.id)?;
    let is_known = verdict.spec.is_some() && verdict.problems.iter().all(|problem| problem.property.is_none());
    match selected.iter().find(|name| verdict.relationships.iter().all(|known| *name != known.name())) {
        Some(name) if is_known => Err(invalid(format!("{} has no relationship {name}", source.component()))),
        _ => Ok(()),
    }
}

/// A processor keeps its connections for as long as it runs.
pub fn expect_stopped(canvas: &Canvas, end: &str) -> Result<()> {
    match canvas.get_as(Kind::Processor, end) {
        Ok(processor) if canvas.activity(&processor.id) != Activity::Stopped => {
            Err(conflict(format!("the connection cannot be changed while {} is running", processor.component())))
        }
        _ => Ok(()),
    }
}
