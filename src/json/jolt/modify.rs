//! The three `modify` operations, which compute values in place.

use smol_str::{SmolStr, ToSmolStr};

use super::functions::{self, Cost, Function, Number};
use super::key::{Index, Key, Lookup, check_distinct};
use super::path::{Match, Path, Trail};
use super::pattern::Pattern;
use super::{Budget, SpecError, TransformError, alternatives, check_depth, failed, index, invalid};
use crate::java::text;
use crate::json::{Map, Value};

/// Where a `modify` writes. A key can choose for itself with the prefix `+`, `~` or `_`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Everywhere.
    Overwrite,
    /// Where the value is missing or null.
    Default,
    /// Where the value is missing.
    Define,
}

impl Mode {
    fn writes(self, present: Option<&Value>) -> bool {
        present.is_none_or(|value| self == Self::Overwrite || (self == Self::Default && value.is_null()))
    }
}

/// One object of the specification.
#[derive(Debug)]
pub(super) struct Modify {
    shape: Shape,
    literal: Vec<(SmolStr, Rule)>,
    computed: Vec<(Pattern, Rule)>,
    /// Whether the patterns leave alone what a literal key matches.
    exclusive: bool,
}

/// What the keys say about the value that they apply to.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Shape {
    Object,
    /// With the last index, up to which the array is padded.
    Array(Option<usize>),
    /// There is only a `*`.
    Unknown,
}

#[derive(Debug)]
struct Rule {
    mode: Mode,
    /// The key ends with `?`.
    only_if_present: bool,
    action: Action,
}

#[derive(Debug)]
enum Action {
    /// The first of these that has a value is written.
    Write(Vec<Source>),
    Nested(Modify),
}

#[derive(Debug)]
enum Source {
    Literal(Value),
    Lookup(Lookup),
    /// Without arguments, the function is given the present value.
    Call(Function, Cost, Option<Vec<Source>>),
    Nothing,
}

impl Modify {
    pub fn new(spec: &Map, mode: Mode) -> Result<Self, SpecError> {
        Self::nested(spec, mode, mode)
    }

    /// A key's prefix sets `own_mode`, which the keys inside it do not inherit.
    fn nested(spec: &Map, mode: Mode, own_mode: Mode) -> Result<Self, SpecError> {
        let entries =
            alternatives(spec).map(|(key, value)| Rule::new(key, value, mode)).collect::<Result<Vec<_>, _>>()?;
        check_distinct(entries.iter().map(|(key, _)| key))?;
        let (mut literal, mut computed) = (Vec::new(), Vec::new());
        let (mut named, mut indexed, mut last) = (false, false, None);
        for (key, rule) in entries {
            match key {
                Key::Literal(name) => {
                    named = true;
                    literal.push((name, rule));
                }
                Key::Index(Index::Fixed(index)) => {
                    indexed = true;
                    last = last.max(Some(index).filter(|_| !rule.only_if_present));
                    literal.push((index.to_smolstr(), rule));
                }
                Key::Pattern(pattern) => {
                    named |= !pattern.is_any();
                    computed.push((pattern, rule));
                }
                _ => return invalid("a key of a modify must be a name, a pattern or an index such as [0]"),
            }
        }
        let shape = match (named, indexed) {
            (true, true) => return invalid("a modify cannot mix names and indexes in one object"),
            (true, false) => Shape::Object,
            (false, true) => Shape::Array(last),
            (false, false) => Shape::Unknown,
        };
        computed.sort_by_cached_key(|(pattern, _)| pattern.precedence());
        Ok(Self { shape, literal, computed, exclusive: indexed && own_mode == Mode::Define })
    }

    pub fn apply(&self, document: &mut Value, budget: &Budget) -> Result<(), TransformError> {
        Walk { root: document, matches: Match::roots().into(), budget }.visit(self)
    }
}

impl Rule {
    fn new(written: &str, spec: &Value, inherited: Mode) -> Result<(Key, Self), SpecError> {
        let (mode, key) = match written.as_bytes() {
            [] => return invalid("a key of a modify cannot be empty"),
            [b'+', ..] => (Mode::Overwrite, &written[1..]),
            [b'~', ..] => (Mode::Default, &written[1..]),
            [b'_', ..] => (Mode::Define, &written[1..]),
            _ => (inherited, written),
        };
        let optional = key.strip_suffix('?').filter(|key| written != "?" && !key.ends_with('\\'));
        let action = match spec {
            Value::Object(spec) if !spec.is_empty() => Action::Nested(Modify::nested(spec, inherited, mode)?),
            Value::Array(specs) if !specs.is_empty() => {
                Action::Write(specs.iter().map(Source::new).collect::<Result<_, _>>()?)
            }
            _ => Action::Write(vec![Source::new(spec)?]),
        };
        Ok((Key::parse(optional.unwrap_or(key))?, Self { mode, only_if_present: optional.is_some(), action }))
    }
}

impl Source {
    fn new(spec: &Value) -> Result<Self, SpecError> {
        match spec.as_str() {
            Some(text) if text.starts_with('=') => Self::call(&text[1..]),
            Some(text) if text.starts_with(['@', '^']) => Self::argument(text),
            _ => Ok(Self::Literal(spec.clone())),
        }
    }

    fn call(text: &str) -> Result<Self, SpecError> {
        let (name, arguments) = match text.split_once('(') {
            None if !text.ends_with(')') => (text, None),
            Some((name, rest)) if !rest.is_empty() => {
                // Jolt takes the last character for the closing bracket without looking at it.
                let mut inside = rest.chars();
                inside.next_back();
                (name, Some(split_arguments(inside.as_str()).map(Self::argument).collect::<Result<Vec<_>, _>>()?))
            }
            _ => return invalid(format!("the call \"={text}\" is malformed")),
        };
        Ok(match functions::named(name) {
            Some(function) => Self::Call(function, functions::cost(name), arguments),
            // In Jolt, a function that does not exist yields its first argument.
            None => arguments.into_iter().flatten().next().unwrap_or(Self::Nothing),
        })
    }

    fn argument(text: &str) -> Result<Self, SpecError> {
        Ok(Self::Literal(match text.as_bytes() {
            [] => Value::Null,
            [b'@', ..] => {
                let lookup = Path::parse(text)?.into_lookup().map(Self::Lookup);
                return lookup.map_or_else(|| invalid(format!("{text:?} must be written as @(level,path)")), Ok);
            }
            // `^` reads the transform's context, which NiFi leaves empty.
            [b'^'] => Value::Object(Map::default()),
            [b'^', ..] => return Path::parse(&text[1..]).map(|_| Self::Nothing),
            [b'\'', .., b'\''] => text[1..text.len() - 1].into(),
            _ => {
                functions::boolean(text).or_else(|| Number::parse(text).map(Value::from)).unwrap_or_else(|| text.into())
            }
        }))
    }

    /// What it gives is of no use if the budget has run out.
    fn value(&self, present: Option<&Value>, view: &View<'_>) -> Option<Value> {
        match self {
            Self::Literal(value) => Some(value.clone()),
            Self::Lookup(lookup) => lookup.find(view).ok()?.cloned(),
            Self::Call(function, cost, arguments) => {
                let arguments: Vec<_> = match arguments.as_deref() {
                    None => present.into_iter().cloned().collect(),
                    Some([only]) => only.value(present, view).into_iter().collect(),
                    Some(several) => several.iter().map(|it| it.value(present, view).unwrap_or_default()).collect(),
                };
                view.budget.spend(cost(&arguments) / Value::BYTES_PER_WEIGHT).ok()?;
                function(arguments)
            }
            Self::Nothing => None,
        }
    }
}

fn split_arguments(text: &str) -> impl Iterator<Item = &str> {
    let (mut quoted, mut bracketed) = (false, false);
    let separates = move |character| {
        match character {
            '\'' => quoted = !quoted,
            '(' | ')' if !quoted => bracketed = character == '(',
            _ => {}
        }
        character == ',' && !quoted && !bracketed
    };
    text.split(separates).map(text::trim)
}

/// A rule may read any part of the document that it changes, so a place is kept as names and found again when needed.
struct Walk<'a> {
    root: &'a mut Value,
    matches: Vec<Match>,
    budget: &'a Budget,
}

struct View<'a> {
    root: &'a Value,
    matches: &'a [Match],
    budget: &'a Budget,
}

impl<'a> Trail<'a> for View<'a> {
    fn matches(&self) -> &[Match] {
        self.matches
    }

    fn budget(&self) -> &Budget {
        self.budget
    }

    fn value(&self, level: usize) -> &'a Value {
        let mut way = self.matches[..=level].iter().skip(2);
        way.try_fold(self.root, |value, step| child(value, &step.name)).unwrap_or(&Value::Null)
    }

    fn count(&self, _: usize) -> usize {
        0
    }
}

fn child<'a>(value: &'a Value, name: &str) -> Option<&'a Value> {
    value.as_array().map_or_else(|| value.get(name), |items| items.get(index(name)?))
}

impl Walk<'_> {
    /// The value here, which is added if its parent lacks it.
    fn place(&mut self) -> Result<&mut Value, TransformError> {
        self.matches.iter().skip(2).try_fold(&mut *self.root, |value, step| match (value, &step.name) {
            (Value::Object(members), name) => Ok(members.entry(name.clone()).or_default()),
            (Value::Array(items), name) => self.budget.pad(items, index(name).unwrap_or_default()),
            _ => failed("a `*` of a modify is applied to a value that is neither an object nor an array"),
        })
    }

    fn visit(&mut self, spec: &Modify) -> Result<(), TransformError> {
        let (mut length, budget) = (usize::MAX, self.budget);
        match (self.place()?, spec.shape) {
            (Value::Array(items), Shape::Array(last)) => {
                length = items.len();
                last.map(|last| budget.pad(items, last)).transpose()?;
            }
            (Value::Object(_), Shape::Object) | (_, Shape::Unknown) => {}
            _ => return Ok(()),
        }
        for (name, rule) in &spec.literal {
            self.apply(rule, Match::new(name.clone()), length)?;
        }
        let names: Vec<_> = match self.place()? {
            _ if spec.computed.is_empty() => return Ok(()),
            Value::Null => return Ok(()),
            Value::Object(members) => members.keys().cloned().collect(),
            Value::Array(items) => (0..items.len()).map(|index| index.to_smolstr()).collect(),
            scalar => vec![scalar.to_text()],
        };
        for name in names {
            let taken = spec.exclusive && spec.literal.iter().any(|(literal, _)| *literal == name);
            let found = spec.computed.iter().find_map(|(pattern, rule)| Some((pattern.captures(&name)?, rule)));
            if !taken && let Some((groups, rule)) = found {
                self.apply(rule, Match { name, groups }, length)?;
            }
        }
        Ok(())
    }

    /// `length` is that of an array before it was padded: a null beyond it counts as missing.
    fn apply(&mut self, rule: &Rule, found: Match, length: usize) -> Result<(), TransformError> {
        let (level, name) = (self.matches.len(), found.name.clone());
        self.matches.push(found);
        let view = View { root: self.root, matches: &self.matches, budget: self.budget };
        let parent = view.value(level - 1);
        let is_padding = |value: &Value| value.is_null() && index(&name).is_some_and(|index| index >= length);
        let present = child(parent, &name).filter(|value| !is_padding(value));
        let writes = rule.mode.writes(present);
        match &rule.action {
            _ if rule.only_if_present && present.is_none() => {}
            Action::Write(sources) if writes => {
                let value = sources.iter().find_map(|source| source.value(present, &view));
                self.budget.spend(value.as_ref().map_or(0, Value::weight))?;
                if let Some(value) = value {
                    check_depth(&value)?;
                    *self.place()? = value;
                }
            }
            Action::Nested(spec) if present.is_some_and(|value| !value.is_null()) => self.visit(spec)?,
            Action::Nested(spec) if writes && spec.shape != Shape::Unknown && !parent.is_scalar() => {
                self.budget.spend(1)?;
                let object = spec.shape == Shape::Object;
                *self.place()? = if object { Value::Object(Map::default()) } else { Value::Array(Vec::new()) };
                self.visit(spec)?;
            }
            Action::Write(_) | Action::Nested(_) => {}
        }
        self.matches.pop();
        Ok(())
    }
}
