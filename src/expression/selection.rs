//! The subjects that stand for several values, such as `allAttributes`.

use super::call::{ANY, Argument, Arguments, Call, Compile, Kind, Tally};
use super::context::Scope;
use super::node::Node;
use super::value::{Value, check_size};
use super::{EvalError, ParseError, Result, ResultType};
use crate::java::regex::Regex;
use crate::java::text;

/// The most combinations of values in selections that lie within each other.
const MAX_REPEATS: usize = 100_000_000;

pub struct Selector {
    pub name: &'static str,
    /// Whether one value that meets the condition is enough.
    any: bool,
    source: Source,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Named,
    Matching,
    Delineated,
}

pub const SELECTORS: &[Selector] = &[
    Selector { name: "anyAttribute", any: true, source: Source::Named },
    Selector { name: "allAttributes", any: false, source: Source::Named },
    Selector { name: "anyMatchingAttribute", any: true, source: Source::Matching },
    Selector { name: "allMatchingAttributes", any: false, source: Source::Matching },
    Selector { name: "anyDelineatedValue", any: true, source: Source::Delineated },
    Selector { name: "allDelineatedValues", any: false, source: Source::Delineated },
];

impl Selector {
    pub fn find(name: &str) -> Option<&'static Self> {
        SELECTORS.iter().find(|selector| selector.name == name)
    }
}

pub struct Selection {
    selector: &'static Selector,
    column: usize,
    arguments: Vec<Argument>,
}

impl Selection {
    pub fn new(selector: &'static Selector, column: usize, nodes: Vec<Node>) -> Result<Self, ParseError> {
        let (function, given) = (selector.name, nodes.len());
        let least = if selector.source == Source::Delineated { 2 } else { 1 };
        if given < least {
            let expected = format!("{least} or more arguments");
            return Err(ParseError::ArgumentCount { function, column, expected, given });
        }
        let argument = |(index, node)| {
            let refuse = |cause: &str| Err(ParseError::BadArgument { function, column, cause: cause.to_owned() });
            let kind: Kind = match (selector.source, &node) {
                (_, Node::Constant(value)) if !matches!(value, Value::Text(_)) => return refuse("it takes strings"),
                (Source::Named, Node::Constant(Value::Text(name))) if text::trim(name).is_empty() => {
                    return refuse("an attribute's name cannot be blank");
                }
                (Source::Matching, _) => Regex::CHECKED,
                (Source::Delineated, _) if index == 1 => Regex::UNCHECKED,
                _ => ANY,
            };
            Argument::new(node, kind, function, column)
        };
        Ok(Self { selector, column, arguments: nodes.into_iter().enumerate().map(argument).collect::<Result<_, _>>()? })
    }

    /// Refuses calls that do not make one result of the values.
    pub fn check(&self, calls: &[Call]) -> Result<(), ParseError> {
        match calls.last() {
            Some(last) if last.function.result == ResultType::Boolean || (last.reduces() && !self.selector.any) => {
                Ok(())
            }
            _ => Err(ParseError::Unreduced { function: self.selector.name, column: self.column }),
        }
    }

    /// Passes each value through the calls, until the result is certain.
    pub fn evaluate(&self, calls: &[Call], scope: &Scope) -> Result<Value> {
        let mut values = self.values(scope).map_err(|error| error.at(self.selector.name, self.column))?;
        if values.is_empty() {
            values.push(Value::Null);
        }
        let scope = &Scope { repeats: scope.repeats.saturating_mul(values.len()), ..*scope };
        if scope.repeats > MAX_REPEATS {
            let error =
                EvalError::new(format_args!("it and those around it select more than {MAX_REPEATS} combinations"));
            return Err(error.at(self.selector.name, self.column));
        }
        let reducer = calls.last().filter(|last| last.reduces());
        let mapping = &calls[..calls.len() - usize::from(reducer.is_some())];
        let (mut tally, mut running) = (Tally::default(), vec![Tally::default(); mapping.len()]);
        // A `join` that is not the last call gives all that it has so far, for each value. Those texts count together.
        let mut rejoined = 0;
        for (index, mut value) in values.into_iter().enumerate() {
            for (call, tally) in mapping.iter().zip(&mut running) {
                value = if call.reduces() {
                    call.gather(tally, value, scope)?;
                    let total = call.total(tally);
                    rejoined += if let Value::Text(text) = &total { text.len() } else { 0 };
                    check_size(rejoined).map_err(|error| error.at(self.selector.name, self.column))?;
                    total
                } else {
                    call.apply(value, scope)?
                };
            }
            match (reducer, value.boolean()) {
                (Some(reducer), _) => reducer.gather(&mut tally, value, scope)?,
                (None, Some(truth)) if truth == self.selector.any => return Ok(truth.into()),
                (None, None) if index == 0 => return Ok(false.into()),
                (None, _) => {}
            }
        }
        Ok(reducer.map_or(Value::Boolean(!self.selector.any), |reducer| reducer.total(&tally)))
    }

    fn values(&self, scope: &Scope) -> Result<Vec<Value>> {
        let arguments = Arguments { list: &self.arguments, scope };
        let mut values = Vec::new();
        match self.selector.source {
            Source::Named => {
                for index in 0..arguments.count() {
                    values.push(arguments.text(index)?.and_then(|name| scope.look_up(&name)).into());
                }
            }
            Source::Matching => {
                let names = scope.names();
                for index in 0..arguments.count() {
                    let pattern = arguments.required(index, Arguments::compiled::<Regex>)?;
                    for name in &names {
                        if pattern.matches(name).map_err(EvalError::new)? {
                            values.push(scope.look_up(name).into());
                        }
                    }
                }
            }
            Source::Delineated => {
                if let Some(list) = arguments.text(0)?
                    && let Some(delimiter) = arguments.compiled::<Regex>(1)?
                {
                    values.extend(delimiter.split(&list, 0).map_err(EvalError::new)?.into_iter().map(Value::from));
                }
            }
        }
        Ok(values)
    }
}
