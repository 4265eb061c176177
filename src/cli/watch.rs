//! `headrace run --watch`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{FlowOptions, Interpreter, Stop};

/// Runs the same command without `--watch`, and again after each change, until Ctrl-C.
pub(super) fn watch(
    flow: &Path,
    inputs: &[PathBuf],
    options: &FlowOptions,
    interpreter: &dyn Interpreter,
) -> Result<(), Stop> {
    if inputs.iter().any(|input| input == "-") {
        return Err(Stop::Failed("--watch cannot read standard input twice; name a file".to_owned()));
    }
    let files = options.parameter_files.iter().chain(inputs).map(PathBuf::as_path).chain([flow]);
    let arguments = json!({
        "files": files.map(Path::to_string_lossy).collect::<Vec<_>>(),
        "extensions": options.python.extensions.iter().map(|place| place.to_string_lossy()).collect::<Vec<_>>(),
    });
    interpreter.call("headrace._authoring.watching", "watch", arguments).map(drop).map_err(Stop::Failed)
}
