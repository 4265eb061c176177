//! Converts NiFi 1.x's XML, a template or a whole `flow.xml`, to the JSON of a download.
//!
//! The two formats hold the same facts under different names. In each path below, the template's name comes before the
//! `|` and the name in `flow.xml` after it.

mod element;

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use self::element::Element;
use super::Unreadable;

pub(super) fn convert(text: &str) -> Result<Value, Unreadable> {
    let document = Element::parse(text)?;
    let contexts = document.all("parameterContexts/parameterContext");
    let context_names: ContextNames = contexts.iter().filter_map(|it| it.text("id").zip(it.text("name"))).collect();
    let root = match (document.name.as_str(), document.all("rootGroup").first()) {
        ("template", _) if document.text("snippet").is_some() => template(&document),
        ("flowController", Some(root)) => group(root, &context_names),
        _ => return Err(Unreadable::NotAFlow("it is XML, but neither a template nor a flow.xml")),
    };
    let contexts: Map<_, _> = contexts
        .into_iter()
        .map(|it| (it.text("name").unwrap_or_default().to_owned(), context(it, &context_names)))
        .collect();
    Ok(json!({"flowContents": root, "parameterContexts": contexts, "flowEncodingVersion": "1.0"}))
}

/// The names of parameter contexts by identifier.
type ContextNames<'a> = HashMap<&'a str, &'a str>;

/// A template is a selection of components. It becomes a group, named as the template is.
fn template(template: &Element) -> Value {
    let mut root = group(template, &ContextNames::new());
    let selection = template.all("snippet").into_iter().flat_map(|snippet| &snippet.children);
    root["identifier"] = selection.filter_map(|it| it.text("parentGroupId")).next().unwrap_or("template").into();
    root
}

fn group(xml: &Element, context_names: &ContextNames) -> Value {
    let contents = xml.all("contents|snippet").first().copied().unwrap_or(xml);
    let each = |paths, convert: fn(&Element) -> Value| contents.all(paths).into_iter().map(convert).collect::<Value>();
    let children = contents.all("processGroups|processGroup").into_iter().map(|child| group(child, context_names));
    let context = xml.text("parameterContextId").and_then(|id| context_names.get(id));
    let fields = json!({
        "comments": xml.text("comments|description|comment"),
        "parameterContextName": context,
        "variables": pairs(xml, "variables/entry|variable"),
        "flowFileConcurrency": xml.text("flowfileConcurrency"),
        "flowFileOutboundPolicy": xml.text("flowfileOutboundPolicy"),
        "processGroups": children.collect::<Value>(),
        "processors": each("processors|processor", processor),
        "controllerServices": each("controllerServices|controllerService", service),
        "inputPorts": each("inputPorts|inputPort", |it| port(it, "INPUT_PORT")),
        "outputPorts": each("outputPorts|outputPort", |it| port(it, "OUTPUT_PORT")),
        "funnels": each("funnels|funnel", |it| component(it, "FUNNEL", json!({}))),
        "connections": each("connections|connection", connection),
        "remoteProcessGroups": each("remoteProcessGroups|remoteProcessGroup", remote_group),
        "labels": each("labels|label", label),
    });
    component(xml, "PROCESS_GROUP", fields)
}

fn processor(xml: &Element) -> Value {
    let config = xml.all("config").first().copied().unwrap_or(xml);
    let relationships = |flag, paths| {
        let flagged = xml.all("relationships").into_iter().filter(|it| it.text(flag) == Some("true"));
        flagged.filter_map(|it| it.text("name")).chain(texts(config, paths)).collect::<indexmap::IndexSet<_>>()
    };
    let run_millis =
        number(config, "runDurationMillis").or(number(config, "runDurationNanos").map(|it| it / 1_000_000));
    let fields = json!({
        "scheduledState": state(xml),
        "schedulingStrategy": config.text("schedulingStrategy"),
        "schedulingPeriod": config.text("schedulingPeriod"),
        "executionNode": config.text("executionNode"),
        "concurrentlySchedulableTaskCount": number(config, "concurrentlySchedulableTaskCount|maxConcurrentTasks"),
        "runDurationMillis": run_millis,
        "penaltyDuration": config.text("penaltyDuration|penalizationPeriod"),
        "yieldDuration": config.text("yieldDuration|yieldPeriod"),
        "autoTerminatedRelationships": relationships("autoTerminate", "autoTerminatedRelationships|autoTerminatedRelationship"),
        "retriedRelationships": relationships("retry", "retriedRelationships|retriedRelationship"),
        "retryCount": number(config, "retryCount"),
        "backoffMechanism": config.text("backoffMechanism"),
        "maxBackoffPeriod": config.text("maxBackoffPeriod"),
    });
    component(xml, "PROCESSOR", joined(extension(xml, config), fields))
}

fn service(xml: &Element) -> Value {
    component(xml, "CONTROLLER_SERVICE", extension(xml, xml))
}

/// What processors and services have in common.
fn extension(xml: &Element, config: &Element) -> Value {
    let descriptors = config.all("descriptors/entry").into_iter().filter_map(|entry| {
        let name = entry.text("key")?;
        let sensitive = entry.text("value/sensitive") == Some("true");
        let service = entry.text("value/identifiesControllerService").is_some();
        Some((name, json!({"name": name, "sensitive": sensitive, "identifiesControllerService": service})))
    });
    let bundle = xml.all("bundle").first().map(|bundle| {
        json!({"group": bundle.text("group"), "artifact": bundle.text("artifact"), "version": bundle.text("version")})
    });
    json!({
        "type": xml.text("type|class"),
        "bundle": bundle,
        "comments": config.text("comments|comment"),
        "bulletinLevel": config.text("bulletinLevel"),
        "properties": pairs(config, "properties/entry|property"),
        "propertyDescriptors": descriptors.collect::<Value>(),
        "annotationData": config.text("annotationData"),
    })
}

fn port(xml: &Element, kind: &str) -> Value {
    let tasks = number(xml, "concurrentlySchedulableTaskCount|maxConcurrentTasks").unwrap_or(1);
    component(xml, kind, json!({"type": kind, "scheduledState": state(xml), "concurrentlySchedulableTaskCount": tasks}))
}

fn connection(xml: &Element) -> Value {
    let end = |side: &str| {
        let part = |nested, flat| xml.text(&format!("{side}/{nested}|{side}{flat}"));
        json!({"id": part("id", "Id"), "groupId": part("groupId", "GroupId"), "type": part("type", "Type")})
    };
    let fields = json!({
        "source": end("source"),
        "destination": end("destination"),
        "selectedRelationships": texts(xml, "selectedRelationships|relationship"),
        "backPressureObjectThreshold": number(xml, "backPressureObjectThreshold|maxWorkQueueSize"),
        "backPressureDataSizeThreshold": xml.text("backPressureDataSizeThreshold|maxWorkQueueDataSize"),
        "flowFileExpiration": xml.text("flowFileExpiration"),
        "prioritizers": texts(xml, "prioritizers|queuePrioritizerClass"),
        "loadBalanceStrategy": xml.text("loadBalanceStrategy"),
        "partitioningAttribute": xml.text("loadBalancePartitionAttribute|partitioningAttribute"),
        "loadBalanceCompression": xml.text("loadBalanceCompression"),
        "bends": xml.all("bends|bendPoints/bendPoint").into_iter().map(point).collect::<Value>(),
        "labelIndex": number(xml, "labelIndex"),
        "zIndex": number(xml, "zIndex"),
    });
    component(xml, "CONNECTION", fields)
}

fn remote_group(xml: &Element) -> Value {
    let ports = |paths, kind| {
        let port = |it: &Element| {
            let batch = json!({
                "count": number(it, "batchSettings/count|batchCount"),
                "size": it.text("batchSettings/size|batchSize"),
                "duration": it.text("batchSettings/duration|batchDuration"),
            });
            let compressed = it.text("useCompression") == Some("true");
            component(
                it,
                kind,
                json!({"targetId": it.text("targetId"), "useCompression": compressed, "batchSize": batch}),
            )
        };
        xml.all(paths).into_iter().map(port).collect::<Value>()
    };
    let fields = json!({
        "targetUris": xml.text("targetUris|targetUri|urls|url"),
        "transportProtocol": xml.text("transportProtocol"),
        "communicationsTimeout": xml.text("communicationsTimeout|timeout"),
        "yieldDuration": xml.text("yieldDuration|yieldPeriod"),
        "localNetworkInterface": xml.text("localNetworkInterface|networkInterface"),
        "proxyHost": xml.text("proxyHost"),
        "proxyPort": number(xml, "proxyPort"),
        "proxyUser": xml.text("proxyUser"),
        "proxyPassword": xml.text("proxyPassword"),
        "inputPorts": ports("contents/inputPorts|inputPort", "REMOTE_INPUT_PORT"),
        "outputPorts": ports("contents/outputPorts|outputPort", "REMOTE_OUTPUT_PORT"),
    });
    component(xml, "REMOTE_PROCESS_GROUP", fields)
}

fn label(xml: &Element) -> Value {
    let fields = json!({
        "label": xml.text("label|value"),
        "width": decimal(xml, "width|size/width"),
        "height": decimal(xml, "height|size/height"),
    });
    component(xml, "LABEL", fields)
}

fn context(xml: &Element, names: &ContextNames) -> Value {
    let parameter = |it: &Element| {
        let sensitive = it.text("sensitive") == Some("true");
        json!({"name": it.text("name"), "description": it.text("description"), "sensitive": sensitive, "value": it.text("value")})
    };
    let inherited = texts(xml, "inheritedParameterContextId").into_iter().filter_map(|id| names.get(id).copied());
    let fields = json!({
        "parameters": xml.all("parameter").into_iter().map(parameter).collect::<Value>(),
        "inheritedParameterContexts": inherited.collect::<Value>(),
    });
    component(xml, "PARAMETER_CONTEXT", fields)
}

/// Adds the fields that every component has.
fn component(xml: &Element, kind: &str, fields: Value) -> Value {
    let position = xml.all("position").first().copied().map(point);
    let common =
        json!({"identifier": xml.text("id"), "name": xml.text("name"), "componentType": kind, "position": position});
    joined(common, fields)
}

/// The fields of both objects, less those that the XML did not have.
fn joined(first: Value, second: Value) -> Value {
    let objects =
        [first, second].into_iter().filter_map(|it| if let Value::Object(fields) = it { Some(fields) } else { None });
    objects.flatten().filter(|(_, field)| !field.is_null()).collect()
}

/// A download never says that a component was running.
fn state(xml: &Element) -> &'static str {
    if xml.text("state|scheduledState") == Some("DISABLED") { "DISABLED" } else { "ENABLED" }
}

fn pairs(xml: &Element, paths: &str) -> Value {
    xml.all(paths).into_iter().filter_map(|pair| Some((pair.text("key|name")?, pair.text("value")))).collect()
}

fn point(xml: &Element) -> Value {
    json!({"x": decimal(xml, "x"), "y": decimal(xml, "y")})
}

fn texts<'a>(xml: &'a Element, paths: &str) -> Vec<&'a str> {
    xml.all(paths).into_iter().map(|element| element.text.as_str()).collect()
}

fn number(xml: &Element, paths: &str) -> Option<u64> {
    xml.text(paths)?.trim().parse().ok()
}

fn decimal(xml: &Element, paths: &str) -> Option<f64> {
    xml.text(paths)?.trim().parse().ok()
}
