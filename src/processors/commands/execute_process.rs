use std::io::{self, BufReader};
use std::process::{Command, Stdio};
use std::thread;
use std::time::Instant;

use super::arguments::Delimiter;
use super::child::{Child, Output};
use crate::prelude::*;

/// A longer line is passed on, or logged, in pieces.
const LONGEST_LINE: usize = 8 << 20;

processor! {
    /// Runs a program, and makes a FlowFile of its output, if it has any. No shell is involved.
    ///
    /// A program that is running when the processor stops is killed.
    ///
    /// Unlike NiFi, a program that cannot be started fails the run, and an exit status other than 0 is warned of.
    ExecuteProcess = spec(STANDARD)
        .source()
        .writes("command", "The program.")
        .writes("command.arguments", "Its arguments.");
    properties {
        /// The program: a path, or a name that is looked for in `PATH`.
        program: Env<Text> = key("Command").non_empty(),
        /// The arguments, divided by the delimiter, tabs and line breaks, except between double quotes.
        arguments: Option<Expr<Text>> = key("Command Arguments").environment_only().non_empty(),
        /// For a program that runs on: the whole lines that it writes in each such period become a FlowFile.
        batch: Option<Duration> = key("Batch Duration"),
        /// Whether the error output joins the output. Otherwise it is logged.
        redirect_errors: bool = key("Redirect Error Stream").default("false"),
        /// The folder to run in. It is created if need be.
        folder: Option<Env<Text>> = key("Working Directory"),
        /// The character between two arguments.
        delimiter: Delimiter = key("Argument Delimiter").default(" "),
        /// The `mime.type` of the output, unless there is a Batch Duration.
        mime_type: Option<Text> = key("MIME Type").formerly("Output MIME type").non_empty(),
        /// An environment variable.
        variables: Dynamic<Text> = dynamic().non_empty(),
    }
    relationships {
        /// The output.
        SUCCESS = "success",
    }
    state {
        context: Option<Arc<Context>>,
        running: Mutex<Option<Running>>,
        /// The end of the last batch, before which a program that has ended is not started again.
        rest_until: Mutex<Option<Instant>>,
    }
}

struct Running {
    child: Child,
    arguments: Option<Text>,
    /// What has been read of a line that has not ended.
    line: Vec<u8>,
    after_return: bool,
}

impl Processor for ExecuteProcess {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        self.context = Some(config.context().clone());
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let (mut slot, mut deadline) = (self.running.lock(), self.rest_until.lock());
        let mut running = match slot.take() {
            Some(running) => running,
            None if deadline.is_some_and(|end| Instant::now() < end) => {
                session.back_off();
                return Ok(());
            }
            None => self.launch()?,
        };
        *deadline = self.batch.map(|batch| Instant::now() + batch.max(Duration::from_millis(1)));
        let mut output = ContentWriter::default();
        let ended = loop {
            match running.child.read(*deadline, session)? {
                Output::Bytes(bytes) if self.batch.is_some() => running.pass_lines(&bytes, &mut output)?,
                Output::Bytes(bytes) => output.write_all(&bytes)?,
                Output::Closed if !running.line.is_empty() => running.pass_lines(b"\n", &mut output)?,
                Output::Closed => break true,
                Output::Late => break false,
            }
        };
        if output.written() > 0 {
            session.route(self.describe(FlowFile::new(output.finish()?), &running, session.context()), SUCCESS);
        }
        if !ended {
            session.has_more();
            *slot = Some(running);
        } else if let status @ 1.. = running.child.wait(session)? {
            session.log(Level::Warn, format_args!("{} ended with status {status}", *self.program));
        }
        Ok(())
    }

    fn stop(&mut self, _: &Context) {
        (self.running, self.rest_until) = Default::default();
    }
}

impl ExecuteProcess {
    fn launch(&self) -> Result<Running> {
        let arguments = self
            .arguments
            .as_ref()
            .map(|text| text.eval_with(&Attributes::default()).map(|text| text.clone()))
            .transpose()?;
        let mut command = Command::new(&*self.program);
        command.args(arguments.iter().flat_map(|text| self.delimiter.split(text)));
        command.envs(self.variables.iter().map(|named| (&named.name, &named.value)));
        let errors = self.context.clone().filter(|_| !self.redirect_errors).map(logging_pipe).transpose()?;
        let child = Child::start(command, self.folder.as_ref().map(|folder| folder.as_str()), None, errors)?;
        Ok(Running { child, arguments, line: Vec::new(), after_return: false })
    }

    fn describe(&self, mut file: FlowFile, running: &Running, context: &Context) -> FlowFile {
        if let Some(arguments) = &running.arguments {
            file.set("command.arguments", context.redact(arguments.to_string()));
        }
        if let Some(mime_type) = self.mime_type.as_ref().filter(|_| self.batch.is_none()) {
            file.set(MIME_TYPE, mime_type);
        }
        file.with("command", context.redact(self.program.to_string()))
    }
}

impl Running {
    /// Writes the lines that these bytes complete, each ended by a line feed.
    fn pass_lines(&mut self, bytes: &[u8], output: &mut ContentWriter) -> io::Result<()> {
        for &byte in bytes {
            if std::mem::replace(&mut self.after_return, byte == b'\r') && byte == b'\n' {
                continue;
            }
            let byte = if byte == b'\r' { b'\n' } else { byte };
            self.line.push(byte);
            if byte == b'\n' || self.line.len() == LONGEST_LINE {
                output.write_all(&self.line)?;
                self.line.clear();
            }
        }
        Ok(())
    }
}

/// A pipe whose lines are logged as warnings.
fn logging_pipe(context: Arc<Context>) -> io::Result<Stdio> {
    let (reader, writer) = io::pipe()?;
    thread::Builder::new().spawn(move || {
        let (mut reader, mut line) = (BufReader::new(reader), Vec::new());
        while reader.by_ref().take(LONGEST_LINE as u64).read_until(b'\n', &mut line).is_ok_and(|count| count > 0) {
            if !line.trim_ascii().is_empty() {
                context.log(Level::Warn, String::from_utf8_lossy(line.trim_ascii_end()));
            }
            line.clear();
        }
    })?;
    Ok(writer.into())
}
