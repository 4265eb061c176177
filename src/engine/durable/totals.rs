//! A group's running totals, in the form that the canvas, `headrace top` and a notebook poll. Two of them give rates.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::{Activity, Bulletin, Canvas, Engine, Id, Item, Kind, Result, Scheduled, Status, Tree};

/// A queue that is less full than this holds nothing up.
const BACKLOG: f64 = 0.1;
/// What a queue's fill is measured by when it has no lower limit, in the search for the bottleneck.
const USUAL_LIMIT: f64 = 10_000.0;
const LONGEST_MESSAGE: usize = 300;

#[derive(Serialize, Deserialize)]
pub struct Totals {
    /// Milliseconds since 1970.
    pub time: i64,
    /// It changes with every edit of the flow.
    pub version: String,
    pub bottleneck: Option<Id>,
    pub components: Vec<ComponentTotals>,
    pub connections: Vec<ConnectionTotals>,
}

/// Of a processor, a port, a funnel or a group.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ComponentTotals {
    pub id: Id,
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: String,
    /// Empty for a group.
    pub run_status: String,
    pub files_in: u64,
    pub bytes_in: u64,
    pub files_out: u64,
    pub bytes_out: u64,
    pub busy_millis: u64,
    /// In a group's connections, or in those that lead to anything else.
    pub queued: u64,
    /// Of the fullest of those, where 1 is back pressure.
    pub fill: f64,
    /// The id and the gist of the newest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bulletin: Option<(u64, String)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ConnectionTotals {
    pub id: Id,
    pub files_in: u64,
    pub queued: u64,
    pub queued_bytes: u64,
    pub fill: f64,
}

impl Engine {
    /// Of what is in a group. An inner group is one sum, unless `recursive` asks for its members instead.
    pub fn totals(&self, group: &str, recursive: bool) -> Result<Totals> {
        Totals::of(&mut self.canvas(), &self.status(), &self.bulletins(), group, recursive)
    }
}

impl Totals {
    pub fn of(
        canvas: &mut Canvas,
        status: &Status,
        bulletins: &[Bulletin],
        group: &str,
        recursive: bool,
    ) -> Result<Self> {
        let tree = Tree::clone(canvas);
        let group = &tree.get_as(Kind::ProcessGroup, group)?.id;
        let mut rows = Rows { tree: &tree, group, recursive, index: HashMap::new(), components: Vec::new() };
        let (mut connections, mut backlogs, mut blocked) = (Vec::new(), Vec::new(), HashSet::new());
        for item in tree.descendants(group) {
            if let Some(queue) = status.queues.get(&item.id) {
                let (size, limit) = (queue.diagnostics.size(), queue.limit);
                let share = |used: u64, limit: u64| (used as f64 / limit.max(1) as f64 * 1e3).floor() / 1e3;
                let fill = share(size.files, limit.files).max(share(size.bytes, limit.bytes));
                let (source, destination) = (item.end("source"), tree.get(item.end("destination"))?);
                backlogs.push((destination, fill.max(size.files as f64 / USUAL_LIMIT).min(1.0)));
                blocked.extend((fill >= 1.0 && destination.id != source).then_some(source));
                let is_shown = rows.shown(item).id == item.id;
                if is_shown {
                    let (id, files_in) = (item.id.clone(), queue.entered.files);
                    connections.push(ConnectionTotals {
                        id,
                        files_in,
                        queued: size.files,
                        queued_bytes: size.bytes,
                        fill,
                    });
                }
                if !is_shown || rows.shown(destination).id == destination.id {
                    let row = rows.of(destination);
                    (row.queued, row.fill) = (row.queued + size.files, row.fill.max(fill));
                }
            } else if let Some(node) = status.nodes.get(&item.id) {
                let row = rows.of(item);
                let (is_own, is_door) = (row.id == item.id, item.group.as_ref() == Some(&row.id));
                row.busy_millis += node.tally.busy.as_millis() as u64;
                if is_own || (is_door && item.kind == Kind::InputPort) {
                    row.files_in += node.tally.input.files;
                    row.bytes_in += node.tally.input.bytes;
                }
                if is_own || (is_door && item.kind == Kind::OutputPort) {
                    row.files_out += node.tally.output.files;
                    row.bytes_out += node.tally.output.bytes;
                }
                if is_own {
                    run_status(canvas, item, node.activity).clone_into(&mut row.run_status);
                }
            }
        }
        for bulletin in bulletins {
            let source = tree.get(&bulletin.component.id).ok();
            if let Some(&index) = source.and_then(|source| rows.index.get(&rows.shown(source).id)) {
                let gist = gist(&bulletin.message).chars().take(LONGEST_MESSAGE).collect();
                rows.components[index].bulletin = Some((bulletin.id, gist));
            }
        }
        // Back pressure spreads upstream, so its cause is where it ends. What is parked counts only if nothing else does.
        let works = |item: &Item| item.kind == Kind::Processor && item.scheduled == Scheduled::Running;
        backlogs.retain(|(node, fill)| *fill >= BACKLOG && !blocked.contains(node.id.as_str()));
        let worst = backlogs.into_iter().max_by(|a, b| works(a.0).cmp(&works(b.0)).then(a.1.total_cmp(&b.1)));
        let mut version = DefaultHasher::new();
        tree.items().for_each(|item| (&item.id, item.revision).hash(&mut version));
        Ok(Self {
            time: status.time.timestamp().as_millisecond(),
            version: format!("{:x}", version.finish()),
            bottleneck: worst.map(|(node, _)| rows.shown(node).id.clone()),
            components: rows.components,
            connections,
        })
    }
}

/// The first line or, of a Python traceback, the exception and where it was raised.
fn gist(message: &str) -> String {
    let raised = message.rsplit_once("\n  File \"").and_then(|(_, frame)| {
        let (path, rest) = frame.split_once("\", ")?;
        let exception = rest.lines().skip(1).find(|line| !line.starts_with(' '))?;
        Some(format!("{exception} ({}, {})", path.rsplit(['/', '\\']).next()?, rest.lines().next()?))
    });
    raised.unwrap_or_else(|| message.lines().next().unwrap_or_default().to_owned())
}

fn run_status(canvas: &mut Canvas, item: &Item, activity: Activity) -> &'static str {
    match activity {
        _ if item.scheduled == Scheduled::Disabled => "Disabled",
        Activity::Running => "Running",
        Activity::Stopping => "Stopping",
        Activity::Stopped if canvas.verdict(&item.id).is_ok_and(|it| !it.problems.is_empty()) => "Invalid",
        Activity::Stopped => "Stopped",
    }
}

struct Rows<'a> {
    tree: &'a Tree,
    group: &'a Id,
    recursive: bool,
    index: HashMap<Id, usize>,
    components: Vec<ComponentTotals>,
}

impl<'a> Rows<'a> {
    /// The item, or the inner group that stands for it.
    fn shown(&self, item: &'a Item) -> &'a Item {
        let around = self.tree.ancestors(item).find(|it| !self.recursive && it.group.as_ref() == Some(self.group));
        around.map_or(item, AsRef::as_ref)
    }

    fn of(&mut self, item: &'a Item) -> &mut ComponentTotals {
        let item = self.shown(item);
        let index = *self.index.entry(item.id.clone()).or_insert(self.components.len());
        if index == self.components.len() {
            let component = item.component();
            let (id, name, type_name) = (item.id.clone(), component.label().into(), component.type_name.to_string());
            self.components.push(ComponentTotals { id, name, type_name, ..ComponentTotals::default() });
        }
        &mut self.components[index]
    }
}
