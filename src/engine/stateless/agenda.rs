//! The tasks that wait or run, in the order in which one thread would run them.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use smallvec::SmallVec;

use super::Input;
use super::plan::Plan;
use crate::component::Supply;
use crate::flow::NodeId;
use crate::flowfile::FlowFile;

/// How many tasks, and how many FlowFiles waiting in them, a thread may pass over in its search for work. They bound
/// how far a producer outruns its consumer.
const LOOKAHEAD_TASKS: usize = 24;
const LOOKAHEAD_FILES: usize = 4096;

/// A place in the order: by batch, and within a batch depth first.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub batch: u64,
    path: Vec<u64>,
}

impl Key {
    pub fn root(batch: u64) -> Self {
        Self { batch, path: vec![0] }
    }

    /// `count` keys that take this one's place in the order. The last is no longer than this one, so that a key does
    /// not grow with each turn of a loop.
    pub fn successors(self, count: usize) -> impl Iterator<Item = Self> {
        (1..=count).map(move |number| {
            let mut key = self.clone();
            *key.path.last_mut().expect("a path is never empty") += number as u64;
            key.path.extend((number < count).then_some(0));
            key
        })
    }
}

pub struct Task {
    pub node: NodeId,
    pub files: VecDeque<FlowFile>,
    /// Inputs that have yet to become FlowFiles, which is left to the thread that will work on them.
    pub inputs: Option<Arc<Vec<Input>>>,
    pub supply: Supply,
    /// The oldest batch that any of this came from.
    pub ticket: u64,
}

impl Task {
    pub fn new(node: NodeId, files: VecDeque<FlowFile>, ticket: u64) -> Self {
        Self { node, files, inputs: None, supply: Supply::Flowing, ticket }
    }
}

/// Each task's node, and how far it has come.
#[derive(Default)]
pub struct Agenda(BTreeMap<Key, (NodeId, Progress)>);

enum Progress {
    Waiting(Task),
    Running,
    /// It runs, and its node's next task may run beside it, up to so many at once.
    Overlapping(usize),
}

impl Agenda {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The earliest batch with work left.
    pub fn first_batch(&self) -> Option<u64> {
        self.0.keys().next().map(|key| key.batch)
    }

    pub fn add(&mut self, key: Key, task: Task) {
        self.0.insert(key, (task.node, Progress::Waiting(task)));
    }

    /// The first task that may run now.
    pub fn runnable(&self, plan: &Plan) -> Option<&Key> {
        let (mut lowest_rank, mut passed_over, mut overlapped) = (usize::MAX, 0, SmallVec::<[_; 8]>::new());
        for (key, (node, progress)) in self.0.iter().take(LOOKAHEAD_TASKS) {
            let (stage, mut reach) = (&plan.stages[*node], 0);
            match progress {
                Progress::Waiting(_) if !stage.serial || stage.rank < lowest_rank => return Some(key),
                Progress::Waiting(task) => passed_over += task.files.len(),
                // The first few of its node hold up only what lies further on.
                Progress::Overlapping(most) if overlapped.iter().filter(|it| *it == node).count() + 1 < *most => {
                    overlapped.push(*node);
                    reach = 1;
                }
                Progress::Running | Progress::Overlapping(_) => {}
            }
            lowest_rank = lowest_rank.min(stage.rank + reach);
            if passed_over > LOOKAHEAD_FILES {
                break;
            }
        }
        None
    }

    /// Hands out the first task that may run. It keeps its place until it is finished.
    pub fn claim(&mut self, plan: &Plan) -> Option<(Key, Task)> {
        let key = self.runnable(plan)?.clone();
        match std::mem::replace(&mut self.0.get_mut(&key)?.1, Progress::Running) {
            Progress::Waiting(task) => Some((key, task)),
            _ => unreachable!("only a task that waits is runnable"),
        }
    }

    pub fn overlap(&mut self, key: &Key, most: usize) {
        self.0.get_mut(key).into_iter().for_each(|(_, progress)| *progress = Progress::Overlapping(most));
    }

    /// False if the task has been abandoned meanwhile.
    pub fn finish(&mut self, key: &Key) -> bool {
        self.0.remove(key).is_some()
    }

    pub fn abandon_from(&mut self, batch: u64) {
        self.0.split_off(&Key::root(batch));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn successors_stay_in_their_parents_place() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut keys = vec![Key::root(0), Key::root(1)];
        for _ in 0..500 {
            let index = random.usize(..keys.len());
            let successors: Vec<_> = keys[index].clone().successors(random.usize(1..4)).collect();
            keys.splice(index..=index, successors);
            assert!(keys.is_sorted_by(|a, b| a < b));
        }
    }
}
