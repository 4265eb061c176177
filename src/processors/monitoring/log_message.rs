use crate::java::text;
use crate::prelude::*;

processor! {
    /// Logs a message for each FlowFile.
    LogMessage = spec(STANDARD).needs_input().pure();
    properties {
        /// `trace`, `debug`, `info`, `warn` or `error`, in any letter case.
        level: Expr<Level> = key("Log Level").formerly("log-level").default("info"),
        /// Goes directly before the message.
        prefix: Option<Expr<Text>> = key("Log Prefix").formerly("log-prefix").non_empty(),
        /// What to log.
        message: Option<Expr<Text>> = key("Log Message").formerly("log-message").non_empty(),
    }
    relationships {
        /// Every FlowFile.
        SUCCESS = "success",
    }
}

impl Processor for LogMessage {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        let level = self.level.eval(&file)?;
        if session.context().logs(level) {
            let evaluate = |part: &Option<Expr<Text>>| part.as_ref().map(|part| part.eval(&file)).transpose();
            let prefix = evaluate(&self.prefix)?.filter(|prefix| !text::is_blank(prefix)).unwrap_or_default();
            let message = evaluate(&self.message)?.unwrap_or_default();
            session.context().log_about(level, format_args!("{prefix}{message}"), Some(file.uuid()), None);
        }
        session.route(file, SUCCESS);
        Ok(())
    }
}
