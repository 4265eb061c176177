//! Gets a flow from where it is kept, and fills in the nested groups that are under version control of their own.

use std::collections::HashMap;
use std::path::PathBuf;

use serde_json::Value;

use super::git::GitFile;
use super::registry::members;
use super::{Coordinates, Error, Registry, Result, scalar};
use crate::flow::Definition;
use crate::net::Tls;

/// The most versioned groups in one flow, and how deep they may lie within each other.
const MAX_GROUPS: usize = 1000;
const MAX_DEPTH: usize = 32;
/// What a nested group keeps from the place where it is used. The rest comes from its own flow.
const LOCAL_KEYS: [&str; 7] =
    ["identifier", "instanceIdentifier", "groupIdentifier", "name", "position", "parameterContextName", COORDINATES];
const COORDINATES: &str = "versionedFlowCoordinates";
const EXTERNAL: &str = "externalControllerServices";

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Source {
    Registry { url: String, at: Coordinates },
    File(PathBuf),
    Url(String),
    Git(GitFile),
}

impl Source {
    pub fn load(&self, tls: &Tls) -> Result<Definition> {
        self.assemble(self.fetch(tls)?, tls)
    }

    /// Completes a flow that has been fetched from here.
    pub fn assemble(&self, flow: Definition, tls: &Tls) -> Result<Definition> {
        let mut assembly = Assembly { tls, fetched: HashMap::new(), ancestry: vec![self.clone()], groups: 0 };
        let mut snapshot = flow.into_snapshot();
        let mut top = snapshot["flowContents"].take();
        assembly.complete(&mut top, &HashMap::new(), &mut snapshot)?;
        snapshot["flowContents"] = top;
        Definition::from_json(snapshot).map_err(Error::failed)
    }

    fn fetch(&self, tls: &Tls) -> Result<Definition> {
        match self {
            Self::Registry { url, at } => return Registry::new(url, tls)?.fetch(at),
            Self::File(path) => Definition::read(path),
            Self::Url(url) => Definition::fetch(url, tls),
            Self::Git(file) => Definition::from_bytes(&file.read()?),
        }
        .map_err(Error::failed)
    }

    /// Where a group of this flow may be kept, the likeliest place first.
    ///
    /// That is the Registry in use: the address in the coordinates is the one that the committing NiFi knew it by.
    fn places_of(&self, coordinates: &Value) -> Vec<Self> {
        let field = |key: &str| scalar(&coordinates[key]).unwrap_or_default();
        let (bucket, flow, version) = (field("bucketId"), field("flowId"), field("version"));
        let Some(number) = Coordinates::version(&version) else {
            return match self {
                Self::Git(file) => vec![Self::Git(file.sibling(&bucket, &flow, version))],
                _ => Vec::new(),
            };
        };
        let own = if let Self::Registry { url, .. } = self { Some(url.clone()) } else { None };
        let named = ["storageLocation", "registryUrl"].map(field).into_iter().find(|url| url.starts_with("http"));
        let at = Coordinates { bucket, flow, version: number };
        own.into_iter().chain(named).map(|url| Self::Registry { url, at: at.clone() }).collect()
    }
}

struct Assembly<'a> {
    tls: &'a Tls,
    fetched: HashMap<Source, Value>,
    /// The flows that the present group lies in, the outermost first.
    ancestry: Vec<Source>,
    groups: usize,
}

impl Assembly<'_> {
    /// `outer_services` has the identifiers, by name, of the services that the groups above offer.
    fn complete(
        &mut self,
        group: &mut Value,
        outer_services: &HashMap<String, Value>,
        whole: &mut Value,
    ) -> Result<()> {
        let mut services = outer_services.clone();
        for service in members(group, "controllerServices") {
            services.extend(scalar(&service["name"]).map(|name| (name, service["identifier"].clone())));
        }
        for child in members(group, "processGroups") {
            if !is_only_coordinates(child) {
                self.complete(child, &services, whole)?;
                continue;
            }
            let (source, snapshot) = self.fetch(child)?;
            graft(child, snapshot, &services, whole);
            self.ancestry.push(source);
            self.complete(child, &services, whole)?;
            self.ancestry.pop();
        }
        Ok(())
    }

    fn fetch(&mut self, group: &Value) -> Result<(Source, Value)> {
        let within =
            |cause: &dyn std::fmt::Display| Error::Failed(format!("the nested group {}: {cause}", group["name"]));
        self.groups += 1;
        if self.groups > MAX_GROUPS || self.ancestry.len() > MAX_DEPTH {
            return Err(within(&format!("a flow may have {MAX_GROUPS} versioned groups, {MAX_DEPTH} levels deep")));
        }
        let mut missing = None;
        for source in self.ancestry.last().expect("it starts with the top flow").places_of(&group[COORDINATES]) {
            if self.ancestry.contains(&source) {
                return Err(within(&"it contains itself"));
            }
            if !self.fetched.contains_key(&source) {
                match source.fetch(self.tls) {
                    Ok(definition) => _ = self.fetched.insert(source.clone(), definition.into_snapshot()),
                    Err(error @ Error::NotFound(_)) => _ = missing.get_or_insert(error),
                    Err(error) => return Err(within(&missing.unwrap_or(error))),
                }
            }
            if let Some(snapshot) = self.fetched.get(&source) {
                return Ok((source, snapshot.clone()));
            }
        }
        Err(within(&missing.unwrap_or_else(|| Error::failed("its coordinates name no Registry"))))
    }
}

fn is_only_coordinates(group: &Value) -> bool {
    let is_empty = |key: &&str| group[key].as_array().is_none_or(Vec::is_empty);
    group[COORDINATES].is_object()
        && ["processors", "controllerServices", "connections", "processGroups"].iter().all(is_empty)
}

/// Puts a flow in a group's place. As in NiFi, a service from outside it is found by name, and so is a context.
fn graft(group: &mut Value, mut snapshot: Value, services: &HashMap<String, Value>, whole: &mut Value) {
    let mut content = snapshot["flowContents"].take();
    for key in LOCAL_KEYS.into_iter().filter(|key| !group[key].is_null()) {
        content[key] = group[key].clone();
    }
    for (id, external) in entries(&snapshot[EXTERNAL]) {
        match external["name"].as_str().and_then(|name| services.get(name)) {
            Some(found) if !services.values().any(|known| known == id) => redirect(&mut content, id, found),
            _ => whole[EXTERNAL][id] = external.clone(),
        }
    }
    for (name, context) in entries(&snapshot["parameterContexts"]) {
        merge_context(&mut whole["parameterContexts"][name], context);
    }
    *group = content;
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// The outer flow's values stay, and it gains the parameters that it lacks.
fn merge_context(known: &mut Value, context: &Value) {
    if !known.is_object() {
        *known = context.clone();
    }
    let mut parameters: Vec<_> = members(known, "parameters").map(Value::take).collect();
    for parameter in context["parameters"].as_array().into_iter().flatten() {
        if !parameters.iter().any(|known| known["name"] == parameter["name"]) {
            parameters.push(parameter.clone());
        }
    }
    if known.is_object() {
        known["parameters"] = parameters.into();
    }
}

fn redirect(group: &mut Value, from: &str, to: &Value) {
    for key in ["processors", "controllerServices"] {
        let properties = members(group, key).filter_map(|component| component.get_mut("properties")?.as_object_mut());
        for value in properties.flat_map(serde_json::Map::values_mut).filter(|value| *value == from) {
            *value = to.clone();
        }
    }
    members(group, "processGroups").for_each(|child| redirect(child, from, to));
}
