//! Pacing for a processor whose `wait` relationship leads back to itself.

use std::collections::HashSet;

use crate::prelude::*;

const SHORTEST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);
/// A long queue is looked through less often.
const PAUSE_PER_FILE: Duration = Duration::from_micros(25);
/// More FlowFiles than this have gone elsewhere, and are forgotten.
const REMEMBERED: usize = 100_000;

/// Lets each FlowFile go round once between two pauses. Without them the loop would spin, and keep the rest of the flow
/// from bringing what is waited for.
#[derive(Default)]
pub struct Laps {
    sent: HashSet<Text>,
    pause_ends: Option<Timestamp>,
    /// It doubles while nothing is released.
    pause: Duration,
}

impl Laps {
    /// Routes a FlowFile that has not been round yet, and otherwise gives it back.
    pub fn send(&mut self, session: &mut Session, file: FlowFile, wait: Relationship) -> Option<FlowFile> {
        if self.pause_ends.is_some_and(|end| end <= session.now()) || self.sent.len() == REMEMBERED {
            self.sent.clear();
            self.pause_ends = None;
        }
        if !self.sent.insert(file.uuid()) {
            return Some(file);
        }
        session.route(file, wait);
        None
    }

    /// Says that a FlowFile was released, so that others may be soon.
    pub fn hurry(&mut self) {
        self.pause = Duration::ZERO;
    }

    /// Returns FlowFiles to the input, in this order, and pauses if there are any.
    pub fn keep(&mut self, session: &mut Session, files: Vec<FlowFile>) {
        if files.is_empty() {
            return;
        }
        self.pause = (self.pause * 2).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        let (now, pause) = (session.now(), self.pause.max(PAUSE_PER_FILE * files.len() as u32));
        files.into_iter().rev().for_each(|file| session.put_back(file));
        let end = self.pause_ends.filter(|end| *end > now).unwrap_or(now.saturating_add(pause).unwrap_or(now));
        self.pause_ends = Some(end);
        session.wake_at(end);
        session.back_off();
    }
}
