//! `shift`: builds a new document from the parts of the input that the specification matches.

use std::cmp::Reverse;

use indexmap::IndexMap;
use smol_str::{SmolStr, ToSmolStr};

use super::key::{Key, check_distinct};
use super::path::{Match, Path, Trail};
use super::{Budget, SpecError, TransformError, alternatives, index, invalid};
use crate::json::{Map, Value};

/// One object of the specification, with its keys sorted by how they are matched.
#[derive(Debug, Default)]
pub(super) struct Shift {
    /// `@`, `$` and `#` keys, which apply once whatever the input holds.
    special: Vec<(Key, Target)>,
    literal: IndexMap<SmolStr, Target, foldhash::fast::RandomState>,
    /// `&` and `*` keys, in the order in which they are tried.
    computed: Vec<(Key, Target)>,
    /// Whether a computed key could match a literal one. That decides the order of the output: without such a
    /// conflict, the literal keys go first, in the specification's order; with one, the input's order is followed.
    conflict: bool,
}

#[derive(Debug)]
enum Target {
    Paths(Vec<Path>),
    Nested(Shift),
}

impl Shift {
    pub fn new(spec: &Map) -> Result<Self, SpecError> {
        let entry = |(written, target)| match (Key::parse(written)?, Target::new(target)?) {
            (Key::This | Key::Name(_), Target::Nested(_)) => {
                invalid(format!("{written:?} must lead to an output path"))
            }
            entry => Ok(entry),
        };
        let entries = alternatives(spec).map(entry).collect::<Result<Vec<_>, _>>()?;
        if entries.is_empty() {
            return invalid("a shift cannot hold an empty object");
        }
        check_distinct(entries.iter().map(|(key, _)| key))?;

        let mut shift = Self::default();
        for (key, target) in entries {
            match key {
                Key::Literal(name) => drop(shift.literal.insert(name, target)),
                Key::Pattern(_) | Key::Template(_) | Key::Index(_) => shift.computed.push((key, target)),
                _ => shift.special.push((key, target)),
            }
        }
        shift.computed.sort_by_cached_key(|(key, _)| match key {
            Key::Template(template) => {
                let text = template.to_string();
                Some((Reverse(usize::MAX), Reverse(text.chars().count()), text))
            }
            Key::Pattern(pattern) => Some(pattern.precedence()),
            _ => None,
        });
        shift.conflict = shift.computed.iter().any(|(key, _)| match key {
            Key::Pattern(pattern) => shift.literal.keys().any(|name| pattern.matches(name)),
            _ => true,
        });
        Ok(shift)
    }

    pub fn apply(&self, input: &Value, budget: &Budget) -> Result<Value, TransformError> {
        let levels = (0..2).map(|counter| Level { value: input, counter, count: 0 }).collect();
        let (mut walk, mut output) = (Walk { matches: Match::roots().into(), levels, budget }, Value::Null);
        walk.visit(self, input, &mut output)?;
        Ok(output)
    }
}

impl Target {
    fn new(spec: &Value) -> Result<Self, SpecError> {
        let path = |path: &Value| match path.as_str() {
            Some(path) => Path::parse(path),
            None => invalid(format!("{path} is not an output path")),
        };
        match spec {
            Value::Object(spec) => Shift::new(spec).map(Self::Nested),
            Value::Array(paths) => paths.iter().map(path).collect::<Result<_, _>>().map(Self::Paths),
            Value::Null => Ok(Self::Paths(Vec::new())),
            _ => Ok(Self::Paths(vec![path(spec)?])),
        }
    }
}

struct Walk<'a> {
    matches: Vec<Match>,
    levels: Vec<Level<'a>>,
    budget: &'a Budget,
}

struct Level<'a> {
    value: &'a Value,
    /// The level that keeps this one's count. An `@` key repeats its parent's match, and shares its count.
    counter: usize,
    count: usize,
}

impl<'a> Trail<'a> for Walk<'a> {
    fn matches(&self) -> &[Match] {
        &self.matches
    }

    fn budget(&self) -> &Budget {
        self.budget
    }

    fn value(&self, level: usize) -> &'a Value {
        self.levels[level].value
    }

    fn count(&self, level: usize) -> usize {
        self.levels[self.levels[level].counter].count
    }
}

type Walked = Result<(), TransformError>;

impl<'a> Walk<'a> {
    fn visit(&mut self, spec: &Shift, input: &'a Value, output: &mut Value) -> Walked {
        for (key, target) in &spec.special {
            self.special(key, target, input, output)?;
        }
        if !spec.conflict {
            for (name, target) in &spec.literal {
                let found = match input {
                    Value::Object(members) => members.get(name),
                    Value::Array(items) => index(name).and_then(|index| items.get(index)),
                    _ => (!input.is_null() && input.to_text() == *name).then_some(&Value::Null),
                };
                found.map_or(Ok(()), |value| self.matched(Match::new(name.clone()), value, target, output))?;
            }
        }
        let mut offer = |name: SmolStr, value: &'a Value| self.offer(spec, name, value, output);
        match input {
            _ if spec.computed.is_empty() => Ok(()),
            Value::Object(members) => members.iter().try_for_each(|(name, value)| offer(name.clone(), value)),
            Value::Array(items) => items.iter().enumerate().try_for_each(|(at, item)| offer(at.to_smolstr(), item)),
            Value::Null => Ok(()),
            // A scalar is matched as if it were a name with no value.
            _ => offer(input.to_text(), &Value::Null),
        }
    }

    /// Hands a name of the input to the first key that matches it.
    fn offer(&mut self, spec: &Shift, name: SmolStr, value: &'a Value, output: &mut Value) -> Walked {
        if spec.conflict
            && let Some(target) = spec.literal.get(&name)
        {
            return self.matched(Match::new(name), value, target, output);
        }
        for (key, target) in &spec.computed {
            let groups = match key {
                Key::Pattern(pattern) => pattern.captures(&name),
                Key::Template(template) => (template.fill(self)? == name).then(Vec::new),
                _ => None,
            };
            if let Some(groups) = groups {
                return self.matched(Match { name, groups }, value, target, output);
            }
        }
        Ok(())
    }

    fn matched(&mut self, found: Match, value: &'a Value, target: &Target, output: &mut Value) -> Walked {
        self.enter(Some(found), value, value, target, output)?;
        self.count_match();
        Ok(())
    }

    fn special(&mut self, key: &Key, target: &Target, input: &'a Value, output: &mut Value) -> Walked {
        let nested = matches!(target, Target::Nested(_));
        let name = match key {
            Key::Name(reference) => Some(self.name(*reference)?.clone()),
            Key::Constant(text) => Some(text.clone()),
            _ => None,
        };
        match (name, key) {
            (Some(name), _) => {
                self.enter(Some(Match::new(name.clone())), input, &Value::String(name), target, output)?;
            }
            (None, Key::Lookup(lookup)) => match lookup.find(self)? {
                Some(found) => self.enter(None, if nested { found } else { input }, found, target, output)?,
                None => return Ok(()),
            },
            (None, _) => self.enter(None, input, input, target, output)?,
        }
        if nested {
            self.count_match();
        }
        Ok(())
    }

    /// Goes down a level to `value`, and either matches further or writes `written`.
    fn enter(
        &mut self,
        found: Option<Match>,
        value: &'a Value,
        written: &Value,
        target: &Target,
        output: &mut Value,
    ) -> Walked {
        self.budget.count_match()?;
        let level = self.levels.len();
        let counter = if found.is_some() { level } else { self.levels[level - 1].counter };
        self.matches.push(found.unwrap_or_else(|| self.matches[level - 1].clone()));
        self.levels.push(Level { value, counter, count: 0 });
        match target {
            Target::Nested(spec) => self.visit(spec, value, output)?,
            Target::Paths(paths) => paths.iter().try_for_each(|path| path.write(written, output, self))?,
        }
        self.matches.pop();
        self.levels.pop();
        Ok(())
    }

    fn count_match(&mut self) {
        let counter = self.levels[self.levels.len() - 1].counter;
        self.levels[counter].count += 1;
    }
}
