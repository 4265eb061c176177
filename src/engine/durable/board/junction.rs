//! Ports and funnels, which pass FlowFiles on, and the valves by which a group lets them in and out.

use std::collections::HashSet;

use super::Board;
use crate::engine::durable::entry::{Entry, QueueId};
use crate::engine::durable::provenance::Recorder;
use crate::engine::durable::shared::Shared;
use crate::engine::durable::{Id, Moment, Size};
use crate::flowfile::Text;

const STEP: u64 = 1000;

/// How much a group takes in at a time, once it is empty.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Concurrency {
    OneFlowFile,
    OneBatch,
}

/// A group's FlowFile Concurrency and Outbound Policy, where the first is not Unbounded.
pub struct Valve {
    pub concurrency: Concurrency,
    /// Whether nothing leaves until all that is inside is ready to.
    pub batch_output: bool,
    /// Every queue in the group, at any depth.
    pub inside: HashSet<QueueId>,
    pub inputs: Vec<Id>,
    pub ports: Vec<Id>,
    pub opening: Opening,
}

#[derive(Default)]
pub enum Opening {
    #[default]
    Shut,
    /// A batch is coming in.
    In,
    /// A batch is going out, with these attributes: how many FlowFiles each port has of it.
    Out(Vec<(Text, u64)>),
}

impl Board {
    pub(super) fn pass_on(&mut self, shared: &Shared, id: &Id, now: Moment) {
        let node = &self.nodes[id];
        let (incoming, group) = (node.incoming.clone(), node.plan.valve.clone());
        let mut files = STEP.min(self.room(node));
        if node.outgoing.is_empty() || files == 0 || !self.has_input(id, now) || self.stalls(id) {
            return;
        }
        let mut counts = Vec::new();
        if let Some(group) = &group {
            let Some(permitted) = self.permit(group, id) else { return };
            files = files.min(permitted);
            if let Opening::Out(batch) = &self.valves[group].opening {
                counts.clone_from(batch);
            }
        }

        let entries = self.poll(shared, &incoming, Size { files, bytes: u64::MAX }, now);
        let onward = entries.iter().map(|entry| {
            let mut file = entry.file.snapshot();
            counts.iter().for_each(|(name, count)| file.set(name, *count));
            Entry::arriving(file, entry.lineage, now)
        });
        self.fan_out(shared, id, onward.collect());
        let input = self.acknowledge(entries);
        group.inspect(|group| self.shut_if_through(group));

        let node = self.nodes.get_mut(id).expect("it was there above");
        node.incoming.rotate_left(1);
        node.tally.input += input;
        self.agenda.poke(id);
    }

    /// Sends entries along a port's or funnel's first connection, and a clone of each along every other.
    pub fn fan_out(&mut self, shared: &Shared, id: &Id, entries: Vec<Entry>) {
        let (component, outgoing) = (self.nodes[id].plan.component.clone(), self.nodes[id].outgoing.clone());
        let (mut recorder, mut output) = (Recorder::new(shared, &component, None), Size::default());
        for queue in &outgoing[1..] {
            let clones = entries.iter().map(|Entry { file, lineage, queued, .. }| {
                Entry::arriving(recorder.clone_of(file, *lineage, None), *lineage, *queued)
            });
            output += self.put(*queue, clones);
        }
        output += self.put(outgoing[0], entries);
        self.journal.record(recorder.finish());
        self.nodes.entry(id.clone()).and_modify(|node| node.tally.output += output);
    }

    /// How many FlowFiles a port of the group may pass on now, if any.
    fn permit(&mut self, group: &Id, port: &Id) -> Option<u64> {
        self.shut_if_through(group);
        let valve = &self.valves[group];
        let opening = match (valve.inputs.contains(port), &valve.opening) {
            (true, Opening::In) | (false, Opening::Out(_)) => return Some(u64::MAX),
            (true, _) if self.count(&valve.inside) > 0 => return None,
            (true, _) if valve.concurrency == Concurrency::OneFlowFile => return Some(1),
            (true, _) => Opening::In,
            (false, _) if !valve.batch_output => return Some(u64::MAX),
            (false, Opening::In) => return None,
            (false, Opening::Shut) => {
                let outputs =
                    valve.ports.iter().filter(|port| !valve.inputs.contains(port)).map(|port| &self.nodes[port]);
                let counts: Vec<_> = outputs
                    .map(|port| {
                        (format!("batch.output.{}", port.plan.component.name).into(), self.count(&port.incoming))
                    })
                    .collect();
                if counts.iter().map(|(_, count)| count).sum::<u64>() < self.count(&valve.inside) {
                    return None;
                }
                Opening::Out(counts)
            }
        };
        self.set_opening(group, opening);
        Some(u64::MAX)
    }

    fn shut_if_through(&mut self, group: &Id) {
        let valve = &self.valves[group];
        let through = match valve.opening {
            Opening::Shut => false,
            Opening::In => valve.inputs.iter().all(|port| self.count(&self.nodes[port].incoming) == 0),
            Opening::Out(_) => self.count(&valve.inside) == 0,
        };
        if through {
            self.set_opening(group, Opening::Shut);
        }
    }

    fn set_opening(&mut self, group: &Id, opening: Opening) {
        let valve = self.valves.get_mut(group).expect("the port's group has one");
        valve.opening = opening;
        valve.ports.iter().for_each(|port| self.agenda.poke(port));
    }

    fn count<'a>(&self, queues: impl IntoIterator<Item = &'a QueueId>) -> u64 {
        queues.into_iter().map(|queue| self.links[queue].queue.size().files).sum()
    }
}
