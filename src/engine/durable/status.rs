//! The engine's figures at one moment.

use std::collections::HashMap;

use super::board::{Board, Tally, Wish};
use super::queue::Diagnostics;
use super::writer::Commits;
use super::{Id, Moment, Size};

/// Totals count from when the engine was opened. Two snapshots give rates.
#[derive(Clone)]
pub struct Status {
    pub time: Moment,
    /// Of each processor, port and funnel.
    pub nodes: HashMap<Id, NodeStatus>,
    /// Of each connection.
    pub queues: HashMap<Id, QueueStatus>,
    pub commits: Commits,
}

#[derive(Clone, Copy, Default)]
pub struct NodeStatus {
    pub tally: Tally,
    pub activity: Activity,
    pub threads: usize,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Activity {
    #[default]
    Stopped,
    Running,
    /// It gets no more triggers, and is finishing.
    Stopping,
}

#[derive(Clone, Copy, Default)]
pub struct QueueStatus {
    pub diagnostics: Diagnostics,
    /// The back pressure thresholds, with `u64::MAX` for none.
    pub limit: Size,
    pub entered: Size,
    pub left: Size,
    /// When the FlowFile that is next was queued.
    pub head_queued: Option<Moment>,
    /// Whether it holds FlowFiles that are on their way to another node or partition.
    pub balancing: bool,
}

impl Board {
    pub fn status(&self) -> Status {
        let nodes = self.nodes.iter().map(|(id, node)| {
            let threads = node.post.as_ref().map_or(0, super::board::Post::threads);
            (id.clone(), NodeStatus { tally: node.tally, activity: self.activity(id), threads })
        });
        let queues = self.links.values().map(|link| {
            let (diagnostics, limit) = (link.queue.diagnostics(), link.queue.policy().limit);
            let head_queued = link.queue.list().next().map(|(entry, _)| entry.queued);
            let balancing = link.queue.is_actively_load_balancing();
            (
                link.connection.id.clone(),
                QueueStatus { diagnostics, limit, entered: link.entered, left: link.left, head_queued, balancing },
            )
        });
        Status { time: Moment::now(), nodes: nodes.collect(), queues: queues.collect(), commits: self.commits.clone() }
    }

    pub fn activity(&self, id: &Id) -> Activity {
        let Some(node) = self.nodes.get(self.doer(id)) else { return Activity::Stopped };
        match &node.post {
            Some(post) if post.wish == Wish::Stop => Activity::Stopping,
            None if !node.plan.passes_on => Activity::Stopped,
            _ => Activity::Running,
        }
    }
}
