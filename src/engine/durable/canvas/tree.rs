//! The flow's items, and how they relate.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use parking_lot::Mutex;

use super::{Item, Kind};
use crate::engine::durable::{Error, Id, Result};
use crate::expression::Bindings;
use crate::flow::definition::model::{Group, ParameterContext};
use crate::flow::{Wiring, single};

/// In the order in which they were added, so the root group is first.
#[derive(Clone, Default)]
pub struct Tree(pub(super) IndexMap<Id, Arc<Item>>, Arc<Index>);

/// Positions in the tree, so that the work on each of many components searches none of the others.
#[derive(Default)]
struct Index {
    of_kind: HashMap<Kind, Vec<usize>>,
    /// The connections that lead from a node or to it.
    attached: HashMap<Id, Vec<usize>>,
    /// All that is in a group, at any depth.
    inside: OnceLock<HashMap<Id, Vec<usize>>>,
    /// The processors and services that name a service.
    users: OnceLock<HashMap<Id, Vec<usize>>>,
    /// By group, for those that have been asked for.
    bindings: Mutex<HashMap<Option<Id>, Arc<Bindings>>>,
}

impl Tree {
    pub(super) fn new(items: IndexMap<Id, Arc<Item>>) -> Self {
        let mut index = Index::default();
        for (position, item) in items.values().enumerate() {
            index.of_kind.entry(item.kind).or_default().push(position);
            if item.kind == Kind::Connection {
                let (source, destination) = (item.end("source"), item.end("destination"));
                for node in [source].into_iter().chain((destination != source).then_some(destination)) {
                    index.attached.entry(node.into()).or_default().push(position);
                }
            }
        }
        Self(items, Arc::new(index))
    }

    fn at<'a>(&'a self, positions: Option<&'a Vec<usize>>) -> impl Iterator<Item = &'a Arc<Item>> {
        positions.into_iter().flatten().map(|position| &self.0[*position])
    }

    /// The positions of the items, under each of those that `owners` gives for them.
    fn positions_by<'a, Owners>(&'a self, owners: impl Fn(&'a Item) -> Owners) -> HashMap<Id, Vec<usize>>
    where
        Owners: IntoIterator<Item = &'a Arc<Item>>,
    {
        let mut index = HashMap::<Id, Vec<usize>>::new();
        for (position, item) in self.items().enumerate() {
            for owner in owners(item) {
                index.entry(owner.id.clone()).or_default().push(position);
            }
        }
        index.values_mut().for_each(Vec::dedup);
        index
    }

    pub fn root(&self) -> &Arc<Item> {
        &self.0[0]
    }

    /// As in NiFi's API, `root` stands for the root group's id.
    pub fn get(&self, id: &str) -> Result<&Arc<Item>> {
        let found = if id == "root" { Some(self.root()) } else { self.0.get(id) };
        found.ok_or_else(|| Error::NotFound(format!("component {id}")))
    }

    pub fn get_as(&self, kind: Kind, id: &str) -> Result<&Arc<Item>> {
        self.get(id)
            .ok()
            .filter(|item| item.kind == kind)
            .ok_or_else(|| Error::NotFound(format!("{} {id}", kind.word())))
    }

    pub fn items(&self) -> impl Iterator<Item = &Arc<Item>> {
        self.0.values()
    }

    pub fn all(&self, kind: Kind) -> impl Iterator<Item = &Arc<Item>> {
        self.at(self.1.of_kind.get(&kind))
    }

    pub fn children<'a>(&'a self, group: &'a str) -> impl Iterator<Item = &'a Arc<Item>> {
        self.descendants(group).filter(move |item| item.group.as_deref() == Some(group))
    }

    /// All that is inside a group, at any depth.
    pub fn descendants<'a>(&'a self, group: &'a str) -> impl Iterator<Item = &'a Arc<Item>> {
        self.at(self.1.inside.get_or_init(|| self.positions_by(|item| self.ancestors(item))).get(group))
    }

    /// Whether an item is inside a group, at any depth.
    pub fn is_inside(&self, item: &Item, group: &str) -> bool {
        self.ancestors(item).any(|outer| outer.id == group)
    }

    /// The groups around an item, from the inside out.
    pub fn ancestors<'a>(&'a self, item: &Item) -> impl Iterator<Item = &'a Arc<Item>> + use<'a> {
        let parent = |item: &Item| self.0.get(item.group.as_ref()?);
        std::iter::successors(parent(item), move |group| parent(group))
    }

    /// The connections whose `side`, which is `source` or `destination`, is this node.
    pub fn connections<'a>(&'a self, side: &'a str, node: &'a str) -> impl Iterator<Item = &'a Arc<Item>> {
        self.at(self.1.attached.get(node)).filter(move |connection| connection.end(side) == node)
    }

    pub fn context(&self, name: &str) -> Option<&Arc<Item>> {
        self.all(Kind::ParameterContext).find(|context| context.name() == name)
    }

    /// A group's parameter context and those that it inherits from, in the order of their precedence.
    pub fn contexts_of<'a>(&'a self, group: &'a Item) -> Vec<&'a Arc<Item>> {
        self.contexts_from(group.text("parameterContextName"))
    }

    /// The same, from a context's name.
    pub fn contexts_from<'a>(&'a self, name: &'a str) -> Vec<&'a Arc<Item>> {
        let (mut pending, mut found) = (vec![name], Vec::<&Arc<Item>>::new());
        while let Some(name) = pending.pop() {
            if let Some(context) = self.context(name).filter(|context| found.iter().all(|it| it.id != context.id)) {
                pending.extend(context.texts("inheritedParameterContexts").collect::<Vec<_>>().into_iter().rev());
                found.push(context);
            }
        }
        found
    }

    /// The parameters and variables that a processor or a service sees.
    pub fn bindings(&self, item: &Item) -> Result<Arc<Bindings>> {
        if let Some(known) = self.1.bindings.lock().get(&item.group) {
            return Ok(known.clone());
        }
        let groups: Vec<_> = self.ancestors(item).collect();
        let mut bindings = Bindings::default();
        if let Some(group) = groups.first() {
            let contexts = self.contexts_of(group).into_iter().map(|it| Ok((it.name().to_owned(), it.parse()?)));
            let contexts = contexts.collect::<Result<HashMap<_, ParameterContext>>>()?;
            bindings.parameters = single::parameters(&contexts, Some(group.text("parameterContextName")));
        }
        for group in groups.into_iter().rev() {
            let variables = group.parse::<Group>()?.variables.into_iter();
            bindings.variables.extend(variables.map(|(name, value)| (name, value.as_str().to_owned())));
        }
        Ok(self.1.bindings.lock().entry(item.group.clone()).or_insert(Arc::new(bindings)).clone())
    }

    /// The services that a component's properties name, directly or through a parameter.
    pub fn services_of(&self, item: &Item) -> Vec<&Arc<Item>> {
        let named = item.properties().filter_map(|(_, value)| {
            if !value.starts_with("#{") {
                return self.0.get(value);
            }
            self.0.get(self.bindings(item).ok()?.substitute(value).ok()?.as_str())
        });
        named.filter(|named| named.kind == Kind::ControllerService).collect()
    }

    /// The processors and services whose own properties name a service.
    pub fn direct_users_of<'a>(&'a self, service: &str) -> impl Iterator<Item = &'a Arc<Item>> + use<'a> {
        let used = |item: &Item| if item.kind.is_configurable() { self.services_of(item) } else { Vec::new() };
        self.at(self.1.users.get_or_init(|| self.positions_by(used)).get(service))
    }

    /// The processors and services that use one of these services, directly or through others.
    pub fn users_of(&self, services: &[Id]) -> Vec<&Arc<Item>> {
        let services = services.iter().filter(|id| self.get_as(Kind::ControllerService, id).is_ok());
        let (mut pending, mut seen, mut users) = (Vec::from_iter(services.cloned()), HashSet::new(), Vec::new());
        while let Some(service) = pending.pop() {
            for user in self.direct_users_of(&service).filter(|user| seen.insert(user.id.clone())) {
                pending.extend((user.kind == Kind::ControllerService).then(|| user.id.clone()));
                users.push(user);
            }
        }
        users
    }

    pub(super) fn wiring(&self, node: &str) -> Wiring {
        let outgoing: Vec<_> = self.connections("source", node).collect();
        let selected = outgoing.iter().flat_map(|connection| connection.texts("selectedRelationships"));
        Wiring {
            has_input: self.connections("destination", node).any(|connection| connection.end("source") != node),
            has_output: !outgoing.is_empty(),
            selected: selected.map(crate::component::Relationship::named).collect(),
        }
    }
}
