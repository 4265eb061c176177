use std::borrow::Cow;

use indexmap::IndexMap;

use crate::expression::{self, ResultType};
use crate::java::charset::{Charset, Writer};
use crate::java::regex::{Captures, Flags, Regex};
use crate::java::text;
use crate::prelude::*;

const ROUTE: &str = "RouteText.Route";
const GROUP: &str = "RouteText.Group";

processor! {
    /// Sorts the lines of a text into new FlowFiles, one for each route and group.
    ///
    /// Every line is written unchanged to some route, so a blank line is tested and routed like any other.
    ///
    /// Unlike NiFi, it leaves UTF-8's byte order mark out when it tests and groups the first line. It writes UTF-16's
    /// once, not before every line.
    RouteText = spec(STANDARD)
        .needs_input()
        .pure()
        .writes(ROUTE, "The relationship taken.")
        .writes(GROUP, "What the grouping expression captured, joined by commas.");
    properties {
        /// How the conditions choose a relationship.
        routing: Routing = key("Routing Strategy").default("Route to each matching Property Name"),
        /// What each condition's value means.
        matching: Matching = key("Matching Strategy"),
        /// The content's encoding.
        charset: Charset = key("Character Set").default("UTF-8"),
        /// Whether a line is trimmed before it is tested. It is written unchanged.
        trim: bool = key("Ignore Leading/Trailing Whitespace").default("true"),
        /// Whether letter case is ignored. An expression is not affected.
        ignore_case: bool = key("Ignore Case").default("false"),
        /// A pattern for the whole line. Lines go to the same FlowFile only if its groups capture the same.
        grouping: Option<Regex> = key("Grouping Regular Expression"),
        /// One condition: the key is its route's name.
        conditions: Dynamic<Expr<Text>> = dynamic().non_empty(),
    }
    relationships {
        /// The FlowFile that came in.
        ORIGINAL = "original",
        /// The lines that took no other route.
        UNMATCHED = "unmatched",
        /// The lines that met all or any of the conditions, as the strategy asks.
        MATCHED = "matched",
    }
    state {
        /// For each condition, its regular expression if that is the same for every FlowFile.
        patterns: Vec<Option<Regex>>,
    }
}

choices!(Routing {
    /// Send a line to each route whose condition it meets.
    ByName = "Route to each matching Property Name",
    /// Send it to `matched` if it meets every condition.
    All = "Route to 'matched' if line matches all conditions",
    /// Send it to `matched` if it meets at least one.
    Any = "Route to 'matched' if lines matches any condition",
});

choices!(Matching {
    /// A boolean expression, which sees `line` and `lineNo`.
    Expression = "Satisfies Expression",
    /// The line's start.
    Prefix = "Starts With",
    /// The line's end.
    Suffix = "Ends With",
    /// A part of the line.
    Part = "Contains",
    /// The whole line.
    Whole = "Equals",
    /// A pattern for the whole line.
    WholePattern = "Matches Regular Expression",
    /// A pattern for a part of the line.
    PartPattern = "Contains Regular Expression",
});

/// A condition, made ready for one FlowFile.
enum Test<'a> {
    Expression(&'a Expr<Text>),
    Literal(String),
    Pattern(Regex),
}

/// What each group captured; empty for a line that the grouping expression does not match.
type Group = Vec<Option<Text>>;

impl Processor for RouteText {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        for condition in &self.conditions {
            let pattern = match (self.matching, condition.value.constant()) {
                (Matching::WholePattern | Matching::PartPattern, Some(pattern)) => self.compile(pattern).map(Some),
                (Matching::Expression, _)
                    if condition.value.expression().result_type() != Some(ResultType::Boolean) =>
                {
                    Err(Cause::invalid("it is not one boolean expression", "write, say, ${line:contains('x')}"))
                }
                _ => Ok(None),
            };
            self.patterns.push(config.accept(Some(&condition.name), pattern).flatten());
        }
        if self.grouping.as_ref().is_some_and(|grouping| grouping.group_count() == 0) {
            return Err(Cause::invalid("the grouping expression captures nothing", "put a group in it"));
        }
        if self.conditions.is_empty() {
            return Err(Cause::invalid("there is no condition", "add a property for each route"));
        }
        Ok(())
    }

    fn relationships(&self, declared: Vec<Relationship>) -> Vec<Relationship> {
        match self.routing {
            Routing::ByName => self.conditions.relationships().chain([ORIGINAL, UNMATCHED]).collect(),
            Routing::All | Routing::Any => declared,
        }
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let routes = self.sort(&file)?;
        file.share();
        for (route, groups) in routes {
            let mut groups = Vec::from_iter(groups);
            text::hash_order_by(&mut groups, 16, |(group, _)| java_hash(group));
            for (group, output) in groups {
                let label = group.iter().map(|value| value.as_deref().unwrap_or("")).collect::<Vec<_>>().join(", ");
                let part = file.child(output.finish()?.finish()?).with(ROUTE, &route).with(GROUP, label);
                session.route(part, route.clone());
            }
        }
        session.route(file.with(ROUTE, &ORIGINAL), ORIGINAL);
        Ok(())
    }
}

/// What decides the order in which NiFi emits groups.
fn java_hash(group: &Group) -> i32 {
    let hashes = group.iter().map(|value| value.as_deref().map_or(0, text::hash_code));
    hashes.fold(1_i32, |hash, next| hash.wrapping_mul(31).wrapping_add(next)).wrapping_add(31)
}

impl RouteText {
    fn compile(&self, pattern: &str) -> Result<Regex, Cause> {
        Ok(Regex::with_flags(pattern, Flags::CASE_INSENSITIVE.when(self.ignore_case))?)
    }

    fn tests(&self, file: &FlowFile) -> Result<Vec<Test<'_>>> {
        let conditions = self.conditions.iter().zip(&self.patterns);
        conditions
            .map(|(condition, pattern)| {
                Ok(match (pattern, self.matching) {
                    (Some(pattern), _) => Test::Pattern(pattern.clone()),
                    (_, Matching::Expression) => Test::Expression(&condition.value),
                    (_, Matching::WholePattern | Matching::PartPattern) => {
                        Test::Pattern(self.compile(&condition.value.eval(file)?).map_err(Error::data)?)
                    }
                    _ => Test::Literal(self.fold(&condition.value.eval(file)?).into_owned()),
                })
            })
            .collect()
    }

    fn fold<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.ignore_case { text.to_lowercase().into() } else { text.into() }
    }

    fn sort(&self, file: &FlowFile) -> Result<IndexMap<Relationship, IndexMap<Group, Writer<ContentWriter>>>> {
        let tests = self.tests(file)?;
        let mut routes: IndexMap<_, IndexMap<_, _>> = IndexMap::new();
        let (mut variables, mut targets) = (Attributes::default(), Vec::new());
        let mut lines = self.charset.lines(file.content().reader()?);
        for number in 1_u64.. {
            let Some(line) = lines.next_line()? else { break };
            let whole = line.text();
            let bare = whole.strip_prefix('\u{FEFF}').filter(|_| number == 1).unwrap_or(&whole);
            // Untrimmed, an empty line keeps the first character of its terminator, as in NiFi.
            let end = (bare.len() - line.terminator().len()).max(1).min(bare.len());
            let subject = if self.trim { text::trim(bare) } else { &bare[..end] };
            if self.matching == Matching::Expression {
                variables.extend([("line", Text::new(bare)), ("lineNo", number.into_text())]);
            }
            let context = expression::Context { variables: Some(&variables), ..file.into() };
            self.choose(tests.iter().map(|test| self.passes(test, subject, context)), &mut targets)?;
            let group = self.group(subject)?;
            for target in targets.drain(..) {
                let output = routes.entry(target).or_default().entry(group.clone());
                output.or_insert_with(|| self.charset.writer(ContentWriter::default())).write_all(whole.as_bytes())?;
            }
        }
        Ok(routes)
    }

    fn choose(&self, outcomes: impl Iterator<Item = Result<bool>>, targets: &mut Vec<Relationship>) -> Result<()> {
        let mut otherwise = if self.routing == Routing::All { MATCHED } else { UNMATCHED };
        for (condition, outcome) in self.conditions.iter().zip(outcomes) {
            otherwise = match (self.routing, outcome?) {
                (Routing::Any, true) => MATCHED,
                (Routing::All, false) => UNMATCHED,
                (routing, met) => {
                    targets.extend((met && routing == Routing::ByName).then(|| condition.relationship()));
                    continue;
                }
            };
            break;
        }
        if targets.is_empty() {
            targets.push(otherwise);
        }
        Ok(())
    }

    fn passes(&self, test: &Test, line: &str, context: expression::Context) -> Result<bool> {
        Ok(match (test, self.matching) {
            (Test::Expression(condition), _) => *condition.eval_with(context)? == "true",
            (Test::Pattern(pattern), Matching::WholePattern) => pattern.matches(line)?,
            (Test::Pattern(pattern), _) => pattern.is_found_in(line)?,
            (Test::Literal(value), Matching::Prefix) => self.fold(line).starts_with(value),
            (Test::Literal(value), Matching::Suffix) => self.fold(line).ends_with(value),
            (Test::Literal(value), Matching::Part) => self.fold(line).contains(value),
            (Test::Literal(value), _) => self.fold(line) == value.as_str(),
        })
    }

    fn group(&self, line: &str) -> Result<Group> {
        let Some(grouping) = &self.grouping else {
            return Ok(Group::new());
        };
        let captured =
            |captures: Captures| (1..=grouping.group_count()).map(|group| captures.get(group).map(Text::new)).collect();
        Ok(grouping.captures_whole(line)?.map(captured).unwrap_or_default())
    }
}
