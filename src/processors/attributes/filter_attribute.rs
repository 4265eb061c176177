use crate::java::regex::Regex;
use crate::java::text;
use crate::prelude::*;

const MATCHING: &str = "Attribute Matching Strategy";

processor! {
    /// Keeps or removes the attributes that a list or a pattern names. `uuid` always stays.
    FilterAttribute = spec(STANDARD).needs_input().pure();
    properties {
        /// What becomes of the attributes that match.
        mode: Mode = key("Filter Mode").default("Retain"),
        /// How the attributes are named.
        _matching: Matching = key(MATCHING).default("Enumerate attributes"),
        /// Names, separated by commas. Space around a name is ignored.
        names: Option<Expr<Text>> = key("Filtered Attributes").required().non_blank().depends_on(MATCHING, [Matching::List]),
        /// A regular expression for whole names.
        pattern: Option<Expr<Regex>> = key("Filtered Attributes Pattern").required().depends_on(MATCHING, [Matching::Pattern]),
    }
    relationships {
        /// Every FlowFile.
        SUCCESS = "success",
    }
}

choices!(Mode {
    /// Keep them, and remove the others.
    Retain = "Retain",
    /// Remove them.
    Remove = "Remove",
});

choices!(Matching {
    /// By a list.
    List = "Enumerate attributes",
    /// By a regular expression.
    Pattern = "Use regular expression",
});

impl Processor for FilterAttribute {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let mut matched: Vec<Text> = Vec::new();
        if let Some(names) = &self.names {
            matched.extend(names.eval(&file)?.split(',').map(|name| text::trim(name).into()));
        }
        if let Some(pattern) = &self.pattern {
            matched = super::names_matching(&file, pattern)?;
        }
        file.retain(|name| matched.iter().any(|matched| matched == name) == (self.mode == Mode::Retain));
        session.route(file, SUCCESS);
        Ok(())
    }
}
