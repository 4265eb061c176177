//! The packages that one type's workers can import, and the command that starts such a worker.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use pyo3::prelude::*;
use serde::Deserialize;

use super::description::Declaration;
use crate::component::Cause;
use crate::scratch::Scratch;

/// Where discovery found a type, and what it takes to load it.
#[derive(Deserialize)]
pub struct Source {
    pub declaration: Declaration,
    pub file: PathBuf,
    in_package: bool,
    /// The installer's arguments.
    pub requirements: Vec<String>,
    path: Vec<String>,
    api_path: Vec<String>,
    host_path: Vec<String>,
    interpreter: PathBuf,
    entry_point: PathBuf,
}

pub struct Environment {
    source: Source,
    packages: Packages,
    _unpacked_nars: Option<Arc<Scratch>>,
}

enum Packages {
    /// The standard library, and what a NAR bundles.
    None,
    Virtual(Scratch),
    Host,
}

impl Environment {
    pub fn create(source: Source, use_host: bool, unpacked_nars: Option<Arc<Scratch>>) -> Result<Self, Cause> {
        let packages = if use_host {
            Packages::Host
        } else if source.requirements.is_empty() {
            Packages::None
        } else {
            Packages::Virtual(install(&source).map_err(|reason| {
                let fix = "correct its `dependencies` or requirements.txt, or make the packages reachable by uv";
                Cause::environment(format!("its dependencies cannot be installed: {reason}"), fix)
            })?)
        };
        Ok(Self { source, packages, _unpacked_nars: unpacked_nars })
    }

    pub fn command(&self) -> Command {
        let source = &self.source;
        let mut path = source.path.clone();
        let mut command = Command::new(match &self.packages {
            Packages::Virtual(folder) => interpreter_in(folder.path()),
            Packages::None | Packages::Host => source.interpreter.clone(),
        });
        match self.packages {
            Packages::None => _ = command.arg("-S").env_remove("PYTHONPATH"),
            Packages::Virtual(_) => _ = command.env_remove("PYTHONPATH"),
            Packages::Host => path.extend_from_slice(&source.host_path),
        }
        let orders = serde_json::json!({
            "name": source.declaration.name,
            "kind": source.declaration.kind,
            "file": source.file,
            "in_package": source.in_package,
            "path": path,
            "api_path": source.api_path,
            "parent": std::process::id(),
        });
        command.arg(&source.entry_point).arg(orders.to_string());
        command
    }
}

fn interpreter_in(environment: &Path) -> PathBuf {
    environment.join("bin/python")
}

fn install(source: &Source) -> Result<Scratch, String> {
    let uv: PathBuf = Python::attach(|py| py.import("uv")?.call_method0("find_uv_bin")?.extract())
        .map_err(|error| format!("uv cannot be found: {error}"))?;
    let run = |arguments: &[&OsStr], requirements: &[String]| {
        let mut command = Command::new(&uv);
        command.args(["--quiet", "--color=never", "--no-python-downloads"]).args(arguments).args(requirements);
        let output = command.current_dir(source.file.with_file_name("")).stdin(Stdio::null()).output();
        let output = output.map_err(|error| format!("{}: {error}", uv.display()))?;
        if output.status.success() {
            return Ok(());
        }
        // Without an exit code it was interrupted, and another try would be unwelcome.
        let message =
            format!("uv ended with {}\n{}", output.status, String::from_utf8_lossy(&output.stderr).trim_end());
        Err(Refusal { message, is_final: output.status.code().is_none_or(|code| code > 128) })
    };

    let folder = Scratch::reserve("environment").map_err(|error| error.to_string())?;
    let (home, python) = (folder.path().as_os_str(), interpreter_in(folder.path()));
    let word = OsStr::new;
    run(&[word("venv"), word("--no-project"), word("--python"), source.interpreter.as_os_str(), home], &[])
        .map_err(|refusal| refusal.message)?;
    let install = [word("--offline"), word("pip"), word("install"), word("--python"), python.as_os_str()];
    // The index comes first: offline, uv would settle for whichever versions other types have left in its cache.
    match run(&install[1..], &source.requirements) {
        Err(refusal) if refusal.is_final || run(&install, &source.requirements).is_err() => Err(refusal.message),
        _ => Ok(folder),
    }
}

struct Refusal {
    message: String,
    is_final: bool,
}

impl From<String> for Refusal {
    fn from(message: String) -> Self {
        Self { message, is_final: true }
    }
}
