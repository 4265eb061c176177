use std::io::{self, Write};

use clap::Args;
use serde_json::json;

use super::{Interpreter, Stop};

/// Write a Python processor, its test and a flow into a new folder
#[derive(Args)]
pub struct NewCommand {
    /// The processor's class name, such as CleanAddress
    name: String,
    /// The folder to write [default: NAME]
    #[arg(long, short, value_name = "DIR")]
    output: Option<String>,
}

impl NewCommand {
    pub(super) fn execute(&self, interpreter: &dyn Interpreter) -> Result<(), Stop> {
        let arguments = json!({ "name": self.name, "output": self.output });
        let written = interpreter.call("headrace._authoring.scaffold", "new", arguments).map_err(Stop::Failed)?;
        Ok(writeln!(io::stdout(), "{written}")?)
    }
}
