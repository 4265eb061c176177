use crate::prelude::*;

const INDEX: &str = "copy.index";
const MAX_COPIES: i32 = 1_000_000;

processor! {
    /// Sends on a FlowFile together with copies of it, which share its content.
    DuplicateFlowFile = spec(STANDARD).needs_input().pure().writes(INDEX, "0 on the original, and from 1 on the copies.");
    properties {
        /// How many copies to add, at most a million.
        copies: Expr<i32> = key("Number of Copies").default("100"),
    }
    relationships {
        /// The copies, and then the original.
        SUCCESS = "success",
    }
}

impl Processor for DuplicateFlowFile {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        match self.copies.constant() {
            Some(..0) => Err(Cause::invalid("the number of copies is negative", "give 0 or more")),
            Some(&copies) if copies > MAX_COPIES => Err(Cause::unsupported(too_many(copies), "ask for fewer")),
            _ => Ok(()),
        }
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let copies = self.copies.eval(&file)?;
        if copies > MAX_COPIES {
            return Err(Error::Data(too_many(copies)));
        }
        file.share();
        for index in 1..=copies {
            session.route(file.copy().with(INDEX, index), SUCCESS);
        }
        session.route(file.with(INDEX, 0), SUCCESS);
        Ok(())
    }
}

fn too_many(copies: i32) -> String {
    format!("{copies} copies are more than the limit of {MAX_COPIES}")
}
