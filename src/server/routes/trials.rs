//! Trying a configuration, an expression or a flow definition, with nothing changed. NiFi has no such routes.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::engine::durable::{Id, Kind};
use crate::expression::Expression;
use crate::flow::definition::MAX_BYTES;
use crate::flow::{Definition, Options, Parameters, compile};
use crate::flowfile::{Attributes, FILENAME};
use crate::server::call::{joined, ok, text};
use crate::server::dto::{View, changes, section};
use crate::server::{Answer, Call, Route};

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        Route::new("POST /processors/{id}/config/evaluation", "Tries an expression on its next FlowFile", evaluate),
        Route::new("POST /flow/definition-problems", "Lists the problems of a flow definition", check).limit(MAX_BYTES),
    ];
    for kind in [Kind::Processor, Kind::ControllerService] {
        let line = format!("POST /{}/{{id}}/config/trial", section(kind));
        routes.push(Route::new(&line, "Validates a change without making it", move |call| trial(call, kind)));
    }
    routes.into_iter().map(Route::unlogged).collect()
}

fn trial(call: &Call, kind: Kind) -> Answer {
    let (body, mut canvas) = (call.json()?, call.canvas());
    let present = canvas.get_as(kind, call.id())?.clone();
    let patch = changes::patch(&mut canvas, kind, Some(&present), &body["component"])?;
    let (item, verdict) = canvas.trial(&present.id, patch)?;
    let view = View::after(call, canvas);
    let problems = verdict.problems.iter().map(|problem| {
        let message = view.masked(format!("{}; {}", problem.cause, problem.cause.remedy()));
        json!({"property": problem.property, "message": message})
    });
    ok(json!({
        "problems": problems.collect::<Value>(),
        "relationships": verdict.relationships.iter().map(crate::component::Relationship::name).collect::<Value>(),
        "descriptors": view.properties(&item, verdict.spec.as_ref())["descriptors"],
    }))
}

fn evaluate(call: &Call) -> Answer {
    let (body, view) = (call.json()?, View::new(call));
    let processor = view.subject(Kind::Processor)?;
    let mut bindings = Arc::unwrap_or_clone(view.tree.bindings(processor)?);
    let inputs: Vec<Id> = view.tree.connections("destination", &processor.id).map(|it| it.id.clone()).collect();
    let secrets = view.undeclared_values();
    drop(view);
    // Functions could spell a secret out, so the expression gets a stand-in.
    for parameter in bindings.parameters.values_mut() {
        if parameter.sensitive || parameter.value.as_ref().is_some_and(|value| secrets.contains(value)) {
            (parameter.value, parameter.sensitive) = (Some(crate::server::dto::properties::MASK.to_owned()), false);
        }
    }
    let next = inputs.iter().find_map(|input| call.engine().list(input, 1).ok()?.pop());
    let file = next.as_ref().map(|listed| &listed.entry.file);
    let parsed = Expression::parse(text(&body["expression"]), &bindings);
    let value = parsed.map_err(|error| format!("{error}; {}", error.remedy())).and_then(|expression| {
        file.map_or_else(|| expression.evaluate(&Attributes::default()), |file| expression.evaluate(file))
            .map_err(|error| error.to_string())
    });
    let outcome = value.map_or_else(|error| json!({"error": error}), |value| json!({"value": value}));
    ok(joined(outcome, json!({"flowFile": file.map(|it| json!({"uuid": it.uuid(), "filename": it.get(FILENAME)}))})))
}

/// As `headrace validate` does, it installs and contacts nothing.
fn check(call: &Call) -> Answer {
    let definition = Definition::from_bytes(&call.body.bytes()?)?;
    let catalog = call.canvas().catalog().clone().inspecting();
    let problems = compile(&definition, &Options { parameters: Parameters::default(), ..Options::new(catalog) }).err();
    let problems = problems.iter().flatten().map(|problem| {
        json!({
            "component": problem.component.label(),
            "property": problem.property,
            "kind": problem.kind().name(),
            "message": format!("{}; {}", problem.cause, problem.cause.remedy()),
        })
    });
    ok(json!({"name": definition.name(), "problems": problems.collect::<Value>()}))
}
