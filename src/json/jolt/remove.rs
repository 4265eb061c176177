//! `remove`: drops the members and items that the specification matches.

use super::pattern::Pattern;
use super::{SpecError, alternatives, index, invalid};
use crate::java::text;
use crate::json::{Map, Value};

#[derive(Debug)]
pub(super) struct Remove(Vec<Rule>);

#[derive(Debug)]
struct Rule {
    pattern: Pattern,
    /// The key as an index. Of the patterns, only a lone `*` applies to an array.
    index: Option<usize>,
    /// What to remove inside a match, or `None` to remove the match itself.
    inside: Option<Remove>,
}

impl Remove {
    pub fn new(spec: &Map) -> Result<Self, SpecError> {
        let rule = |(key, value): (&str, &Value)| {
            let inside = match value {
                Value::Object(spec) => Some(Self::new(spec)?),
                Value::String(blank) if text::trim(blank).is_empty() => None,
                _ => return invalid(format!("{key:?} must lead to an object or to \"\"")),
            };
            Ok(Rule { pattern: Pattern::new(key), index: index(key), inside })
        };
        alternatives(spec).map(rule).collect::<Result<_, _>>().map(Self)
    }

    pub fn apply(&self, value: &mut Value) {
        match value {
            Value::Object(members) => {
                members.retain(|name, member| self.keeps(member, |rule| rule.pattern.matches(name)));
            }
            Value::Array(items) => {
                let mut indexes = 0..;
                items.retain_mut(|item| {
                    let index = indexes.next();
                    self.keeps(item, |rule| rule.index == index || rule.pattern.is_any())
                });
            }
            _ => {}
        }
    }

    fn keeps(&self, value: &mut Value, applies: impl Fn(&Rule) -> bool) -> bool {
        let mut rules = self.0.iter().filter(|rule| applies(rule));
        rules.all(|rule| rule.inside.as_ref().map(|inside| inside.apply(value)).is_some())
    }
}
