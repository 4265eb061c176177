use std::io::{self, Write};

use clap::Args;
use serde_json::json;

use super::{Interpreter, Stop};

/// Pack Python processors with their dependencies as a NAR, for NiFi or for a host with no network
#[derive(Args)]
pub struct PackageCommand {
    /// A processor's file, a package, or a folder of them
    source: String,
    /// The file to write [default: NAME-VERSION.nar]
    #[arg(long, short, value_name = "FILE")]
    output: Option<String>,
    /// The NAR's name [default: the processor's, or the folder's if there are several]
    #[arg(long)]
    name: Option<String>,
    /// The NAR's version [default: the processors' own]
    #[arg(long)]
    version: Option<String>,
    /// The NAR's group
    #[arg(long, default_value = "python")]
    group: String,
    /// The host's platform, as uv names it, such as x86_64-manylinux_2_28 or aarch64-apple-darwin [default: this one]
    #[arg(long)]
    platform: Option<String>,
    /// The host's Python, such as 3.11 [default: this one]
    #[arg(long, value_name = "VERSION")]
    python_version: Option<String>,
}

impl PackageCommand {
    pub(super) fn execute(&self, interpreter: &dyn Interpreter) -> Result<(), Stop> {
        let Self { source, output, name, version, group, platform, python_version } = self;
        let arguments = json!({
            "source": source,
            "output": output,
            "name": name,
            "version": version,
            "group": group,
            "platform": platform,
            "python_version": python_version,
        });
        let written = interpreter.call("headrace._authoring.nar", "package", arguments).map_err(Stop::Failed)?;
        Ok(writeln!(io::stdout(), "{written}")?)
    }
}
