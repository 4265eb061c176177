mod rows;
mod rules;

use rows::{Dialect, Rows};
use rules::{Checker, Rules};

use crate::prelude::*;

const STRATEGY: &str = "Validation Strategy";
const VALID_LINES: &str = "count.valid.lines";
const INVALID_LINES: &str = "count.invalid.lines";
const TOTAL_LINES: &str = "count.total.lines";
const MESSAGE: &str = "validation.error.message";

processor! {
    /// Checks each column of a CSV file against a rule, in the notation of Super CSV's cell processors.
    ///
    /// The rules are `ParseBigDecimal()`, `ParseBool()`, `ParseChar()`, `ParseDate("pattern")`, `ParseDouble()`,
    /// `ParseInt()`, `ParseLong()`, `DMinMax(a,b)`, `LMinMax(a,b)`, `Equals()`, `ForbidSubStr("a","b")`,
    /// `RequireSubStr("a","b")`, `IsIncludedIn("a","b")`, `NotNull()`, `StrNotNullOrEmpty()`, `Strlen(a,b)`,
    /// `StrMinMax(a,b)`, `StrRegEx("pattern")`, `RequireHashCode(a,b)`, `Unique()` and `UniqueHashCode()`. Each refuses an
    /// empty cell, unless it is inside `Optional(...)`. `Null` takes anything.
    ///
    /// Unlike NiFi, it does not count one line too many when all lines are valid or all are invalid, and it reads past
    /// a byte order mark.
    ValidateCsv = spec(STANDARD)
        .needs_input()
        .pure()
        .writes(VALID_LINES, "Line by line, how many rows are valid.")
        .writes(INVALID_LINES, "Line by line, how many are not.")
        .writes(TOTAL_LINES, "Line by line, how many there are.")
        .writes(MESSAGE, "What is wrong with the first invalid row.");
    properties {
        /// A rule for each column, with commas between. Without any, a row need only be as long as the header.
        rules: Option<Expr<Rules>> = key("Schema").formerly("validate-csv-schema"),
        /// An attribute that is checked instead of the content.
        source: Option<Env<Text>> = key("CSV Source Attribute").depends_on(STRATEGY, [Strategy::Whole]).non_blank(),
        /// Whether the first row is a header.
        has_header: bool = key("Header").formerly("validate-csv-header").default("true"),
        /// The character between values.
        delimiter: Expr<Text> = key("Delimiter Character").formerly("validate-csv-delimiter").default(",").non_empty(),
        /// The character around a value that holds special characters.
        quote: Expr<Text> = key("Quote Character").formerly("validate-csv-quote").default("\"").non_empty(),
        /// On how many lines a quoted value may lie, or 0 for any number.
        max_lines: u32 = key("Max Lines Per Row").default("0"),
        /// What is written between rows. Any line break is read.
        line_end: Expr<Text> = key("End of Line Symbols").formerly("validate-csv-eol").default("\\n").non_empty(),
        /// What is routed.
        strategy: Strategy = key(STRATEGY).formerly("validate-csv-strategy").default("FlowFile validation"),
        /// Whether the message names every fault of the row, rather than the first.
        all_faults: bool = key("Include Violations").formerly("validate-csv-violations").default("false"),
    }
    relationships {
        /// The valid FlowFile, or the valid rows.
        VALID = "valid",
        /// The invalid FlowFile, or the invalid rows.
        INVALID = "invalid",
    }
}

choices!(Strategy {
    /// The valid rows and the invalid ones, each under the header.
    Lines = "Line by line validation",
    /// The FlowFile as it is.
    Whole = "FlowFile validation",
});

/// Rows on their way to one relationship.
#[derive(Default)]
struct Part {
    writer: ContentWriter,
    count: u64,
}

impl Part {
    fn push(&mut self, row: &[u8], line_end: &str) -> Result<()> {
        if self.writer.written() > 0 {
            self.writer.write_all(line_end.as_bytes())?;
        }
        Ok(self.writer.write_all(row)?)
    }
}

impl Processor for ValidateCsv {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        if self.rules.is_none() && !self.has_header {
            return Err(Cause::invalid("there is neither a Schema nor a header to check against", "set one of them"));
        }
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        let mut parts = (self.strategy == Strategy::Lines).then(<[Part; 2]>::default);
        let fault = self.check(session, &file, parts.as_mut())?;
        let Some([valid, invalid]) = parts else {
            match fault {
                Some(fault) => session.route(file.with(MESSAGE, fault), INVALID),
                None => session.route(file, VALID),
            }
            return Ok(());
        };
        let total = valid.count + invalid.count;
        let child = |part: Part, name: &str| -> Result<FlowFile> {
            Ok(file.child(part.writer.finish()?).with(name, part.count).with(TOTAL_LINES, total))
        };
        if valid.count > 0 || fault.is_none() {
            session.route(child(valid, VALID_LINES)?, VALID);
        }
        if let Some(fault) = fault {
            session.route(child(invalid, INVALID_LINES)?.with(MESSAGE, fault), INVALID);
        }
        session.remove(file);
        Ok(())
    }
}

impl ValidateCsv {
    /// The first fault. With `parts`, the valid and the invalid, it goes on to the end.
    fn check(&self, session: &Session, file: &FlowFile, mut parts: Option<&mut [Part; 2]>) -> Result<Option<String>> {
        let content = match &self.source {
            Some(name) => file.get(name).unwrap_or_default().into(),
            None => file.content().clone(),
        };
        let mut rows = Rows::new(&content, self.dialect(file)?)?;
        let line_end = self.line_end.eval(file)?.replace("\\n", "\n").replace("\\r", "\r").replace("\\t", "\t");
        let (mut first_fault, mut columns) = (None, None);
        if self.has_header && rows.advance()? {
            (first_fault, columns) = (rows.fault(), Some(rows.cells().count()));
            parts
                .iter_mut()
                .flat_map(|parts| parts.iter_mut())
                .try_for_each(|part| part.push(rows.raw(), &line_end))?;
        }
        let rules = self.rules.as_ref().map(|rules| rules.eval_with(file)).transpose()?;
        let unchecked = columns.map(Rules::any);
        let Some(rules) = rules.as_deref().or(unchecked.as_ref()) else {
            return Ok(Some("there is neither a Schema nor a header".into()));
        };
        let mut checker = Checker::new(rules);
        while (parts.is_some() || first_fault.is_none()) && rows.advance()? {
            if session.is_cancelled() {
                return Err(Error::Cancelled);
            }
            let fault = match rows.fault() {
                None => checker.check(&rows, self.all_faults && first_fault.is_none())?,
                fault => fault,
            };
            if let Some(parts) = &mut parts {
                let part = &mut parts[usize::from(fault.is_some())];
                part.push(rows.raw(), &line_end)?;
                part.count += 1;
            }
            first_fault = first_fault.or(fault);
        }
        Ok(first_fault)
    }

    fn dialect(&self, file: &FlowFile) -> Result<Dialect> {
        let first = |property: &Expr<Text>| -> Result<char> {
            property.eval(file)?.chars().next().ok_or_else(|| Error::data("the delimiter or the quote is empty"))
        };
        Ok(Dialect { delimiter: first(&self.delimiter)?, quote: first(&self.quote)?, max_lines: self.max_lines.into() })
    }
}
