//! Standard error during a run: the log and, on a terminal, a line of progress under it.

use std::io::{self, Write};

use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use super::terminal::printable;
use crate::engine::stateless::Tally;
use crate::flow::{Graph, Role};

#[derive(Clone)]
pub struct Progress(ProgressBar);

impl Progress {
    pub fn start(level: tracing::Level) -> Self {
        let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}").expect("the template is valid");
        let progress = Self(ProgressBar::new_spinner().with_style(style));
        let writer = progress.clone();
        let log =
            tracing_subscriber::fmt().with_max_level(level).with_target(false).with_writer(move || writer.clone());
        // A second run in one process keeps the first one's log.
        let _ = log.try_init();
        progress
    }

    pub fn is_shown(&self) -> bool {
        !self.0.is_hidden()
    }

    pub fn update(&self, graph: &Graph, tallies: &[Tally]) {
        let busiest = graph.stations().map(|(node, _)| node).max_by_key(|&node| tallies[node].busy);
        let busiest = busiest.map(|node| format!("; busiest: {}", printable(graph.nodes[node].component.label())));
        self.0.set_message(ports(graph, tallies) + &busiest.unwrap_or_default());
        self.0.tick();
    }

    /// Takes the line away while something else is printed.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.0.suspend(print)
    }

    pub fn finish(&self, graph: &Graph, tallies: &[Tally]) {
        if self.is_shown() {
            self.0.finish_and_clear();
            eprintln!("{} in {:.2?}", ports(graph, tallies), self.0.elapsed());
        }
    }
}

impl Write for Progress {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.suspend(|| io::stderr().write_all(line)).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// How many FlowFiles each source and top port has seen.
fn ports(graph: &Graph, tallies: &[Tally]) -> String {
    let counts = graph.nodes.iter().zip(tallies).filter_map(|(node, tally)| match &node.role {
        Role::Input | Role::Output => Some((node, tally.taken)),
        Role::Processor(station) if station.is_source() => Some((node, tally.routed.iter().sum())),
        _ => None,
    });
    counts
        .map(|(node, count)| format!("{} {}", printable(node.component.label()), HumanCount(count)))
        .collect::<Vec<_>>()
        .join(", ")
}
