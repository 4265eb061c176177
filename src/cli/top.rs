//! `headrace top`.

use std::collections::HashMap;
use std::io::{self, Write};
use std::time::Duration;

use clap::Args;
use console::{Alignment, Term, pad_str, style, truncate_str};
use indicatif::{HumanBytes, HumanCount};

use super::remote::{Remote, RemoteOptions, failed};
use super::terminal::{pause, printable};
use super::{Interpreter, Stop};
use crate::component::Value;
use crate::engine::durable::{ComponentTotals, Totals};

const HEADINGS: [&str; 9] = ["NAME", "TYPE", "STATE", "IN/S", "OUT/S", "BYTES/S", "BUSY", "QUEUED", "FULL"];
/// Those before are text, and those from here on are figures.
const FIRST_FIGURE: usize = 3;
const FIGURE_WIDTHS: [usize; 6] = [9, 9, 10, 5, 10, 4];
const STATE_WIDTH: usize = 8;
/// With less than this for names and types together, the names get it all.
const ROOM_FOR_TYPES: usize = 40;

/// Watch a running server's processors, and see which one holds the flow up
#[derive(Args)]
pub struct TopCommand {
    /// The group's name or id
    #[arg(default_value = "root")]
    group: String,
    /// The time over which each table's rates are measured
    #[arg(long, value_name = "PERIOD", default_value = "1 sec", value_parser = Duration::parse)]
    interval: Duration,
    /// Print one table and exit, as it does when the output is no terminal
    #[arg(long)]
    once: bool,
    #[command(flatten)]
    remote: RemoteOptions,
}

impl TopCommand {
    pub(super) fn execute(&self, interpreter: &dyn Interpreter) -> Result<(), Stop> {
        let (remote, terminal) = (self.remote.connect()?, Term::stdout());
        let group = remote.group(&self.group)?;
        let mut before = totals(&remote, &group)?;
        while pause(self.interval, interpreter) {
            let now = totals(&remote, &group)?;
            let size = terminal.size_checked().map(|(rows, columns)| (usize::from(rows), usize::from(columns)));
            let Some((rows, columns)) = size.filter(|_| !self.once) else {
                let lines = table(&before, &now, size.map_or(140, |(_, columns)| columns));
                return Ok(writeln!(io::stdout(), "{}", lines.join("\n"))?);
            };
            let lines = table(&before, &now, columns);
            let shown = lines.iter().take(rows.saturating_sub(1)).map(|line| truncate_str(line, columns, "…"));
            // From the top left, with each line and then the screen cleared to its end.
            write!(io::stdout(), "\x1b[H{}\x1b[J", shown.map(|line| format!("\x1b[K{line}\n")).collect::<String>())?;
            io::stdout().flush()?;
            before = now;
        }
        Ok(())
    }
}

fn totals(remote: &Remote, group: &str) -> Result<Totals, Stop> {
    let answer = remote.get(&format!("/flow/process-groups/{group}/totals?recursive=true"))?;
    serde_json::from_value(answer).map_err(|_| failed("the server does not answer as Headrace does"))
}

/// A component, with what it did per second.
struct Row<'a> {
    now: &'a ComponentTotals,
    rates: [f64; 3],
    /// In threads.
    busy: f64,
}

fn table(before: &Totals, now: &Totals, columns: usize) -> Vec<String> {
    let earlier: HashMap<_, _> = before.components.iter().map(|it| (&it.id, it)).collect();
    let seconds = (now.time - before.time).max(1) as f64 / 1e3;
    let rows = now.components.iter().map(|now| {
        let rate = |total: fn(&ComponentTotals) -> u64| {
            total(now).saturating_sub(earlier.get(&now.id).map_or(0, |it| total(it))) as f64 / seconds
        };
        let bytes = rate(|it| it.bytes_in).max(rate(|it| it.bytes_out));
        Row {
            now,
            rates: [rate(|it| it.files_in), rate(|it| it.files_out), bytes],
            busy: rate(|it| it.busy_millis) / 1e3,
        }
    });
    let mut rows: Vec<_> = rows.collect();
    let is_bottleneck = |row: &Row| now.bottleneck.as_ref() == Some(&row.now.id);
    rows.sort_by(|a, b| is_bottleneck(b).cmp(&is_bottleneck(a)).then(b.busy.total_cmp(&a.busy)));

    let fixed = 2 + STATE_WIDTH + FIGURE_WIDTHS.iter().sum::<usize>() + HEADINGS.len() - 1;
    let room = columns.saturating_sub(fixed).clamp(12, 64);
    let type_width = if room < ROOM_FOR_TYPES { 0 } else { room * 2 / 5 };
    let widths: Vec<_> = [room - type_width, type_width, STATE_WIDTH].into_iter().chain(FIGURE_WIDTHS).collect();
    let heading = style(format!("  {}", line(&HEADINGS.map(str::to_owned), &widths))).bold().to_string();
    let mut lines = vec![verdict(rows.first().filter(|row| is_bottleneck(row))), String::new(), heading];
    for row in &rows {
        let text = line(&cells(row), &widths);
        lines.push(if is_bottleneck(row) {
            style(format!("> {text}")).yellow().to_string()
        } else {
            format!("  {text}")
        });
        lines
            .extend(row.now.bulletin.iter().map(|(_, it)| style(format!("    ! {}", printable(it))).red().to_string()));
    }
    lines
}

fn verdict(bottleneck: Option<&Row>) -> String {
    let Some(Row { now, busy, .. }) = bottleneck else { return "No bottleneck: no queue has a backlog".to_owned() };
    let reason = match now.run_status.as_str() {
        "Running" if ["funnel", "output port"].contains(&now.type_name.as_str()) => "nothing takes them on".to_owned(),
        "Running" => format!("it is {:.0}% busy", busy * 100.0),
        status => format!("it is {}", status.to_lowercase()),
    };
    format!("Bottleneck: {}. {} FlowFiles wait for it, and {reason}", printable(&now.name), HumanCount(now.queued))
}

fn cells(Row { now, rates: [input, output, bytes], busy }: &Row) -> [String; 9] {
    let count = |rate: f64| match rate > 0.0 && rate < 10.0 {
        true => format!("{rate:.1}"),
        false => HumanCount(rate.round() as u64).to_string(),
    };
    [
        printable(&now.name),
        printable(&now.type_name),
        now.run_status.to_lowercase(),
        count(*input),
        count(*output),
        HumanBytes(*bytes as u64).to_string(),
        format!("{:.0}%", busy * 100.0),
        HumanCount(now.queued).to_string(),
        format!("{:.0}%", now.fill.min(1.0) * 100.0),
    ]
}

fn line(cells: &[String], widths: &[usize]) -> String {
    let shown = cells.iter().zip(widths).enumerate().filter(|(_, (_, width))| **width > 0);
    let padded = shown.map(|(column, (cell, &width))| match column < FIRST_FIGURE {
        true => pad_str(cell, width, Alignment::Left, Some("…")),
        false => pad_str(cell, width, Alignment::Right, None),
    });
    padded.collect::<Vec<_>>().join(" ")
}
