use crate::prelude::*;

processor! {
    /// Cuts bytes off the start and the end of the content, without copying the rest.
    ModifyBytes = spec(STANDARD).needs_input().pure();
    properties {
        /// How much to cut off the start.
        start: Expr<DataSize> = key("Start Offset").default("0 B"),
        /// How much to cut off the end.
        end: Expr<DataSize> = key("End Offset").default("0 B"),
        /// Whether to cut everything, whatever the offsets are.
        remove_all: bool = key("Remove All Content").default("false"),
    }
    relationships {
        /// The FlowFile, with what is left of its content.
        SUCCESS = "success",
    }
}

impl Processor for ModifyBytes {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let kept = self.start.eval(&file)?.0..file.size().saturating_sub(self.end.eval(&file)?.0);
        file.set_content(if self.remove_all || kept.is_empty() {
            Content::default()
        } else {
            file.content().slice(kept)
        });
        session.route(file, SUCCESS);
        Ok(())
    }
}
