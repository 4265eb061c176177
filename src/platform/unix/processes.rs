//! Programs in process groups of their own.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

/// The interpreter's place in a virtual environment.
pub const VENV_PYTHON: &str = "bin/python";

/// The program is spared the terminal's Ctrl-C, and can be killed with all that it has started.
pub fn spawn_apart(command: &mut Command) -> io::Result<Child> {
    command.process_group(0).spawn()
}

/// It does not reap the child: until then, no other group can have its number.
pub fn is_running(child: &mut Child) -> bool {
    let unreaped = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    matches!(waitid(WaitId::Pid(Pid::from_child(child)), unreaped), Ok(None))
}

/// Kills a child from [`spawn_apart`] that has not been waited for, and all that it has started.
pub fn kill_all(child: &mut Child) -> io::Result<()> {
    Ok(kill_process_group(Pid::from_child(child), Signal::KILL)?)
}

/// That of a program ended by a signal is 128 more than the signal, as in a shell.
pub fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or(128 + status.signal().unwrap_or(0))
}
