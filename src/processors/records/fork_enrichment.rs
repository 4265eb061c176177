use crate::flowfile::new_uuid;
use crate::prelude::*;

pub(super) const GROUP: &str = "enrichment.group.id";
pub(super) const ROLE: &str = "enrichment.role";

processor! {
    /// Makes a pair of each FlowFile, so that one can be turned into enrichment data and JoinEnrichment can unite them.
    ForkEnrichment = spec(STANDARD)
        .needs_input()
        .pure()
        .writes(GROUP, "An identifier that the pair shares.")
        .writes(ROLE, "`ORIGINAL` or `ENRICHMENT`.");
    properties {}
    relationships {
        /// The FlowFile itself.
        ORIGINAL = "original",
        /// Its copy.
        ENRICHMENT = "enrichment",
    }
}

impl Processor for ForkEnrichment {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        file.set(GROUP, new_uuid());
        let copy = file.copy();
        session.route(file.with(ROLE, "ORIGINAL"), ORIGINAL);
        session.route(copy.with(ROLE, "ENRICHMENT"), ENRICHMENT);
        Ok(())
    }
}
