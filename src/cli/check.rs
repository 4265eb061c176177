use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use super::{Interpreter, Stop};
use crate::engine::durable::Error;
use crate::engine::durable::check::{Finding, Observer, Summary, check};

/// Verify a stopped data directory, without changing it
#[derive(Args)]
pub struct CheckCommand {
    /// The data directory
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// Copy all that is sound into this new data directory
    #[arg(long, value_name = "NEW")]
    salvage: Option<PathBuf>,
    /// The key that encrypts the flow, if it is not in the directory
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
}

impl CheckCommand {
    pub(super) fn execute(&self, interpreter: &dyn Interpreter) -> Result<(), Stop> {
        let name = self.directory.display();
        let checked =
            check(&self.directory, self.key_file.as_deref(), self.salvage.as_deref(), &mut Printer(interpreter));
        let Summary { findings, components, states, counters, queued, events, homeless, incomplete } = checked
            .map_err(|error| match error {
                Error::Closed => Stop::Interrupted,
                Error::Invalid(refusal) => Stop::Failed(refusal),
                error if self.salvage.is_some() => Stop::Failed(format!("{name} cannot be salvaged: {error}")),
                error => Stop::Failed(format!("{name} cannot be checked: {error}")),
            })?;

        let mut out = io::stdout().lock();
        writeln!(
            out,
            "sound: components {components}, states {states}, counters {counters}, FlowFiles {} with {} bytes, \
             provenance events {events}",
            queued.files, queued.bytes
        )?;
        let Some(new) = &self.salvage else {
            if findings == 0 {
                return Ok(writeln!(out, "{name} is sound")?);
            }
            writeln!(out, "{name} is damaged; --salvage NEW copies what is sound into a new directory")?;
            return Err(Stop::Reported);
        };
        writeln!(out, "{} has all that is sound", new.display())?;
        if homeless > 0 {
            writeln!(out, "{} has the {homeless} FlowFiles whose connection is lost", new.join("rescued").display())?;
        }
        if incomplete && components > 0 {
            writeln!(out, "its flow is stopped, because part of the flow or of its state is lost")?;
        }
        Ok(())
    }
}

struct Printer<'a>(&'a dyn Interpreter);

impl Observer for Printer<'_> {
    fn found(&mut self, finding: Finding) {
        // If nobody reads on, the summary fails to be written too.
        let _ = match finding {
            Finding::Damaged(what) => writeln!(io::stdout(), "damaged: {what}"),
            Finding::Lost(what) => writeln!(io::stdout(), "lost: {what}"),
        };
    }

    fn interrupted(&self) -> bool {
        self.0.interrupted()
    }
}
