//! The packages that one type's workers can import, and the command that starts such a worker.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use pyo3::prelude::*;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::description::Declaration;
use crate::component::Cause;
use crate::platform::processes::VENV_PYTHON;
use crate::scratch::Scratch;

const MALLOC_SETTINGS: &str = "GLIBC_TUNABLES";

/// Where discovery found a type, and what it takes to load it.
#[derive(Clone, Deserialize)]
pub struct Source {
    pub declaration: Declaration,
    pub file: PathBuf,
    in_package: bool,
    /// Each instance has workers of its own.
    #[serde(default)]
    pub alone: bool,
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
    /// A virtual environment under `HEADRACE_ENVIRONMENTS`, which outlives the process.
    Baked(PathBuf),
    Host,
}

impl Environment {
    pub fn create(source: Source, use_host: bool, unpacked_nars: Option<Arc<Scratch>>) -> Result<Self, Cause> {
        let packages = if use_host {
            Packages::Host
        } else if source.requirements.is_empty() {
            Packages::None
        } else {
            provide(&source).map_err(|reason| {
                let fix = "correct its `dependencies` or requirements.txt, or make the packages reachable by uv";
                Cause::environment(format!("its dependencies cannot be installed: {reason}"), fix)
            })?
        };
        Ok(Self { source, packages, _unpacked_nars: unpacked_nars })
    }

    pub fn command(&self) -> Command {
        let source = &self.source;
        let mut path = source.path.clone();
        let mut command = Command::new(match &self.packages {
            Packages::Virtual(folder) => interpreter_in(folder.path()),
            Packages::Baked(folder) => interpreter_in(folder),
            Packages::None | Packages::Host => source.interpreter.clone(),
        });
        match self.packages {
            Packages::None => _ = command.arg("-S").env_remove("PYTHONPATH"),
            Packages::Virtual(_) | Packages::Baked(_) => _ = command.env_remove("PYTHONPATH"),
            Packages::Host => path.extend_from_slice(&source.host_path),
        }
        // Most of the work on large content is the first touch of fresh memory. Other C libraries ignore this.
        if std::env::var_os(MALLOC_SETTINGS).is_none() {
            command.env(MALLOC_SETTINGS, "glibc.malloc.hugetlb=1");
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
    environment.join(VENV_PYTHON)
}

/// An environment that was baked earlier, or a new one: baked too if there is a place for that, and private if not.
fn provide(source: &Source) -> Result<Packages, String> {
    let shelf = std::env::var_os("HEADRACE_ENVIRONMENTS").and_then(|shelf| std::path::absolute(shelf).ok());
    if let Some(shelf) = shelf {
        let baked = shelf.join(baked_name(source));
        if baked.is_dir() {
            return Ok(Packages::Baked(baked));
        }
        if let Ok(partial) = fs::create_dir_all(&shelf).and_then(|()| tempfile::tempdir_in(&shelf)) {
            let fresh = partial.path().join("environment");
            install(source, &fresh)?;
            // Another process may have been quicker.
            return match fs::rename(fresh, &baked) {
                Err(error) if !baked.is_dir() => Err(format!("{}: {error}", baked.display())),
                _ => Ok(Packages::Baked(baked)),
            };
        }
    }
    let folder = Scratch::reserve("environment").map_err(|error| error.to_string())?;
    install(source, folder.path()).map(|()| Packages::Virtual(folder))
}

/// It changes with whatever decides what is installed.
fn baked_name(source: &Source) -> String {
    let listed = fs::read(source.file.with_file_name("requirements.txt")).unwrap_or_default();
    let digest = Sha256::digest(format!("{:?}", (&source.interpreter, &source.requirements, listed)));
    format!("{}-{}", source.declaration.name, hex::encode(&digest[..8]))
}

fn install(source: &Source, folder: &Path) -> Result<(), String> {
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

    let (home, python) = (folder.as_os_str(), interpreter_in(folder));
    let word = OsStr::new;
    run(
        &[
            word("venv"),
            word("--no-project"),
            word("--relocatable"),
            word("--python"),
            source.interpreter.as_os_str(),
            home,
        ],
        &[],
    )
    .map_err(|refusal| refusal.message)?;
    let install = [word("--offline"), word("pip"), word("install"), word("--python"), python.as_os_str()];
    // The index comes first: offline, uv would settle for whichever versions other types have left in its cache.
    match run(&install[1..], &source.requirements) {
        Err(refusal) if refusal.is_final || run(&install, &source.requirements).is_err() => Err(refusal.message),
        _ => Ok(()),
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
