//! Dotted paths such as `items[&1].@(2,name)`, whose parts are filled in from the matches made so far.

use smol_str::{SmolStr, SmolStrBuilder, ToSmolStr};

use super::key::{Index, Key, Lookup, Reference, Template};
use super::{Budget, MAX_SPEC_DEPTH, SpecError, TransformError, failed, functions, index, invalid};
use crate::java::text;
use crate::json::{Map, Value};

/// A name in the document that a key of the specification matched.
#[derive(Debug, Clone, Default)]
pub(super) struct Match {
    pub name: SmolStr,
    /// What the key's stars matched.
    pub groups: Vec<SmolStr>,
}

impl Match {
    pub fn new(name: impl Into<SmolStr>) -> Self {
        Self { name: name.into(), groups: Vec::new() }
    }

    /// Jolt stands two levels deep before it looks at the document's first name.
    pub fn roots() -> [Self; 2] {
        [Self::new("root"), Self::new("root")]
    }
}

/// The way from the root of a document to the place being worked on. A level counts from the root.
pub(super) trait Trail<'a> {
    fn matches(&self) -> &[Match];
    fn budget(&self) -> &Budget;
    fn value(&self, level: usize) -> &'a Value;
    /// How many of the names inside this level have matched.
    fn count(&self, level: usize) -> usize;

    fn level(&self, up: usize) -> Result<usize, TransformError> {
        self.matches().len().checked_sub(up + 1).map_or_else(|| failed(format!("there is no level {up} above")), Ok)
    }

    fn name(&self, reference: Reference) -> Result<&SmolStr, TransformError> {
        let found = &self.matches()[self.level(reference.up)?];
        let name = reference.group.checked_sub(1).map_or(Some(&found.name), |group| found.groups.get(group));
        name.map_or_else(|| failed(format!("{reference} asks for a `*` that the key does not have")), Ok)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Path(Vec<Part>);

#[derive(Debug, Clone, PartialEq)]
enum Part {
    Name(SmolStr),
    Template(Template),
    Lookup(Lookup),
    Index(Index),
}

/// A part of a path, filled in.
enum Step {
    Name(SmolStr),
    Index(usize),
    Append,
}

impl Path {
    pub fn parse(written: &str) -> Result<Self, SpecError> {
        if [("*", "\\*"), ("$", "\\$")]
            .iter()
            .any(|(mark, escaped)| written.contains(mark) && !written.contains(escaped))
        {
            return invalid(format!("the path {written:?} has a `*` or `$` that is not escaped"));
        }
        let parts = if text::is_blank(written) { Some(Vec::new()) } else { split(written) };
        let Some(parts) = parts.filter(|parts| parts.len() <= MAX_SPEC_DEPTH) else {
            return invalid(format!("the path {written:?} has a malformed `@`, or more than {MAX_SPEC_DEPTH} parts"));
        };
        let part = |part: &String| match Key::parse(part)? {
            Key::Literal(name) => Ok(Part::Name(name)),
            Key::Template(template) => Ok(Part::Template(template)),
            Key::Name(reference) => {
                Ok(Part::Template(Template { pieces: vec![("".into(), reference)], tail: "".into() }))
            }
            Key::Lookup(lookup) => Ok(Part::Lookup(lookup)),
            Key::Index(index) => Ok(Part::Index(index)),
            Key::This | Key::Pattern(_) | Key::Constant(_) => invalid(format!("{part:?} cannot be part of a path")),
        };
        parts.iter().map(part).collect::<Result<_, _>>().map(Self)
    }

    /// The lookup that ends the path.
    pub fn into_lookup(mut self) -> Option<Lookup> {
        if let Some(Part::Lookup(lookup)) = self.0.pop() { Some(lookup) } else { None }
    }

    /// Adds `value` to `output`. Where there is a value already, the two are gathered in an array. Nothing is
    /// written if a part cannot be filled in, or if the way leads through a value of another shape.
    pub fn write<'a>(&self, value: &Value, output: &mut Value, trail: &impl Trail<'a>) -> Result<(), TransformError> {
        let steps = self.0.iter().map(|part| part.fill(trail).transpose()).collect::<Option<Result<Vec<_>, _>>>();
        let Some(steps) = steps.transpose()? else {
            return Ok(());
        };
        let (mut place, budget) = (output, trail.budget());
        for step in steps {
            if place.is_null() {
                budget.spend(1)?;
                *place =
                    if let Step::Name(_) = step { Value::Object(Map::default()) } else { Value::Array(Vec::new()) };
            }
            place = match (step, place) {
                (Step::Name(name), Value::Object(members)) => members.entry(name).or_default(),
                (Step::Index(index), Value::Array(items)) => budget.pad(items, index)?,
                (Step::Append, Value::Array(items)) => budget.pad(items, items.len())?,
                _ => return Ok(()),
            };
        }
        let value = budget.copy(value)?;
        match place {
            Value::Null => *place = value,
            Value::Array(items) => items.push(value),
            _ => *place = Value::Array(vec![std::mem::take(place), value]),
        }
        Ok(())
    }
}

impl Part {
    fn fill<'a>(&self, trail: &impl Trail<'a>) -> Result<Option<Step>, TransformError> {
        Ok(match self {
            Self::Name(name) => Some(Step::Name(name.clone())),
            Self::Template(template) => Some(Step::Name(template.fill(trail)?)),
            Self::Lookup(lookup) => lookup.name(trail)?.map(Step::Name),
            Self::Index(Index::Append) => Some(Step::Append),
            Self::Index(Index::Fixed(index)) => Some(Step::Index(*index)),
            Self::Index(Index::Count(up)) => Some(Step::Index(trail.count(trail.level(*up)?))),
            Self::Index(Index::Name(reference)) => index(trail.name(*reference)?).map(Step::Index),
            Self::Index(Index::Lookup(lookup)) => lookup.name(trail)?.and_then(|name| index(&name)).map(Step::Index),
        })
    }
}

impl Template {
    pub fn fill<'a>(&self, trail: &impl Trail<'a>) -> Result<SmolStr, TransformError> {
        let mut text = SmolStrBuilder::new();
        for (before, reference) in &self.pieces {
            text.push_str(before);
            let name = trail.name(*reference)?;
            trail.budget().spend(name.len() / Value::BYTES_PER_WEIGHT)?;
            text.push_str(name);
        }
        text.push_str(&self.tail);
        Ok(text.finish())
    }
}

impl Lookup {
    pub fn find<'a>(&self, trail: &impl Trail<'a>) -> Result<Option<&'a Value>, TransformError> {
        let mut found = Some(trail.value(trail.level(self.up)?));
        for part in &self.path.0 {
            found = match (part.fill(trail)?, found) {
                (Some(Step::Name(name)), Some(Value::Object(members))) => members.get(&name),
                (Some(Step::Index(index)), Some(Value::Array(items))) => items.get(index),
                _ => None,
            };
        }
        Ok(found)
    }

    /// The value as a name. A number loses its fraction.
    fn name<'a>(&self, trail: &impl Trail<'a>) -> Result<Option<SmolStr>, TransformError> {
        Ok(self.find(trail)?.and_then(|value| match value {
            Value::String(_) | Value::Bool(_) => Some(value.to_text()),
            _ => functions::Number::of(value).map(|number| number.long().to_smolstr()),
        }))
    }
}

/// Cuts a path at its dots and before each `[`. Escapes are kept, except those of a dot or a backslash.
fn split(written: &str) -> Option<Vec<String>> {
    let mut dotted = String::new();
    for character in written.chars() {
        if character == '[' && !dotted.ends_with(['\\', '@', '.']) {
            dotted.push('.');
        }
        dotted.push(character);
    }
    let (mut parts, mut part) = (Vec::new(), String::new());
    let mut characters = dotted.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next() {
                Some(plain @ ('.' | '\\')) => part.push(plain),
                escaped => part.extend(escaped.into_iter().flat_map(|escaped| ['\\', escaped])),
            },
            '.' => parts.push(std::mem::take(&mut part)),
            '@' => {
                let rest = characters.as_str();
                let (lookup, rest) = match rest.bytes().next() {
                    Some(b'.') => return None,
                    Some(b'(') => Some(rest.split_at(rest.find(')')? + 1)).filter(|(it, _)| !it[1..].contains('('))?,
                    _ => rest.split_once('.').unwrap_or((rest, "")),
                };
                part.extend(["@", lookup]);
                characters = rest.chars();
                if !part.contains('[') || part.contains(']') {
                    parts.push(std::mem::take(&mut part));
                }
            }
            _ => part.push(character),
        }
    }
    parts.push(part);
    parts.retain(|part| !part.is_empty());
    Some(parts)
}
