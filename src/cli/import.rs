use std::io::{self, Write};
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use clap::Args;
use serde_json::{Value, json};

use super::Stop;
use super::remote::{Remote, RemoteOptions, failed};
use crate::flow::Definition;

/// Upload a flow definition, with any state in it, to a running server, and print the group's id
#[derive(Args)]
pub struct ImportCommand {
    /// The flow definition's path or URL
    flow: PathBuf,
    /// The name or id of the group to put it in
    #[arg(long, value_name = "GROUP", default_value = "root")]
    parent: String,
    /// The new group's name, if not the flow's
    #[arg(long)]
    name: Option<String>,
    /// Make this group match the flow, and add none
    #[arg(long, value_name = "GROUP", conflicts_with_all = ["parent", "name"])]
    replace: Option<String>,
    /// Enable the group's services and start it
    #[arg(long)]
    start: bool,
    #[command(flatten)]
    remote: RemoteOptions,
}

impl ImportCommand {
    pub(super) fn execute(&self) -> Result<(), Stop> {
        let definition = Definition::load(&self.flow)?;
        let name = self.name.clone().unwrap_or_else(|| definition.name().to_owned());
        let (remote, snapshot) = (self.remote.connect()?, definition.into_snapshot());
        let group = match &self.replace {
            Some(group) => replace(&remote, remote.group(group)?, snapshot)?,
            None => {
                let parent = remote.group(&self.parent)?;
                let placing = json!({"x": 0.0, "y": 0.0});
                let body = json!({
                    "groupId": parent,
                    "groupName": name,
                    "positionDTO": placing,
                    "revisionDTO": {"version": 0},
                    "flowSnapshot": snapshot,
                });
                let entity = remote.send("POST", &format!("/process-groups/{parent}/process-groups/import"), &body)?;
                entity["id"].as_str().unwrap_or_default().to_owned()
            }
        };
        writeln!(io::stdout(), "{group}")?;
        if self.start { remote.start(&group) } else { Ok(()) }
    }
}

fn replace(remote: &Remote, group: String, snapshot: Value) -> Result<String, Stop> {
    let revision = remote.get(&format!("/process-groups/{group}"))?["revision"].clone();
    let body = json!({"processGroupRevision": revision, "versionedFlowSnapshot": snapshot});
    let mut answer = remote.send("POST", &format!("/process-groups/{group}/replace-requests"), &body)?;
    let path =
        format!("/process-groups/replace-requests/{}", answer["request"]["requestId"].as_str().unwrap_or_default());
    while answer["request"]["complete"] == false {
        thread::sleep(Duration::from_millis(250));
        answer = remote.get(&path)?;
    }
    remote.send("DELETE", &path, &Value::Null)?;
    answer["request"]["failureReason"].as_str().map_or(Ok(group), |reason| Err(failed(reason)))
}
