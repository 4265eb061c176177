//! `headrace tap`.

use std::io::{self, Write};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use clap::Args;
use console::style;
use indicatif::HumanBytes;
use serde_json::Value;

use super::remote::{Remote, RemoteOptions, failed};
use super::terminal::{pause, printable};
use super::{Interpreter, Stop};
use crate::component::Value as _;

/// Show samples of the FlowFiles that enter a connection of a running server. They stay in the flow
#[derive(Args)]
pub struct TapCommand {
    /// The connection's id or name, its source's name, SOURCE:RELATIONSHIP or SOURCE:DESTINATION
    connection: String,
    /// Exit after this many samples
    #[arg(long, short = 'n', value_name = "N")]
    count: Option<u64>,
    /// The least time between two samples
    #[arg(long, value_name = "PERIOD", default_value = "500 ms", value_parser = Duration::parse)]
    interval: Duration,
    /// How much of each FlowFile's content to show
    #[arg(long, value_name = "N", default_value_t = 1024)]
    bytes: u64,
    /// Print a line of JSON for each sample, with its content in Base64
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    remote: RemoteOptions,
}

impl TapCommand {
    pub(super) fn execute(&self, interpreter: &dyn Interpreter) -> Result<(), Stop> {
        let remote = self.remote.connect()?;
        let path = format!("/flowfile-queues/{}/sample?bytes={}", find(&remote, &self.connection)?, self.bytes);
        let (mut left, mut rest) = (self.count.unwrap_or(u64::MAX), Duration::ZERO);
        while left > 0 && pause(rest, interpreter) {
            let file = remote.get(&path)?["flowFile"].take();
            rest = if file.is_null() { Duration::ZERO } else { self.interval };
            if !file.is_null() {
                writeln!(io::stdout(), "{}", if self.json { file.to_string() } else { describe(&file) })?;
                left -= 1;
            }
        }
        Ok(())
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn find(remote: &Remote, wanted: &str) -> Result<String, Stop> {
    let listed = remote.get("/process-groups/root/connections?includeDescendantGroups=true")?;
    let all: Vec<_> = listed["connections"].as_array().into_iter().flatten().map(|it| &it["component"]).collect();
    let goes_by = |connection: &Value| {
        let source = text(&connection["source"]["name"]);
        let ways = connection["selectedRelationships"].as_array().into_iter().flatten();
        [text(&connection["id"]), text(&connection["name"]), source].contains(&wanted)
            || ways.chain([&connection["destination"]["name"]]).any(|way| format!("{source}:{}", text(way)) == wanted)
    };
    let listing = |connections: &[&Value]| -> String {
        let lines = connections.iter().map(|it| {
            let [source, destination] = ["source", "destination"].map(|side| printable(text(&it[side]["name"])));
            format!("\n  {}  {source}:{destination}", text(&it["id"]))
        });
        lines.collect()
    };
    let found: Vec<_> = all.iter().copied().filter(|it| goes_by(it)).collect();
    match found[..] {
        [only] => Ok(text(&only["id"]).to_owned()),
        [] => Err(failed(format!("the server has no connection {wanted:?}; it has {}{}", all.len(), listing(&all)))),
        _ => Err(failed(format!("more than one connection goes by {wanted:?}; give one of{}", listing(&found)))),
    }
}

fn describe(file: &Value) -> String {
    let (size, head) = (file["size"].as_u64().unwrap_or(0), BASE64_STANDARD.decode(text(&file["content"])));
    let head = head.unwrap_or_default();
    let mut lines = vec![style(format!("{}  {}", printable(text(&file["uuid"])), HumanBytes(size))).bold().to_string()];
    for (name, value) in file["attributes"].as_object().into_iter().flatten().filter(|(name, _)| *name != "uuid") {
        lines.push(format!("  {} {}", style(format!("{}:", printable(name))).dim(), printable(text(value))));
    }
    lines.extend(String::from_utf8_lossy(&head).lines().map(|line| format!("  | {}", printable(line))));
    if size > head.len() as u64 {
        lines.push(format!("  and {} more", HumanBytes(size - head.len() as u64)));
    }
    lines.join("\n") + "\n"
}
