use crate::prelude::*;

processor! {
    /// Adds to a named counter for each FlowFile.
    UpdateCounter = spec(STANDARD).needs_input().pure();
    properties {
        /// Which counter.
        name: Expr<Text> = key("Counter Name").formerly("counter-name").non_empty(),
        /// How much to add. It may be negative.
        delta: Expr<i64> = key("Delta").formerly("delta").default("1"),
    }
    relationships {
        /// Every FlowFile.
        SUCCESS = "success",
    }
}

impl Processor for UpdateCounter {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        // NiFi allows 64 bits only to a computed delta.
        self.delta.constant().map_or(Ok(()), |delta| i32::parse(&delta.to_string()).map(drop))
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        session.count(self.name.eval(&file)?, self.delta.eval(&file)?);
        session.route(file, SUCCESS);
        Ok(())
    }
}
