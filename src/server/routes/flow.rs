//! What a canvas reads to draw a group, and to search.

use serde_json::{Value, json};

use crate::engine::durable::{Item, Kind};
use crate::server::call::{list, ok, text};
use crate::server::dto::{View, permissions, revisions, units};
use crate::server::{Answer, Call, Reply, Route};

/// What NiFi can have and Headrace cannot, with the name of its list.
const EMPTY: [(&str, &str); 6] = [
    ("/flow/controller/controller-services", "controllerServices"),
    ("/flow/reporting-tasks", "reportingTasks"),
    ("/flow/reporting-task-types", "reportingTaskTypes"),
    ("/flow/parameter-providers", "parameterProviders"),
    ("/flow/parameter-provider-types", "parameterProviderTypes"),
    ("/flow/controller/bulletins", "bulletins"),
];

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        Route::new("GET /flow/process-groups/{id}", "Gets all that is drawn in a group", group),
        Route::new("GET /flow/process-groups/{id}/breadcrumbs", "Gets the groups around a group", |call| {
            let view = View::new(call);
            ok(breadcrumb(&view, view.subject(Kind::ProcessGroup)?))
        }),
        Route::new("GET /flow/process-groups/{id}/controller-services", "Lists the services of a group", services)
            .query(&["includeAncestorGroups", "includeDescendantGroups"]),
        Route::new("GET /flow/parameter-contexts", "Lists the parameter contexts", |call| {
            let view = View::new(call);
            let contexts = view.entities(view.tree.all(Kind::ParameterContext));
            ok(json!({"parameterContexts": contexts, "currentTime": units::time(view.now.time)}))
        }),
        Route::new("GET /flow/search-results", "Finds components by a text", search).query(&["q"]),
        Route::new("GET /flow/client-id", "Gives an id for revisions", |_| {
            Ok(Reply::text(crate::flowfile::new_uuid()))
        }),
    ];
    for (path, list) in EMPTY {
        let summary = "Gives an empty list, as Headrace has none";
        routes.push(Route::new(&format!("GET {path}"), summary, move |_| ok(json!({list: []}))));
    }
    routes
}

fn group(call: &Call) -> Answer {
    let view = View::new(call);
    let group = view.subject(Kind::ProcessGroup)?;
    let mut flow = json!({"remoteProcessGroups": []});
    for (kind, list) in Kind::LISTS.into_iter().filter(|(kind, _)| *kind != Kind::ControllerService) {
        flow[list] = view.entities(view.tree.children(&group.id).filter(|child| child.kind == kind));
    }
    let drawn = json!({
        "id": group.id,
        "uri": format!("{}/flow/process-groups/{}", call.base, group.id),
        "parentGroupId": group.group,
        "parameterContext": view.bound_context(group),
        "breadcrumb": breadcrumb(&view, group),
        "flow": flow,
        "lastRefreshed": units::time(view.now.time),
    });
    ok(json!({"permissions": permissions(), "revision": revisions::dto(call, group), "processGroupFlow": drawn}))
}

fn breadcrumb(view: &View, group: &Item) -> Value {
    json!({
        "id": group.id,
        "permissions": permissions(),
        "breadcrumb": {"id": group.id, "name": group.name()},
        "parentBreadcrumb": view.tree.ancestors(group).next().map(|parent| breadcrumb(view, parent)),
    })
}

fn services(call: &Call) -> Answer {
    let view = View::new(call);
    let group = view.subject(Kind::ProcessGroup)?;
    let upwards = call.query("includeAncestorGroups").is_none() || call.flag("includeAncestorGroups");
    let services = view.tree.all(Kind::ControllerService).filter(|service| {
        service.group.as_ref() == Some(&group.id)
            || (upwards && view.tree.ancestors(group).any(|outer| service.group.as_ref() == Some(&outer.id)))
            || (call.flag("includeDescendantGroups") && view.is_within(&service.id, group))
    });
    ok(json!({"controllerServices": view.entities(services), "currentTime": units::time(view.now.time)}))
}

fn search(call: &Call) -> Answer {
    let (view, wanted) = (View::new(call), call.query("q").unwrap_or_default().trim().to_lowercase());
    let lists = [
        (Kind::Processor, "processorResults"),
        (Kind::Connection, "connectionResults"),
        (Kind::ProcessGroup, "processGroupResults"),
        (Kind::InputPort, "inputPortResults"),
        (Kind::OutputPort, "outputPortResults"),
        (Kind::Funnel, "funnelResults"),
        (Kind::Label, "labelResults"),
        (Kind::ControllerService, "controllerServiceNodeResults"),
        (Kind::ParameterContext, "parameterContextResults"),
    ];
    let results = lists.into_iter().map(|(kind, name)| {
        let found = view.tree.all(kind).filter(|_| !wanted.is_empty()).filter_map(|item| {
            let matches = Some(matches(&view, item, &wanted)).filter(|matches| !matches.is_empty())?;
            let parent = view.tree.ancestors(item).next().map(|group| json!({"id": group.id, "name": group.name()}));
            Some(json!({"id": item.id, "groupId": item.group, "parentGroup": parent, "name": item.name(), "matches": matches}))
        });
        (name, found.collect::<Value>())
    });
    ok(json!({"searchResultsDTO": results.collect::<Value>()}))
}

/// It looks at the entity, so that a search cannot tell anything about a sensitive value.
fn matches(view: &View, item: &Item, wanted: &str) -> Vec<String> {
    let component = view.entity(item)["component"].take();
    let config = component.get("config").unwrap_or(&component);
    let mut texts = vec![
        ("Id", item.id.as_str()),
        ("Name", item.name()),
        ("Type", item.text("type")),
        ("Comments", item.text("comments")),
        ("Value", item.text("label")),
    ];
    for (key, value) in config["properties"].as_object().into_iter().flatten() {
        texts.extend([("Property name", key.as_str()), ("Property value", text(value))]);
    }
    texts.extend(list(&component["parameters"]).iter().map(|it| ("Parameter", text(&it["parameter"]["name"]))));
    texts.retain(|(_, text)| text.to_lowercase().contains(wanted));
    texts.into_iter().map(|(label, text)| format!("{label}: {text}")).collect()
}
