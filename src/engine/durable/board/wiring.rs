//! Changes the board's shape to that of an edited flow.

use std::collections::HashMap;

use super::{Board, Link, Node, Tally, Valve, Wish};
use crate::component::{ComponentRef, Relationship};
use crate::engine::durable::balanced::{Balance, LoadBalancedQueue};
use crate::engine::durable::entry::QueueId;
use crate::engine::durable::queue::{Policy, RESIDENT};
use crate::engine::durable::store::{StoredQueues, damaged};
use crate::engine::durable::{Error, Id, Result, Size};

/// A whole flow's shape.
#[derive(Default)]
pub struct Layout {
    pub nodes: Vec<NodePlan>,
    pub links: Vec<LinkPlan>,
    pub valves: HashMap<Id, Valve>,
}

pub struct NodePlan {
    pub component: ComponentRef,
    pub is_processor: bool,
    /// Whether it is a funnel, or a port that runs.
    pub passes_on: bool,
    /// Whether the flow says that it runs.
    pub scheduled: bool,
    pub primary_only: bool,
    /// The group whose valve governs this port.
    pub valve: Option<Id>,
    /// The stateless group whose node does its work.
    pub enclosure: Option<Id>,
}

pub struct LinkPlan {
    pub queue: QueueId,
    pub connection: ComponentRef,
    pub source: Id,
    pub destination: Id,
    pub relationships: Vec<Relationship>,
    pub policy: Policy,
    pub balance: Balance,
}

impl Board {
    /// Takes the new shape or, if that would strand a FlowFile or pull a connection from a busy processor, nothing.
    pub fn rewire(&mut self, Layout { nodes, links, valves }: Layout) -> Result<()> {
        let planned: HashMap<_, _> = links.iter().map(|plan| (plan.queue, plan)).collect();
        self.links.iter().try_for_each(|(queue, link)| self.check_change(link, planned.get(queue).copied()))?;

        let mut former = std::mem::take(&mut self.nodes);
        for plan in nodes {
            let id = plan.component.id.clone();
            let (mut post, tally) = former.remove(&id).map_or((None, Tally::default()), |node| (node.post, node.tally));
            if let Some(post) = post.as_mut().filter(|post| post.wish == Wish::Run && !plan.scheduled) {
                post.wish = Wish::Stop;
            }
            self.agenda.poke(&id);
            self.nodes.insert(id, Node { plan, incoming: Vec::new(), outgoing: Vec::new(), post, tally });
        }
        self.counters.retain(|(component, _), _| !former.contains_key(component));

        let mut former = std::mem::take(&mut self.links);
        for LinkPlan { queue: id, connection, source, destination, relationships, policy, balance } in links {
            let (mut queue, entered, left) = match former.remove(&id) {
                Some(link) => (link.queue, link.entered, link.left),
                None => (LoadBalancedQueue::new(id, policy.clone(), RESIDENT), Size::default(), Size::default()),
            };
            queue.configure(&policy, balance);
            self.nodes.entry(source.clone()).and_modify(|node| node.outgoing.push(id));
            self.nodes.entry(destination.clone()).and_modify(|node| node.incoming.push(id));
            let valves = valves.iter().filter(|(_, valve)| valve.inside.contains(&id)).map(|(group, _)| group.clone());
            let valves = valves.collect();
            self.links
                .insert(id, Link { connection, source, destination, relationships, queue, entered, left, valves });
        }
        former.into_values().for_each(|link| link.queue.retire(&mut self.journal));

        let former = std::mem::replace(&mut self.valves, valves);
        for (group, before) in former {
            self.valves.entry(group).and_modify(|valve| valve.opening = before.opening);
        }
        self.arrange_partitions();
        Ok(())
    }

    /// Hands each queue what the store has for it.
    pub fn recover(&mut self, StoredQueues { mut sizes, partitions, receipts }: StoredQueues) -> Result<()> {
        let orphaned = |queue| damaged(&format!("the connection of queue {queue}"));
        for (id, partition) in partitions {
            let link = self.links.get_mut(&partition.queue).ok_or_else(|| orphaned(id))?;
            link.queue.recover_partition(id, partition, sizes.remove(&id));
        }
        for (queue, (size, last)) in sizes {
            self.links.get_mut(&queue).ok_or_else(|| orphaned(queue))?.queue.recover(size, last);
        }
        for (queue, sender, receipt) in receipts {
            self.links.get_mut(&queue).ok_or_else(|| orphaned(queue))?.queue.recover_receipt(sender, receipt);
        }
        self.hungry.extend(self.links.keys());
        Ok(())
    }

    fn check_change(&self, link: &Link, plan: Option<&LinkPlan>) -> Result<()> {
        let refuse = |why: String| Err(Error::Conflict(format!("{} cannot be changed: {why}", link.connection)));
        let keeps_source = plan.is_some_and(|plan| {
            plan.source == link.source && link.relationships.iter().all(|it| plan.relationships.contains(it))
        });
        let keeps_destination = plan.is_some_and(|plan| plan.destination == link.destination);
        for (kept, end) in [(keeps_source, &link.source), (keeps_destination, &link.destination)] {
            if let Some(node) = self.nodes.get(end).filter(|node| !kept && node.post.is_some()) {
                return refuse(format!("{} is running; stop it first", node.plan.component));
            }
        }
        match link.queue.size().files {
            files @ 1.. if plan.is_none() => refuse(format!("it holds {files} FlowFiles; empty it first")),
            _ => Ok(()),
        }
    }
}
