//! Puts a flow definition on the canvas, as a new group or in the place of one. It is all or nothing.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::supply::supply;
use super::{Canvas, Carried, Edit, Item, Kind, Scheduled};
use crate::component::Catalog;
use crate::engine::durable::{Error, Id, Result};
use crate::flow::definition::model::{Component, End};
use crate::flow::{Definition, Parameters, single};

/// What becomes of a definition's parameter context when the canvas has one of its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Contexts {
    /// As in NiFi: the canvas's keeps its values, and gains the parameters that it lacks.
    Keep,
    /// If they disagree on a value, the definition's gets a name of its own.
    Separate,
    /// The definition's values win.
    Overwrite,
}

pub struct Upload<'a> {
    pub definition: &'a Definition,
    /// Fields of the new group, such as `name` and `position`, that win over the definition's.
    pub fields: Value,
    pub contexts: Contexts,
    /// Values that take the place of the definition's own.
    pub parameters: &'a Parameters,
}

impl Canvas {
    /// Adds a definition as a new, stopped group, with the state that it carries.
    pub fn upload(&mut self, parent: &str, upload: Upload) -> Result<Id> {
        let parent = self.get_as(Kind::ProcessGroup, parent)?.clone();
        let edit = Import::plan(self, &parent, None, upload)?;
        let group = edit.put.iter().find(|item| item.group.as_ref() == Some(&parent.id)).map(|group| group.id.clone());
        self.import(edit)?;
        Ok(group.expect("the definition's top group is in the edit"))
    }

    /// Makes a group match a definition. A component whose versioned identifier stays keeps its queue, its state and
    /// whether it runs. A connection that would go must be empty.
    pub fn replace(&mut self, group: &str, upload: Upload) -> Result<()> {
        let group = self.get_as(Kind::ProcessGroup, group)?.clone();
        let parent = self.ancestors(&group).next().unwrap_or(&group).clone();
        let mut edit = Import::plan(self, &parent, Some(&group), upload)?;
        if !edit.states.is_empty() || !edit.carried.is_empty() {
            return Err(Error::Invalid(
                "a definition with component state cannot replace a group; upload it as a new one".into(),
            ));
        }
        let kept: HashSet<_> = edit.put.iter().map(|item| &item.id).collect();
        edit.remove =
            self.descendants(&group.id).map(|item| &item.id).filter(|id| !kept.contains(id)).cloned().collect();
        self.import(edit)
    }

    fn import(&mut self, mut edit: Edit) -> Result<()> {
        let carried = std::mem::take(&mut edit.carried);
        let ids: Vec<_> = edit.put.iter().map(|item| item.id.clone()).collect();
        self.apply_pausing(edit)?;
        self.instantiate(&ids);
        self.carry(carried)
    }
}

struct Import<'a> {
    canvas: &'a Canvas,
    edit: Edit,
    /// The canvas's name for each of the definition's contexts.
    contexts: HashMap<String, String>,
    /// The instance of each service in sight, by the identifiers that the definition has for it. Later ones are nearer.
    services: Vec<(String, Id)>,
    /// Every service that has been in sight, since a parameter can name one too.
    all_services: HashMap<String, Id>,
}

/// A node that a connection can end at: its group's and its own identifier in the definition, and its instance.
type Ending = (String, String, Kind, Id);

impl<'a> Import<'a> {
    fn plan(canvas: &'a Canvas, parent: &Item, existing: Option<&Item>, upload: Upload) -> Result<Edit> {
        let (mut root, mut contexts) = upload.definition.parts();
        supply(&single::supplied(upload.definition.flow(), upload.parameters), &mut root, &mut contexts);
        let (edit, services, all_services) = Default::default();
        let mut import = Self { canvas, edit, contexts: HashMap::new(), services, all_services };
        import.name_contexts(&contexts, upload.contexts);

        // As in NiFi, a service that the export left out is looked for by its name in the groups around.
        let around: Vec<_> = [parent].into_iter().chain(canvas.ancestors(parent).map(|group| &**group)).collect();
        for (identifier, name) in &upload.definition.flow().external_services {
            let mut services = around.iter().flat_map(|group| canvas.children(&group.id));
            let found = services.find(|item| item.kind == Kind::ControllerService && item.name() == name);
            import.services.extend(found.map(|service| (identifier.clone(), service.id.clone())));
        }

        for field in [Item::NOTES, Item::EXTENSIONS] {
            root[field] = existing.map(|existing| existing.definition[field].clone()).unwrap_or_default();
        }
        super::item::merge(&mut root, upload.fields);
        if let Some(existing) = existing {
            ["name", "position"].into_iter().for_each(|field| root[field] = existing.definition[field].clone());
        }
        let group = existing.map_or(Some(&parent.id), |existing| existing.group.as_ref());
        import.group(root, group, existing)?;
        contexts.into_iter().for_each(|context| import.context(context, upload.contexts));
        Ok(import.edit)
    }

    /// Adds a group and all in it, and gives its ports.
    fn group(&mut self, mut definition: Value, parent: Option<&Id>, existing: Option<&Item>) -> Result<Vec<Ending>> {
        refuse_unsupported(&definition)?;
        let mut take = |list: &str| match definition.as_object_mut().and_then(|fields| fields.shift_remove(list)) {
            Some(Value::Array(members)) => members,
            _ => Vec::new(),
        };
        let lists = Kind::LISTS.map(|(kind, list)| (kind, take(list)));
        let context = definition["parameterContextName"].as_str().and_then(|name| self.contexts.get(name));
        definition["parameterContextName"] = json!(context);
        let group = make(Kind::ProcessGroup, parent, definition, existing);
        let (id, identifier) = (group.id.clone(), group.text("identifier").to_owned());
        self.edit.put.push(group);

        let (canvas, outer_services, first) = (self.canvas, self.services.len(), self.edit.put.len());
        let mut unmatched: Vec<_> = canvas.children(&id).collect();
        let (mut own, mut inner) = (HashMap::<String, Vec<Ending>>::new(), Vec::new());
        for (kind, mut member) in
            lists.into_iter().flat_map(|(kind, members)| members.into_iter().map(move |it| (kind, it)))
        {
            let matched =
                unmatched.iter().position(|it| it.kind == kind && it.definition["identifier"] == member["identifier"]);
            let existing = matched.map(|index| &**unmatched.swap_remove(index));
            if kind == Kind::ProcessGroup {
                inner.extend(self.group(member, Some(&id), existing)?);
                continue;
            }
            if kind == Kind::Connection {
                for (side, own_port, inner_port) in
                    [("source", Kind::InputPort, Kind::OutputPort), ("destination", Kind::OutputPort, Kind::InputPort)]
                {
                    let namesakes = own.get(&End::from(member[side].clone()).id).into_iter().flatten();
                    let near = namesakes.filter(|(_, _, kind, _)| !kind.is_port() || *kind == own_port);
                    let endings = near.chain(inner.iter().filter(|(_, _, kind, _)| *kind == inner_port));
                    member[side] = json!({"id": find_end(&member, side, endings.collect())?});
                }
            }
            let names = ["instanceIdentifier", "identifier"].map(|field| member[field].as_str().map(str::to_owned));
            let mut item = make(kind, Some(&id), member, existing);
            if kind.is_node() {
                let name = item.text("identifier").to_owned();
                own.entry(name.clone()).or_default().push((identifier.clone(), name, kind, item.id.clone()));
            }
            if kind == Kind::ControllerService {
                self.services.extend(names.into_iter().flatten().map(|name| (name, item.id.clone())));
            }
            if kind.is_configurable() {
                self.take_state(&mut item)?;
                existing.inspect(|existing| keep_secrets(existing, &mut item));
            }
            self.edit.put.push(item);
        }

        for item in self.edit.put[first..]
            .iter_mut()
            .filter(|item| item.kind.is_configurable() && item.group.as_ref() == Some(&id))
        {
            let references = item.properties().filter_map(|(key, value)| {
                let (_, service) = self.services.iter().rev().find(|(name, _)| value == name)?;
                names_service(canvas.catalog(), item, key).then(|| (key.to_owned(), json!(service)))
            });
            item.merge(json!({"properties": references.collect::<Value>()}));
        }
        self.all_services.extend(self.services.drain(outer_services..));
        Ok(own.into_values().flatten().filter(|(_, _, kind, _)| kind.is_port()).collect())
    }

    fn take_state(&mut self, item: &mut Item) -> Result<()> {
        let given = item.parse::<Component>()?.component_state.unwrap_or_default();
        let too_many = |nodes, here: &str| {
            Error::Conflict(format!("{} has local state from {nodes} nodes, and {here}", item.component()))
        };
        let state = match &self.canvas.elsewhere {
            None => given.for_one_node().map_err(|nodes| too_many(nodes, "this engine has one"))?,
            Some(elsewhere) => {
                let here = format!("this cluster has {} connected", elsewhere.nodes);
                let (cluster, local) = given.for_nodes(elsewhere.nodes).map_err(|nodes| too_many(nodes, &here))?;
                let own = local.get(elsewhere.ordinal).cloned().unwrap_or_default();
                if local.iter().chain([&cluster]).any(|state| !state.is_empty()) {
                    self.edit.carried.push(Carried { component: item.id.clone(), cluster, local });
                }
                own
            }
        };
        item.merge(json!({"componentState": null}));
        self.edit.states.extend((!state.is_empty()).then(|| (item.id.clone(), state)));
        Ok(())
    }

    fn name_contexts(&mut self, contexts: &[Value], strategy: Contexts) {
        let disagrees = |context: &Value| {
            let theirs = self.canvas.context(text(&context["name"]));
            parameters(context).any(|own| {
                let mut same =
                    theirs.into_iter().flat_map(|it| parameters(&it.definition)).filter(|it| it["name"] == own["name"]);
                same.any(|theirs| !own["value"].is_null() && theirs["value"] != own["value"])
            })
        };
        // One that inherits from a separate one must be separate too, so it is all of them or none.
        let separate = strategy == Contexts::Separate && contexts.iter().any(disagrees);
        for name in contexts.iter().map(|context| text(&context["name"])) {
            let mut names = [name.to_owned()].into_iter().chain((1..).map(|number| format!("{name} ({number})")));
            let free = names.find(|name| !separate || self.canvas.context(name).is_none());
            self.contexts.insert(name.to_owned(), free.unwrap_or_default());
        }
    }

    fn context(&mut self, mut definition: Value, strategy: Contexts) {
        let inherited = definition["inheritedParameterContexts"].as_array().into_iter().flatten();
        let inherited: Vec<_> = inherited.filter_map(|name| self.contexts.get(name.as_str()?)).collect();
        let (name, mut own) =
            (&self.contexts[text(&definition["name"])], parameters(&definition).cloned().collect::<Vec<_>>());
        for parameter in &mut own {
            let value = text(&parameter["value"]);
            if let Some(service) = self.all_services.get(value).filter(|_| uuid::Uuid::try_parse(value).is_ok()) {
                parameter["value"] = service.as_str().into();
            }
        }
        let mut item = match self.canvas.context(name) {
            Some(existing) => Item::clone(existing),
            None => {
                (definition["name"], definition["parameters"]) = (json!(name), json!([]));
                definition["inheritedParameterContexts"] = json!(inherited);
                make(Kind::ParameterContext, None, definition, None)
            }
        };
        let mut merged: Vec<_> = parameters(&item.definition).cloned().collect();
        for parameter in own {
            match merged.iter_mut().find(|it| it["name"] == parameter["name"]) {
                None => merged.push(parameter),
                Some(_) if parameter["value"].is_null() => {}
                Some(known) if strategy == Contexts::Overwrite || known["value"].is_null() => *known = parameter,
                Some(_) => {}
            }
        }
        item.definition["parameters"] = merged.into();
        self.edit.put.push(item);
    }
}

fn make(kind: Kind, group: Option<&Id>, definition: Value, existing: Option<&Item>) -> Item {
    let mut item = Item::new(kind, group, definition);
    let disabled = kind != Kind::ControllerService && item.text("scheduledState") == "DISABLED";
    item.merge(
        json!({"instanceIdentifier": null, "groupIdentifier": null, "componentType": null, "scheduledState": null}),
    );
    if let Some(existing) = existing {
        item = Item { definition: item.definition, ..existing.clone() };
    }
    item.scheduled = match item.scheduled {
        _ if disabled => Scheduled::Disabled,
        Scheduled::Running => Scheduled::Running,
        _ => Scheduled::Stopped,
    };
    item
}

fn refuse_unsupported(group: &Value) -> Result<()> {
    let is_hollow = !group["versionedFlowCoordinates"].is_null()
        && Kind::LISTS.iter().all(|(_, list)| group[list].as_array().is_none_or(Vec::is_empty));
    if !is_hollow {
        return Ok(());
    }
    let problem =
        "its content was left in a flow registry; download the flow from NiFi's canvas, which includes nested groups";
    Err(Error::Invalid(format!("process group {:?}: {problem}", text(&group["name"]))))
}

/// Copies of a group have ports with the same identifiers, so an end's `groupId` is tried first.
fn find_end(connection: &Value, side: &str, endings: Vec<&Ending>) -> Result<Id> {
    let End { id, group_id } = connection[side].clone().into();
    let named: Vec<_> = endings.into_iter().filter(|(_, identifier, ..)| *identifier == id).collect();
    let placed: Vec<_> = named.iter().copied().filter(|(group, ..)| Some(group) == group_id.as_ref()).collect();
    match (&placed[..], &named[..]) {
        ([(.., instance)], _) | ([], [(.., instance)]) => Ok(instance.clone()),
        _ => {
            let connection = text(&connection["identifier"]);
            Err(Error::Invalid(format!("connection {connection}: its {side} {id:?} is not one component of its group")))
        }
    }
}

/// A hand-written flow may call a service `csv`, and have that for a value that means something else.
fn names_service(catalog: &Catalog, item: &Item, key: &str) -> bool {
    let spec = catalog.native_spec(item.text("type"));
    spec.is_none_or(|spec| spec.property(key).or(spec.dynamic_property()).is_some_and(|it| it.service.is_some()))
}

/// A definition has no sensitive values, so a replacement leaves those that are set.
fn keep_secrets(existing: &Item, item: &mut Item) {
    for (key, value) in existing.properties() {
        if item.definition["properties"][key].is_null()
            && item.definition["propertyDescriptors"][key]["sensitive"] == true
        {
            item.definition["properties"][key] = value.into();
        }
    }
}

fn parameters(context: &Value) -> impl Iterator<Item = &Value> {
    context["parameters"].as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
