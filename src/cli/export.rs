use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use super::Stop;
use super::remote::{RemoteOptions, failed};

/// Download a group's flow definition from a running server
#[derive(Args)]
pub struct ExportCommand {
    /// The group's name or id
    #[arg(default_value = "root")]
    group: String,
    /// Write to this file, not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Include what its processors and services remember; they must be stopped and disabled, as by --stop
    #[arg(long)]
    include_state: bool,
    /// Include the services that it uses from the groups around it
    #[arg(long)]
    include_services: bool,
    /// First stop the group and disable its services
    #[arg(long)]
    stop: bool,
    #[command(flatten)]
    remote: RemoteOptions,
}

impl ExportCommand {
    pub(super) fn execute(&self) -> Result<(), Stop> {
        let remote = self.remote.connect()?;
        let group = remote.group(&self.group)?;
        if self.stop {
            remote.stop(&group)?;
        }
        let query =
            format!("includeComponentState={}&includeReferencedServices={}", self.include_state, self.include_services);
        let flow = format!("{:#}\n", remote.get(&format!("/process-groups/{group}/download?{query}"))?);
        if self.include_state {
            let status = remote.get(&format!("/flow/process-groups/{group}/status"))?;
            let queued = &status["processGroupStatus"]["aggregateSnapshot"]["flowFilesQueued"];
            if *queued != 0 {
                eprintln!("warning: an export holds no FlowFiles, and the group's queues have {queued}");
            }
        }
        match &self.output {
            Some(path) => {
                fs::write(path, flow).map_err(|error| failed(format!("cannot write {}: {error}", path.display())))
            }
            None => Ok(io::stdout().write_all(flow.as_bytes())?),
        }
    }
}
