//! `cardinality`: makes a value an array (`MANY`), or an array its first item (`ONE`).

use smol_str::ToSmolStr;

use super::pattern::Pattern;
use super::{SpecError, TransformError, failed, invalid};
use crate::json::{Map, Value};

#[derive(Debug)]
pub(super) struct Cardinality {
    /// The `@` key, which applies to the value itself before its contents are matched.
    own: Option<Count>,
    /// Plain names first.
    rules: Vec<(Pattern, Rule)>,
}

#[derive(Debug)]
enum Rule {
    Count(Count),
    Nested(Cardinality),
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Count {
    One,
    Many,
}

impl Cardinality {
    pub fn new(spec: &Map) -> Result<Self, SpecError> {
        if spec.is_empty() {
            return invalid("a cardinality cannot hold an empty object");
        }
        let (mut own, mut rules) = (None, Vec::new());
        for (key, value) in spec {
            let rule = match value {
                Value::Object(spec) => Rule::Nested(Self::new(spec)?),
                Value::String(count) if count == "ONE" => Rule::Count(Count::One),
                Value::String(count) if count == "MANY" => Rule::Count(Count::Many),
                _ => return invalid(format!("{key:?} must lead to \"ONE\", \"MANY\" or an object")),
            };
            match rule {
                Rule::Count(count) if key == "@" => own = Some(count),
                _ if key.contains('@') => return invalid("`@` must stand alone, and lead to \"ONE\" or \"MANY\""),
                _ => rules.push((Pattern::new(key), rule)),
            }
        }
        if rules.iter().filter(|(pattern, _)| !pattern.is_literal()).count() > 1 {
            return invalid("a cardinality can have only one key with `*` in each object");
        }
        rules.sort_by_key(|(pattern, _)| !pattern.is_literal());
        Ok(Self { own, rules })
    }

    pub fn apply(&self, document: &mut Value) -> Result<(), TransformError> {
        if self.own == Some(Count::One) && document.as_array().is_none() {
            return Ok(());
        }
        self.visit(document, false)
    }

    fn visit(&self, value: &mut Value, is_member: bool) -> Result<(), TransformError> {
        if let Some(count) = self.own {
            // Jolt looks no further into a value that `ONE` found to be single already.
            let done = count == Count::One && value.as_array().is_none();
            count.impose(value, is_member)?;
            if done {
                return Ok(());
            }
        }
        let child = |name: &str, value: &mut Value, is_member| match self
            .rules
            .iter()
            .find(|(pattern, _)| pattern.matches(name))
        {
            Some((_, Rule::Count(count))) => count.impose(value, is_member),
            Some((_, Rule::Nested(nested))) => nested.visit(value, is_member),
            None => Ok(()),
        };
        match value {
            Value::Object(members) => {
                // Jolt takes a member out to wrap it, so it ends up last.
                let mut wrapped = Map::default();
                for (name, mut member) in std::mem::take(members) {
                    let was_single = !matches!(member, Value::Null | Value::Array(_));
                    child(&name, &mut member, true)?;
                    if was_single && member.as_array().is_some() { &mut wrapped } else { &mut *members }
                        .insert(name, member);
                }
                members.extend(wrapped);
                Ok(())
            }
            Value::Array(items) => (0..).zip(items).try_for_each(|(at, item)| child(&at.to_smolstr(), item, false)),
            _ => Ok(()),
        }
    }
}

impl Count {
    fn impose(self, value: &mut Value, is_member: bool) -> Result<(), TransformError> {
        if !is_member {
            return failed("\"ONE\" and \"MANY\" apply only to the members of an object");
        }
        *value = match (self, std::mem::take(value)) {
            (Self::One, Value::Array(items)) => items.into_iter().next().unwrap_or_default(),
            (Self::Many, Value::Null) => Value::Array(Vec::new()),
            (Self::One, value) | (Self::Many, value @ Value::Array(_)) => value,
            (Self::Many, value) => Value::Array(vec![value]),
        };
        Ok(())
    }
}
