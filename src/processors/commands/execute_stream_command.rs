use std::process::Command;
use std::sync::OnceLock;

use super::arguments::{Delimiter, unprotect};
use super::child::{Child, Output};
use crate::component::Setting;
use crate::expression;
use crate::platform::files::read_at;
use crate::prelude::*;

const STRATEGY: &str = "Command Arguments Strategy";
const SPLIT: &str = "Split Expression Results";
const NUMBERED: &str = "command.argument.";
const MOST_ERROR_BYTES: usize = 4000;

processor! {
    /// Runs a program for each FlowFile, with the content as its input. No shell is involved.
    ///
    /// A program that cannot be started fails the run. One that is running when the run is cancelled is killed.
    ///
    /// Unlike NiFi, what an expression gives within the Command Arguments is not searched for delimiters and quotes, so
    /// an attribute cannot add arguments. Split Expression Results, which NiFi does not have, turns that off.
    ExecuteStreamCommand = spec(STANDARD)
        .needs_input()
        .writes("execution.command", "The program.")
        .writes("execution.command.args", "Its arguments.")
        .writes("execution.status", "Its exit status.")
        .writes("execution.error", "The first 4000 bytes of its error output.");
    properties {
        /// The folder to run in. It is created if need be.
        folder: Option<Expr<Text>> = key("Working Directory"),
        /// The program: a path, or a name that is looked for in `PATH`.
        program: Expr<Text> = key("Command Path"),
        /// Where the arguments come from.
        strategy: Strategy = key(STRATEGY).formerly("argumentsStrategy").default("Command Arguments Property"),
        /// The arguments, divided by the delimiter, tabs and line breaks, except between double quotes.
        arguments: Option<Expr<Text>> = key("Command Arguments").depends_on(STRATEGY, [Strategy::Property]),
        /// The character between two arguments.
        delimiter: Delimiter = key("Argument Delimiter").default(";").depends_on(STRATEGY, [Strategy::Property]),
        /// Whether what an expression gives may be several arguments, as in NiFi. Unset is false.
        split_results: Option<bool> = key(SPLIT).depends_on(STRATEGY, [Strategy::Property]),
        /// Whether the program gets no input.
        ignore_input: bool = key("Ignore STDIN").default("false"),
        /// If set, the output goes into this attribute of the FlowFile itself, and `original` is the only relationship.
        destination: Option<Text> = key("Output Destination Attribute").non_empty(),
        /// The most bytes of output that the attribute gets.
        max_length: NonZeroU32 = key("Max Attribute Length").default("256"),
        /// The `mime.type` of the output.
        mime_type: Option<Text> = key("Output MIME Type").non_empty(),
        /// `command.argument.N` is the Nth argument, and may hold expressions. Any other is an environment variable.
        variables: Dynamic<Text> = dynamic(),
    }
    relationships {
        /// The output of a program whose exit status was 0.
        OUTPUT = "output stream",
        /// The output of a program that had another exit status.
        NONZERO = "nonzero status",
        /// The FlowFile that came in.
        ORIGINAL = "original",
    }
    state {
        numbered: Vec<Expr<Text>>,
        warned: OnceLock<()>,
    }
}

choices!(Strategy {
    /// From the Command Arguments.
    Property = "Command Arguments Property",
    /// From the properties named `command.argument.N`, each of which is one argument.
    Numbered = "Dynamic Property Arguments",
});

fn number_of(property: &str) -> Option<u32> {
    property.strip_prefix(NUMBERED)?.parse().ok()
}

impl Processor for ExecuteStreamCommand {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        let mut names: Vec<_> =
            self.variables.iter().filter_map(|named| Some((number_of(&named.name)?, &named.name))).collect();
        names.sort();
        for (_, name) in names {
            let argument = Expr::compile(config.written(name).map_or("", Text::as_str), &key(name), config);
            self.numbered.extend(config.accept(Some(name), argument));
        }
        Ok(())
    }

    fn relationships(&self, declared: Vec<Relationship>) -> Vec<Relationship> {
        if self.destination.is_some() { vec![ORIGINAL] } else { declared }
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let (program, (arguments, shown)) = (self.program.eval(&file)?, self.arguments(&file, session)?);
        let (output, status, errors) = self.execute(&program, arguments, &file, session)?;
        let redact = |text: String| session.context().redact(text);
        if status != 0 {
            session.log_about(
                Level::Error,
                &file,
                format_args!("{program} ended with status {status}: {}", errors.trim_end()),
            );
        }
        file.set("execution.command", redact(program.into()));
        file.set("execution.status", status);
        file.set("execution.error", redact(errors));
        if let Some(shown) = shown {
            file.set("execution.command.args", redact(shown));
        }
        if let Some(destination) = &self.destination {
            file.set(destination, String::from_utf8_lossy(&output.bytes()?));
        } else {
            self.mime_type.as_ref().inspect(|&mime_type| file.set(MIME_TYPE, mime_type));
            match status {
                0 => session.route(file.child(output), OUTPUT),
                _ => session.route_penalized(file.child(output), NONZERO),
            }
        }
        session.route(file, ORIGINAL);
        Ok(())
    }
}

impl ExecuteStreamCommand {
    /// The arguments, and the form in which an attribute shows them.
    fn arguments(&self, file: &FlowFile, session: &Session) -> Result<(Vec<String>, Option<String>)> {
        if self.strategy == Strategy::Numbered {
            let arguments = self
                .numbered
                .iter()
                .map(|argument| argument.eval(file).map(String::from))
                .collect::<Result<Vec<_>>>()?;
            let shown = arguments.join("\t").trim().to_owned();
            return Ok((arguments, Some(shown)));
        }
        let Some(arguments) = &self.arguments else {
            return Ok((Vec::new(), None));
        };
        let protect =
            |text: Text| if self.split_results == Some(true) { text } else { self.delimiter.protect(&text).into() };
        let text = arguments.eval_with(expression::Context { decorator: Some(&protect), ..file.into() })?;
        let shown = unprotect(&text);
        if shown.len() != text.len() && self.split_results.is_none() {
            let warning = format!(
                "an expression gave a delimiter or a quote, which NiFi would act on; set {SPLIT} to true or false"
            );
            self.warned.get_or_init(|| session.log_about(Level::Warn, file, warning));
        }
        Ok((if shown.trim().is_empty() { Vec::new() } else { self.delimiter.split(&text) }, Some(shown)))
    }

    /// The output, the exit status and the start of the error output.
    fn execute(
        &self,
        program: &str,
        arguments: Vec<String>,
        file: &FlowFile,
        session: &Session,
    ) -> Result<(Content, i32, String)> {
        let mut command = Command::new(program);
        let variables = self.variables.iter().filter(|named| number_of(&named.name).is_none());
        command.args(arguments).envs(variables.map(|named| (&named.name, &named.value)));
        let folder = self.folder.as_ref().map(|folder| folder.eval(file)).transpose()?;
        let (input, errors) = ((!self.ignore_input).then(|| file.content().clone()), tempfile::tempfile()?);
        let child = Child::start(command, folder.as_deref(), input, Some(errors.try_clone()?.into()))?;

        let limit = if self.destination.is_some() { self.max_length.get().into() } else { u64::MAX };
        let mut output = ContentWriter::default();
        while let Output::Bytes(bytes) = child.read(None, session)? {
            output.write_all(&bytes[..(limit - output.written()).min(bytes.len() as u64) as usize])?;
        }
        let status = child.wait(session)?;
        let mut start = [0; MOST_ERROR_BYTES];
        let length = read_at(&errors, &mut start, 0)?;
        Ok((output.finish()?, status, String::from_utf8_lossy(&start[..length]).into_owned()))
    }
}
