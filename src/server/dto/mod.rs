//! NiFi's entities and DTOs, made from the canvas's items. `changes` goes the other way.

pub mod changes;
mod entities;
mod fields;
pub mod parameters;
pub mod properties;
pub mod revisions;
pub mod status;
pub mod units;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::MutexGuard;
use serde_json::{Value, json};

use self::properties::MASK;
use super::call::{Result, list};
use super::{Api, Call};
use crate::component::{Catalog, Problem};
use crate::engine::durable::{Activity, Bulletin, Canvas, Id, Item, Kind, Scheduled, Status, Tree};
use crate::flow::single::Verdict;

/// NiFi's figures are those of the last five minutes.
const WINDOW: Duration = Duration::from_secs(300);

/// Each kind's place under `/nifi-api`.
pub fn section(kind: Kind) -> &'static str {
    match kind {
        Kind::ProcessGroup => "process-groups",
        Kind::Processor => "processors",
        Kind::ControllerService => "controller-services",
        Kind::InputPort => "input-ports",
        Kind::OutputPort => "output-ports",
        Kind::Funnel => "funnels",
        Kind::Connection => "connections",
        Kind::Label => "labels",
        Kind::ParameterContext => "parameter-contexts",
    }
}

/// Whoever has logged in may do everything.
pub fn permissions() -> Value {
    json!({"canRead": true, "canWrite": true})
}

/// The canvas and the engine's figures at one moment. It holds the canvas.
pub struct View<'a> {
    pub call: &'a Call,
    pub tree: Tree,
    pub now: Status,
    earlier: Arc<Status>,
    bulletins: Vec<Bulletin>,
    /// Their positions, under their source and under each group around it.
    posted: OnceCell<HashMap<Id, Vec<usize>>>,
    catalog: Catalog,
    canvas: RefCell<MutexGuard<'a, Canvas>>,
}

impl<'a> View<'a> {
    pub fn new(call: &'a Call) -> Self {
        Self::after(call, call.canvas())
    }

    /// Of a canvas that the call has just changed.
    pub fn after(call: &'a Call, canvas: MutexGuard<'a, Canvas>) -> Self {
        let (now, history) = (call.engine().status(), call.engine().history());
        let earlier = window_start(&history, &now).clone();
        let (tree, catalog) = (Tree::clone(&canvas), canvas.catalog().clone());
        let (bulletins, posted) = (call.api.bulletins(), OnceCell::new());
        Self { call, tree, now, earlier, bulletins, posted, catalog, canvas: RefCell::new(canvas) }
    }

    pub fn into_canvas(self) -> MutexGuard<'a, Canvas> {
        self.canvas.into_inner()
    }

    /// The item that the call's path names.
    pub fn subject(&self, kind: Kind) -> Result<&Item> {
        Ok(self.tree.get_as(kind, self.call.id())?.as_ref())
    }

    pub fn verdict(&self, item: &Item) -> Arc<Verdict> {
        self.canvas.borrow_mut().verdict(&item.id).unwrap_or_default()
    }

    pub fn export(&self, group: &Item) -> Result<Value> {
        Ok(self.canvas.borrow_mut().export(&group.id, false, false)?)
    }

    pub fn activity(&self, item: &Item) -> Activity {
        self.canvas.borrow().activity(&item.id)
    }

    /// The `state` of a processor, port or service.
    pub fn state(&self, item: &Item) -> &'static str {
        match (item.kind, item.scheduled, self.activity(item)) {
            (Kind::ControllerService, _, Activity::Running) => "ENABLED",
            (Kind::ControllerService, Scheduled::Running, _) => "ENABLING",
            (Kind::ControllerService, ..) | (_, Scheduled::Disabled, _) => "DISABLED",
            (_, Scheduled::Running, _) => "RUNNING",
            (Kind::Processor, _, Activity::Running) => "RUN_ONCE",
            _ => "STOPPED",
        }
    }

    pub fn run_status(&self, item: &Item) -> &'static str {
        match (item.scheduled, self.activity(item)) {
            (Scheduled::Disabled, _) => "Disabled",
            (_, Activity::Running) => "Running",
            _ if !self.verdict(item).problems.is_empty() => "Invalid",
            _ => "Stopped",
        }
    }

    pub fn problems(&self, item: &Item) -> Vec<String> {
        let describe = |Problem { property, cause, .. }: &Problem| {
            let subject = property.as_deref().unwrap_or("Component");
            self.masked(format!("'{subject}' is invalid because {cause}; {}", cause.remedy()))
        };
        self.verdict(item).problems.iter().map(describe).collect()
    }

    pub fn undeclared_values(&self) -> Vec<String> {
        let parameters = self.tree.all(Kind::ParameterContext).flat_map(|it| list(&it.definition["parameters"]));
        parameters
            .filter(|it| parameters::is_undeclared(it))
            .filter_map(|it| Some(it["value"].as_str()?.into()))
            .collect()
    }

    /// A problem may quote a value, and that of an undeclared parameter counts as sensitive.
    pub fn masked(&self, message: String) -> String {
        self.undeclared_values().iter().filter(|secret| secret.len() >= 4).fold(message, |message, secret| {
            message.replace(secret, MASK).replace(&secret.escape_debug().to_string(), MASK)
        })
    }

    pub fn bulletin(&self, bulletin: &Bulletin) -> Value {
        let source = self.tree.get(&bulletin.component.id).ok();
        let head = json!({
            "id": bulletin.id,
            "sourceId": bulletin.component.id,
            "groupId": source.and_then(|source| source.group.as_ref()),
            "timestamp": units::time(bulletin.time),
            "timestampIso": units::iso(bulletin.time),
        });
        let details = json!({
            "category": "Log Message",
            "level": format!("{:?}", bulletin.level).to_uppercase().replace("WARN", "WARNING"),
            "message": bulletin.message,
            "sourceName": bulletin.component.label(),
            "sourceType": source.map(|source| source.kind),
        });
        super::call::joined(head.clone(), json!({"canRead": true, "bulletin": super::call::joined(head, details)}))
    }

    /// Those of the item, and of all that is inside it.
    fn bulletins_within(&self, item: &Item) -> impl Iterator<Item = &Bulletin> {
        let posted = self.posted.get_or_init(|| {
            let mut posted = HashMap::<Id, Vec<usize>>::new();
            for (position, bulletin) in self.bulletins.iter().enumerate() {
                let Ok(source) = self.tree.get(&bulletin.component.id) else { continue };
                for owner in self.tree.ancestors(source).chain([source]) {
                    posted.entry(owner.id.clone()).or_default().push(position);
                }
            }
            posted
        });
        posted.get(&item.id).into_iter().flatten().map(|position| &self.bulletins[*position])
    }

    /// Whether the component is the item, or inside it.
    pub fn is_within(&self, component: &str, item: &Item) -> bool {
        item.id == component || self.tree.get(component).is_ok_and(|it| self.tree.is_inside(it, &item.id))
    }
}

/// The newest status that is five minutes older than `end`, or else the first.
pub fn window_start<'a>(history: &'a [Arc<Status>], end: &Status) -> &'a Arc<Status> {
    history.iter().rfind(|status| status.time + WINDOW <= end.time).unwrap_or(&history[0])
}

impl Api {
    /// Those that no client has cleared, oldest first.
    pub(super) fn bulletins(&self) -> Vec<Bulletin> {
        let (mut bulletins, cleared) = (self.engine.bulletins(), self.cleared.lock());
        bulletins.retain(|bulletin| cleared.get(&bulletin.component.id).is_none_or(|until| bulletin.time > *until));
        bulletins
    }
}
