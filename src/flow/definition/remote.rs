//! Turns the connected ports of Remote Process Groups into processors, and back, so that no runner knows of them.

use serde_json::{Value, json};

use crate::component::INTERNAL;
use crate::flowfile::new_uuid;

/// The field in which such a processor has the identifiers of its remote group and of its port.
const ORIGIN: &str = "remotePort";
const PASSWORD: &str = "HTTP Proxy Password";

/// A remote group's list of ports, the end of a connection that they can be, their kind and their processor's type.
const SIDES: [(&str, &str, &str, &str); 2] = [
    ("inputPorts", "destination", "REMOTE_INPUT_PORT", "RemoteInputPort"),
    ("outputPorts", "source", "REMOTE_OUTPUT_PORT", "RemoteOutputPort"),
];

/// Each property, and where a remote group has its value. Here and below, the first is an older form of the second.
const GROUP_SETTINGS: [(&str, &str); 10] = [
    ("URLs", "/targetUri"),
    ("URLs", "/targetUris"),
    ("Transport Protocol", "/transportProtocol"),
    ("Communications Timeout", "/communicationsTimeout"),
    ("Yield Duration", "/yieldDuration"),
    ("Local Network Interface", "/localNetworkInterface"),
    ("HTTP Proxy Server Hostname", "/proxyHost"),
    ("HTTP Proxy Server Port", "/proxyPort"),
    ("HTTP Proxy User", "/proxyUser"),
    (PASSWORD, "/proxyPassword"),
];

const PORT_SETTINGS: [(&str, &str); 7] = [
    ("Target Id", "/identifier"),
    ("Target Id", "/targetId"),
    ("Port Name", "/name"),
    ("Compressed", "/useCompression"),
    ("Batch Count", "/batchSize/count"),
    ("Batch Size", "/batchSize/size"),
    ("Batch Duration", "/batchSize/duration"),
];

/// Whether a processor of this type stands for a remote port.
pub fn is_port(class: &str) -> bool {
    class.strip_prefix(INTERNAL).is_some_and(|name| name.starts_with(".Remote"))
}

/// Adds the processors to a group and to all in it. The remote groups stay, less their passwords.
pub(super) fn lower(group: &mut Value) {
    members(group, "processGroups").for_each(lower);
    let remotes = group["remoteProcessGroups"].as_array().cloned().unwrap_or_default();
    for (remote, (list, side, _, class)) in remotes.iter().flat_map(|remote| SIDES.map(|side| (remote, side))) {
        for port in remote[list].as_array().into_iter().flatten() {
            let mut connected = false;
            // In old flows, remote groups with one target have ports with the same identifiers.
            let is_anothers = |end: &Value| {
                end["groupId"] != remote["identifier"] && remotes.iter().any(|it| it["identifier"] == end["groupId"])
            };
            let is_its = |end: &Value| ends_at(end, &port["identifier"]) && !is_anothers(end);
            for connection in members(group, "connections").filter(|it| is_its(&it[side])) {
                connected = true;
                if side == "source" {
                    connection["selectedRelationships"] = json!([""]);
                }
            }
            if connected {
                let processor = processor(remote, port, class);
                if let Some(processors) = list_of(group, "processors") {
                    processors.push(processor);
                }
            }
        }
    }
    for remote in members(group, "remoteProcessGroups").filter_map(Value::as_object_mut) {
        remote.shift_remove("proxyPassword");
    }
}

/// Takes the processors out of one group that is being exported. `copy` says that it is not the first made from its
/// definition, so that its remote groups need identifiers of their own.
pub fn lift(group: &mut Value, copy: bool) {
    let processors = list_of(group, "processors").map(|all| all.extract_if(.., |it| it.get(ORIGIN).is_some()));
    let processors: Vec<_> = processors.into_iter().flatten().collect();
    let mut remotes = list_of(group, "remoteProcessGroups").map(std::mem::take).unwrap_or_default();
    for remote in remotes.iter_mut().filter(|remote| remote.is_object()) {
        let known_as = remote["identifier"].clone();
        let id = if copy { json!(new_uuid()) } else { known_as.clone() };
        (remote["identifier"], remote["groupIdentifier"]) = (id.clone(), group["identifier"].clone());
        let mut properties = None;
        for (list, side, kind, _) in SIDES {
            for port in members(remote, list) {
                let origin = json!([known_as, port["identifier"]]);
                (port["groupIdentifier"], port["remoteGroupId"]) = (id.clone(), id.clone());
                let Some(processor) = processors.iter().find(|processor| processor[ORIGIN] == origin) else {
                    port["identifier"] = if copy { json!(new_uuid()) } else { port["identifier"].take() };
                    continue;
                };
                for field in ["identifier", "instanceIdentifier", "scheduledState"] {
                    port[field] = processor[field].clone();
                }
                write_back(&processor["properties"], &PORT_SETTINGS[1..], port);
                properties = Some(&processor["properties"]);
                for connection in members(group, "connections").filter(|it| ends_at(&it[side], &port["identifier"])) {
                    (connection[side]["type"], connection[side]["groupId"]) = (kind.into(), id.clone());
                }
            }
        }
        if let Some(properties) = properties {
            write_back(properties, &GROUP_SETTINGS[1..], remote);
        }
    }
    group["remoteProcessGroups"] = remotes.into();
}

/// Brings settings up to date with a processor's properties, which may have been edited.
fn write_back(properties: &Value, settings: &[(&str, &str)], target: &mut Value) {
    for (key, pointer) in settings {
        let text = properties[key].as_str().unwrap_or_default();
        if setting(target, pointer).unwrap_or_default() != text {
            let field = pointer.split('/').skip(1).fold(&mut *target, |parent, field| {
                if !parent.is_object() {
                    *parent = json!({});
                }
                &mut parent[field]
            });
            *field = match *key {
                _ if text.is_empty() => Value::Null,
                "Compressed" | "Batch Count" | "HTTP Proxy Server Port" => text.parse().unwrap_or_else(|_| json!(text)),
                _ => json!(text),
            };
        }
    }
}

fn setting(source: &Value, pointer: &str) -> Option<String> {
    let value = source.pointer(pointer)?;
    Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned)).filter(|text| !text.trim().is_empty())
}

fn processor(remote: &Value, port: &Value, class: &str) -> Value {
    let mut properties = json!({});
    for (source, settings) in [(remote, &GROUP_SETTINGS[..]), (port, &PORT_SETTINGS[..])] {
        for (key, pointer) in settings {
            if let Some(text) = setting(source, pointer) {
                properties[key] = text.into();
            }
        }
    }
    let mut processor = json!({
        "type": format!("{INTERNAL}.{class}"),
        "yieldDuration": properties.get("Yield Duration").unwrap_or(&json!("10 sec")),
        "properties": properties,
        "propertyDescriptors": {PASSWORD: {"name": PASSWORD, "sensitive": true}},
        ORIGIN: [remote["identifier"], port["identifier"]],
    });
    let inherited = ["identifier", "instanceIdentifier", "name", "scheduledState"].map(|field| (port, field));
    for (source, field) in inherited.into_iter().chain([(remote, "position")]) {
        if let Some(value) = source.get(field) {
            processor[field] = value.clone();
        }
    }
    processor
}

fn ends_at(end: &Value, port: &Value) -> bool {
    port.is_string() && end.get("id").unwrap_or(end) == port
}

/// The objects in one of a component's lists.
fn members<'a>(component: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    component.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten().filter(|member| member.is_object())
}

/// One of a group's lists, which is added if it is absent.
fn list_of<'a>(group: &'a mut Value, list: &str) -> Option<&'a mut Vec<Value>> {
    group.as_object_mut()?.entry(list).or_insert_with(|| json!([])).as_array_mut()
}
