//! Programs in process groups of their own.

use std::io;
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};

const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

pub const VENV_PYTHON: &str = r"Scripts\python.exe";

pub fn spawn_apart(command: &mut Command) -> io::Result<Child> {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()
}

pub fn is_running(child: &mut Child) -> bool {
    matches!(child.try_wait(), Ok(None))
}

/// What a child has started is found only while the child runs.
pub fn kill_all(child: &mut Child) -> io::Result<()> {
    if is_running(child) {
        kill_tree(child.id());
    }
    child.kill()
}

pub fn exit_code(status: ExitStatus) -> i32 {
    status.code().expect("every process on Windows ends with a code")
}

pub(super) fn kill_tree(id: u32) {
    let mut taskkill = Command::new("taskkill");
    taskkill.args(["/F", "/T", "/PID", &id.to_string()]);
    drop(taskkill.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status());
}
