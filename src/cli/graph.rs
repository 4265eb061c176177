use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use serde::Serialize;
use serde_json::json;

use super::{Interpreter, Stop};

/// Draw a flow, whether it is valid or not
#[derive(Args)]
pub struct GraphCommand {
    /// The flow definition's path or URL
    flow: String,
    /// What to write [default: what the output's extension says, or svg]
    #[arg(long, short)]
    format: Option<Format>,
    /// Write to this file, not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
enum Format {
    Svg,
    Mermaid,
    Dot,
}

impl Format {
    fn of(path: &Path) -> Result<Self, Stop> {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "" | "svg" => Ok(Self::Svg),
            "mmd" | "mermaid" => Ok(Self::Mermaid),
            "dot" | "gv" => Ok(Self::Dot),
            other => {
                Err(Stop::Failed(format!("cannot draw a .{other} file; use .svg, .mmd or .dot, or give --format")))
            }
        }
    }
}

impl GraphCommand {
    pub(super) fn execute(&self, interpreter: &dyn Interpreter) -> Result<(), Stop> {
        let format = match (self.format, &self.output) {
            (Some(format), _) => format,
            (None, Some(path)) => Format::of(path)?,
            (None, None) => Format::Svg,
        };
        let arguments = json!({ "source": self.flow, "format": format });
        let text = interpreter.call("headrace._display.command", "graph", arguments).map_err(Stop::Failed)?;
        match &self.output {
            Some(path) => {
                fs::write(path, text).map_err(|error| Stop::Failed(format!("cannot write {}: {error}", path.display())))
            }
            None => Ok(io::stdout().write_all(text.as_bytes())?),
        }
    }
}
