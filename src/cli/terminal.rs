//! Waiting in a terminal, and printing users' text there.

use std::thread;
use std::time::{Duration, Instant};

use super::Interpreter;

/// How long Ctrl-C may have to wait.
const POLL: Duration = Duration::from_millis(100);

/// Sleeps. False if Ctrl-C has come.
pub fn pause(period: Duration, interpreter: &dyn Interpreter) -> bool {
    let began = Instant::now();
    while !interpreter.interrupted() {
        match period.checked_sub(began.elapsed()) {
            Some(left) => thread::sleep(left.min(POLL)),
            None => return true,
        }
    }
    false
}

/// With control characters escaped, so that a name or a FlowFile cannot command the terminal.
pub fn printable(text: &str) -> String {
    text.chars().map(|it| if it.is_control() { it.escape_debug().to_string() } else { it.to_string() }).collect()
}

/// The same for a message of several lines, which may be indented.
pub fn printable_lines(message: &str) -> String {
    message.lines().map(|line| printable(&line.replace('\t', "    "))).collect::<Vec<_>>().join("\n")
}
