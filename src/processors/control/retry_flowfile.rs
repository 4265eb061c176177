use crate::java::text;
use crate::prelude::*;

const LIMIT: &str = "Maximum Retries";

processor! {
    /// Counts in an attribute how often a FlowFile has come by, so that a loop of retries ends.
    RetryFlowFile = spec(STANDARD)
        .needs_input()
        .pure()
        .auto_terminates(FAILURE)
        .writes("flowfile.retries", "The count, under the name that is configured.")
        .writes("flowfile.retries.uuid", "The identifier of the processor that counts.");
    properties {
        /// The attribute that holds the count.
        attribute: Env<Text> = key("Retry Attribute").formerly("retry-attribute").default("flowfile.retries").non_empty(),
        /// How often a FlowFile may take `retry`.
        limit: Expr<i32> = key(LIMIT).formerly("maximum-retries").default("3"),
        /// Whether a retry waits for the penalty duration.
        penalize: bool = key("Penalize Retries").formerly("penalize-retries").default("true"),
        /// Whether a count that is no number sends the FlowFile to `failure`, rather than starting again.
        strict: bool = key("Fail on Nonnumerical Overwrite").formerly("Fail on Non-numerical Overwrite").default("false"),
        /// What happens to a FlowFile that carries another processor's count.
        reuse: Reuse = key("Reuse Mode").formerly("reuse-mode").default("fail"),
        /// An attribute for FlowFiles that exceed the limit: the key is its name. A blank value sets nothing.
        on_exceeded: Dynamic<Expr<Text>> = dynamic().non_empty(),
    }
    relationships {
        /// FlowFiles that may be tried again.
        RETRY = "retry",
        /// FlowFiles that have used up their retries. Their count is removed.
        EXCEEDED = "retries_exceeded",
        /// The count or the limit is no number, or the count is another processor's.
        FAILURE = "failure",
    }
    state {
        /// The attribute that says who counts.
        owner_attribute: Text,
    }
}

choices!(Reuse {
    /// It goes to `failure`.
    Fail = "fail" shown "Fail on Reuse",
    /// The count starts again, with a warning.
    Warn = "warn" shown "Warn on Reuse",
    /// The count starts again.
    Reset = "reset" shown "Reset Reuse",
});

impl Processor for RetryFlowFile {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        if let Some(limit @ ..1) = self.limit.constant() {
            config.report(Some(LIMIT), Cause::malformed(&limit.to_string(), "a whole number of 1 or more"));
        }
        self.owner_attribute = format!("{}.uuid", *self.attribute).into();
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        match self.attempt(&file, session).and_then(|attempt| Ok((attempt, self.limit.eval(&file)?))) {
            Err(error @ Error::Expression(_)) => return Err(error),
            Err(cause) => session.fail(file, cause),
            Ok((attempt, limit)) if attempt > limit.into() => {
                for attribute in &self.on_exceeded {
                    let value = attribute.value.eval(&file)?;
                    if !text::is_blank(&value) {
                        file.set(&attribute.name, value);
                    }
                }
                file.unset(&self.attribute);
                file.unset(&self.owner_attribute);
                session.route(file, EXCEEDED);
            }
            Ok((attempt, _)) => {
                let file =
                    file.with(&*self.attribute, attempt).with(&self.owner_attribute, &session.context().component().id);
                if self.penalize { session.route_penalized(file, RETRY) } else { session.route(file, RETRY) }
            }
        }
        Ok(())
    }
}

impl RetryFlowFile {
    /// Which retry this would be, counting from 1.
    fn attempt(&self, file: &FlowFile, session: &Session) -> Result<i64> {
        let earlier = match file.get(&self.attribute).map_or(Ok(0), |count| text::trim(count).parse::<i32>()) {
            Err(_) if self.strict => return Err(Error::data(format_args!("{:?} holds no count", *self.attribute))),
            count => count.unwrap_or(0),
        };
        let owner = file.get(&self.owner_attribute).filter(|owner| !text::is_blank(owner));
        if owner.is_none_or(|owner| owner == session.context().component().id) {
            return Ok(i64::from(earlier) + 1);
        }
        let clash = format!("another processor counts its retries in {:?}", *self.attribute);
        let level = match self.reuse {
            Reuse::Fail => return Err(Error::Data(clash)),
            Reuse::Warn => Level::Warn,
            Reuse::Reset => Level::Debug,
        };
        session.log_about(level, file, format_args!("{clash}; the count starts again"));
        Ok(1)
    }
}
