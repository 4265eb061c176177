use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::terminal::printable_lines;
use super::{FlowOptions, Interpreter, Stop};
use crate::component::Problem;
use crate::flow::{Definition, Options, compile};

/// List every problem of each flow. It installs nothing, and contacts nothing but a flow's own URL
#[derive(Args)]
pub struct ValidateCommand {
    /// A flow definition's path or URL
    #[arg(required = true, value_name = "FLOW")]
    flows: Vec<PathBuf>,
    /// Print a line of JSON for each flow
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: FlowOptions,
}

impl ValidateCommand {
    pub(super) fn execute(&self, interpreter: &dyn Interpreter) -> Result<(), Stop> {
        let options = self.options.resolve(interpreter)?;
        let (mut out, mut all_valid) = (io::stdout().lock(), true);
        for flow in &self.flows {
            if interpreter.interrupted() {
                return Err(Stop::Interrupted);
            }
            let (name, problems) = (flow.to_string_lossy(), problems_of(flow, &options));
            all_valid &= problems.is_empty();
            if self.json {
                let problems: Vec<_> = problems.iter().map(as_json).collect();
                writeln!(out, "{}", json!({ "flow": name, "problems": problems }))?;
                continue;
            }
            match problems.len() {
                0 => writeln!(out, "{name}: valid")?,
                1 => writeln!(out, "{name}: 1 problem")?,
                count => writeln!(out, "{name}: {count} problems")?,
            }
            for problem in problems {
                writeln!(
                    out,
                    "  {}: {}",
                    problem.kind().name(),
                    printable_lines(&problem.to_string()).replace('\n', "\n  ")
                )?;
            }
        }
        if all_valid { Ok(()) } else { Err(Stop::Reported) }
    }
}

fn problems_of(flow: &Path, options: &Options) -> Vec<Problem> {
    match Definition::load(flow) {
        Ok(definition) => compile(&definition, options).err().unwrap_or_default(),
        Err(problem) => vec![problem],
    }
}

fn as_json(problem: &Problem) -> serde_json::Value {
    json!({
        "component": problem.component.label(),
        "component_id": problem.component.id,
        "property": problem.property,
        "kind": problem.kind().name(),
        "message": problem.to_string(),
    })
}
