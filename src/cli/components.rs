use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use super::{Interpreter, PythonOptions, Stop, manual, reference};
use crate::component::{Kind, Spec, closest};
use crate::flowfile::Text;

/// List the processor and service types, or show one's manual page
#[derive(Args)]
pub struct ComponentsCommand {
    /// The type whose page to show
    name: Option<String>,
    /// Print the specs as JSON
    #[arg(long)]
    json: bool,
    /// Write every type's page, and an index, into this folder as Markdown
    #[arg(long, value_name = "DIR", conflicts_with_all = ["name", "json"])]
    pages: Option<PathBuf>,
    #[command(flatten)]
    python: PythonOptions,
}

impl ComponentsCommand {
    pub(super) fn execute(&self, interpreter: &dyn Interpreter) -> Result<(), Stop> {
        let mut specs = interpreter.catalog(&self.python).map_err(Stop::Failed)?.specs();
        if let Some(folder) = &self.pages {
            let unwritable = |error| Stop::Failed(format!("cannot write {}: {error}", folder.display()));
            return reference::write(&specs, folder).map_err(unwritable);
        }
        if let Some(name) = &self.name {
            specs = named(specs, name)?;
        }
        let mut out = io::stdout().lock();
        if self.json {
            writeln!(out, "{}", serde_json::to_string(&specs).map_err(io::Error::from)?)?;
        } else if self.name.is_some() {
            specs.iter().try_for_each(|spec| write!(out, "{}", manual::Page(spec)))?;
        } else {
            let width = specs.iter().map(|spec| spec.name.len()).max().unwrap_or(0);
            for spec in &specs {
                let kind = if spec.kind == Kind::Service { "service  " } else { "processor" };
                writeln!(out, "{:width$}  {kind}  {}", spec.name.as_str(), spec.summary())?;
            }
        }
        Ok(())
    }
}

fn named(specs: Vec<Spec>, name: &str) -> Result<Vec<Spec>, Stop> {
    let (found, others): (Vec<_>, Vec<_>) =
        specs.into_iter().partition(|spec| spec.name == name || spec.class() == name);
    if !found.is_empty() {
        return Ok(found);
    }
    let (names, part) = (others.iter().map(|spec| &spec.name), name.to_lowercase());
    let related: Vec<_> = names.clone().map(Text::as_str).filter(|it| it.to_lowercase().contains(&part)).collect();
    let advice = match closest(name, names) {
        Some(suggestion) if related.len() < 2 => format!("did you mean {suggestion:?}?"),
        _ if !related.is_empty() => format!("these have it in their names:\n  {}", related.join("\n  ")),
        _ => "`headrace components` lists them".to_owned(),
    };
    Err(Stop::Failed(format!("there is no type {name:?}; {advice}")))
}
