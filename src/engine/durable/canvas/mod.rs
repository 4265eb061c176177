//! The flow of a durable engine, as it is edited, started and stopped while the rest of it runs.
//!
//! Every change is an [`Edit`], which is checked as a whole and then takes effect, and is stored, in one step.

mod export;
mod import;
mod instance;
mod item;
mod layout;
mod schedule;
mod sharing;
mod stateless;
mod supply;
mod tree;
mod trial;

use std::collections::{HashMap, HashSet};
use std::ops::Deref;
use std::sync::Arc;

use serde_json::{Value, json};

pub use self::import::{Contexts, Upload};
use self::instance::Instance;
pub use self::item::{Item, Kind, Scheduled};
pub use self::sharing::{Carried, Chore, Elsewhere};
pub use self::supply::UNDECLARED;
pub use self::tree::Tree;
use super::bulletins::Bulletins;
use super::entry::{Key, QueueId};
use super::shared::Shared;
use super::store::damaged;
use super::{Activity, Error, Id, Options, Result};
use crate::component::{Catalog, StateMap, StateScope};
use crate::flow::definition::model;

pub struct Canvas {
    tree: Tree,
    /// Of each processor and service, from when it is first needed until it is removed.
    instances: HashMap<Id, Instance>,
    /// The enabled services, each after those that it uses.
    enabled: Vec<Id>,
    next_queue: QueueId,
    shared: Arc<Shared>,
    bulletins: Arc<Bulletins>,
    options: Options,
    closed: bool,
    held: bool,
    /// There during an edit in a cluster.
    elsewhere: Option<Elsewhere>,
}

#[derive(Clone, Default)]
struct Edit {
    put: Vec<Item>,
    remove: Vec<Id>,
    states: Vec<(Id, StateMap)>,
    carried: Vec<Carried>,
    /// Whether another node has made it, and given the items their revisions.
    adopted: bool,
}

impl Edit {
    fn of(items: impl IntoIterator<Item = Item>) -> Self {
        Self { put: items.into_iter().collect(), ..Self::default() }
    }
}

impl Deref for Canvas {
    type Target = Tree;

    fn deref(&self) -> &Tree {
        &self.tree
    }
}

impl Canvas {
    pub(super) fn recover(
        shared: Arc<Shared>,
        bulletins: Arc<Bulletins>,
        options: Options,
        stored: &[String],
    ) -> Result<Self> {
        let items =
            stored.iter().map(|json| serde_json::from_str(json).map(|item: Item| (item.id.clone(), Arc::new(item))));
        let tree = Tree::new(items.collect::<Result<_, _>>().map_err(|_| damaged("the flow"))?);
        let layout = layout::layout(&tree)?;
        shared.change(|board| board.rewire(layout))?;
        let next_queue = tree.items().filter_map(|item| item.queue).max().unwrap_or(0) + 1;
        let (instances, enabled) = Default::default();
        Ok(Self {
            tree,
            instances,
            enabled,
            next_queue,
            shared,
            bulletins,
            options,
            closed: false,
            held: false,
            elsewhere: None,
        })
    }

    /// Gives a new data directory its root group.
    pub(super) fn found(&mut self) -> Result<()> {
        let root = self.tree.0.is_empty().then(|| Item::new(Kind::ProcessGroup, None, json!({"name": "Headrace"})));
        self.apply(Edit::of(root))
    }

    pub fn catalog(&self) -> &Catalog {
        &self.options.catalog
    }

    /// Takes types from another catalog, for the components that have none yet.
    pub fn set_catalog(&mut self, catalog: Catalog) {
        self.options.catalog = catalog;
    }

    /// Adds an item, with NiFi's defaults for the fields that `definition` lacks. Only a parameter context has no group.
    pub fn create(&mut self, kind: Kind, group: Option<&str>, definition: Value) -> Result<Id> {
        let group = group.map(|group| self.get_as(Kind::ProcessGroup, group)).transpose()?;
        if group.is_none() != (kind == Kind::ParameterContext) {
            return Err(Error::Invalid("a parameter context is in no group, and all else is in one".into()));
        }
        let mut item = Item::new(kind, group.map(|group| &group.id), json!({}));
        if let Some(group) = group.filter(|_| kind == Kind::Connection) {
            item.merge(json!({
                "flowFileExpiration": group.definition["defaultFlowFileExpiration"],
                "backPressureObjectThreshold": group.definition["defaultBackPressureObjectThreshold"],
                "backPressureDataSizeThreshold": group.definition["defaultBackPressureDataSizeThreshold"],
            }));
        }
        item.merge(definition);
        let id = item.id.clone();
        self.apply(Edit::of([item]))?;
        self.instantiate(std::slice::from_ref(&id));
        Ok(id)
    }

    /// Changes an item's definition by a JSON merge patch. What a parameter context's change touches is restarted.
    pub fn update(&mut self, id: &str, patch: Value) -> Result<()> {
        let before = self.get(id)?.clone();
        let mut item = Item::clone(&before);
        item.merge(patch);
        let mut edit = Edit::default();
        if item.kind == Kind::ParameterContext && item.name() != before.name() {
            edit.put.extend(self.items().filter_map(|other| renamed_context(other, before.name(), item.name())));
        }
        edit.put.push(item);
        if before.kind == Kind::ParameterContext { self.apply_pausing(edit) } else { self.apply(edit) }
    }

    /// Removes an item, with what is inside it and the connections that lead on from it.
    pub fn remove(&mut self, id: &str) -> Result<()> {
        let item = self.get(id)?;
        if item.id == self.root().id {
            return Err(Error::Invalid("the root group cannot be removed".into()));
        }
        let gone = self.descendants(id).chain(self.connections("source", id)).chain([item]);
        self.apply(Edit { remove: gone.map(|item| item.id.clone()).collect(), ..Edit::default() })
    }

    pub fn state(&self, id: &str) -> Arc<StateMap> {
        self.shared.board.lock().states.get(id).cloned().unwrap_or_default()
    }

    /// Replaces the state of a processor that is stopped, or of a service that is disabled.
    pub fn set_state(&mut self, id: &str, state: StateMap) -> Result<()> {
        let item = self.get(id)?.clone();
        self.expect_idle(&item, "have its state changed")?;
        if state.is_empty() {
            self.leave_chore(Chore::ClearState(item.id.clone()));
        }
        self.instance(&item)?.context.state().set(StateScope::Local, state);
        self.shared.sync()
    }

    fn expect_idle(&self, item: &Item, to: &str) -> Result<()> {
        let remedy = match self.activity(&item.id) {
            _ if !item.kind.is_configurable() && !item.kind.is_port() => return Ok(()),
            Activity::Stopped if self.is_busy_elsewhere(&item.id) => "has not stopped on another node",
            Activity::Stopped => return Ok(()),
            Activity::Stopping => "is still stopping",
            Activity::Running if item.kind == Kind::ControllerService => "is enabled",
            Activity::Running => "is running",
        };
        Err(Error::Conflict(format!("{} cannot {to} while it {remedy}", item.component())))
    }

    fn apply(&mut self, Edit { put, remove, states, adopted, .. }: Edit) -> Result<()> {
        if self.closed {
            return Err(Error::Closed);
        }
        let (mut items, mut stored, mut changed) = (self.tree.0.clone(), Vec::new(), Vec::new());
        for mut item in put {
            let before = self.tree.0.get(&item.id).cloned();
            if before.as_deref() == Some(&item) {
                continue;
            }
            self.check(before.as_deref(), &item)?;
            self.check_stateless(before.as_deref(), &item)?;
            if !adopted {
                item.revision = before.as_ref().map_or(0, |before| before.revision) + 1;
            }
            if item.kind == Kind::Connection && item.queue.is_none() {
                item.queue = Some(self.new_queue()?);
            }
            stored.push((item.id.clone(), Some(serde_json::to_string(&item).expect("it is JSON already"))));
            let item = Arc::new(item);
            if before.as_ref().is_none_or(|before| !before.works_like(&item)) {
                changed.extend(before.into_iter().chain([item.clone()]));
            }
            items.insert(item.id.clone(), item);
        }
        for item in remove.iter().filter_map(|id| self.tree.0.get(id)) {
            self.expect_enclosure_idle(item)?;
            self.expect_empty_elsewhere(item)?;
            self.expect_idle(item, "be removed")
                .or_else(|error| if item.kind.is_port() { Ok(()) } else { Err(error) })?;
            stored.push((item.id.clone(), None));
            changed.push(item.clone());
        }
        let removed: HashSet<_> = remove.iter().collect();
        items.retain(|id, _| !removed.contains(id));

        let tree = Tree::new(items);
        let layout = layout::layout(&tree)?;
        self.shared.change(|board| {
            board.rewire(layout)?;
            board.journal.components.append(&mut stored);
            for (id, state) in board.states.extract_if(|id, _| !tree.0.contains_key(id)) {
                if let Some(elsewhere) = &mut self.elsewhere {
                    elsewhere.discarded.push((id, Arc::unwrap_or_clone(state)));
                }
            }
            states.into_iter().for_each(|(id, state)| board.set_state(&id, Arc::new(state)));
            Ok::<_, Error>(())
        })?;
        self.tree = tree;
        self.refresh(&changed);
        self.shared.sync()
    }

    fn check(&self, before: Option<&Item>, item: &Item) -> Result<()> {
        match item.kind {
            Kind::Processor | Kind::ControllerService => drop(item.parse::<model::Component>()?),
            Kind::ProcessGroup => drop(item.parse::<model::Group>()?),
            Kind::ParameterContext => drop(item.parse::<model::ParameterContext>()?),
            Kind::Connection if self.options.clustered => {
                drop((item.parse::<model::Connection>()?, layout::balance(item)?));
            }
            Kind::Connection => drop(item.parse::<model::Connection>()?),
            Kind::InputPort | Kind::OutputPort | Kind::Funnel | Kind::Label => drop(item.parse::<model::Port>()?),
        }
        match before.filter(|before| !before.works_like(item)) {
            Some(before) if item.kind.is_configurable() => self.expect_idle(before, "be changed"),
            Some(before) if item.kind == Kind::ProcessGroup && binds_differently(before, item) => {
                let mut bound = self.children(&item.id).filter(|child| child.kind.is_configurable());
                bound.try_for_each(|child| self.expect_idle(child, "be given other parameters"))
            }
            _ => Ok(()),
        }
    }

    fn new_queue(&mut self) -> Result<QueueId> {
        if self.next_queue > Key::MOST_QUEUES {
            return Err(Error::Conflict(format!("the limit of {} connections has been reached", Key::MOST_QUEUES)));
        }
        self.next_queue += 1;
        Ok(self.next_queue - 1)
    }
}

fn binds_differently(before: &Item, after: &Item) -> bool {
    ["parameterContextName", "variables"].into_iter().any(|field| before.definition[field] != after.definition[field])
}

/// The item with its references to a parameter context changed, if it has any.
fn renamed_context(item: &Item, from: &str, to: &str) -> Option<Item> {
    let mut renamed = item.clone();
    if item.text("parameterContextName") == from {
        renamed.definition["parameterContextName"] = to.into();
    }
    if item.kind == Kind::ParameterContext {
        let names = item.texts("inheritedParameterContexts").map(|name| if name == from { to } else { name });
        renamed.definition["inheritedParameterContexts"] = names.collect();
    }
    (renamed != *item).then_some(renamed)
}
