//! `default`: fills in what is missing or null.

use smol_str::SmolStr;

use super::{Budget, SpecError, TransformError, failed, index, invalid};
use crate::java::text;
use crate::json::{Map, Value};

/// Whether the root is an array is known only from the input, so the specification is read both ways.
#[derive(Debug)]
pub(super) struct Defaults {
    object: Option<Container>,
    array: Option<Container>,
}

#[derive(Debug)]
struct Container {
    /// The key that leads here ends with `[]`.
    array: bool,
    rules: Vec<(Selector, Filling)>,
}

/// In the order in which they apply. Only a single name creates its place.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Selector {
    One(SmolStr),
    AnyOf(usize, Vec<SmolStr>),
    All,
}

#[derive(Debug)]
enum Filling {
    Value(Value),
    Container(Container),
}

impl Defaults {
    pub fn new(spec: &Value) -> Result<Self, SpecError> {
        let read = |array| spec.as_object().map(|spec| Container::new(spec, array)).transpose();
        Ok(Self { object: read(false)?, array: read(true).unwrap_or_default() })
    }

    pub fn apply(&self, document: &mut Value, budget: &Budget) -> Result<(), TransformError> {
        match if document.as_array().is_some() { &self.array } else { &self.object } {
            Some(container) => container.fill(document, budget),
            None if self.object.is_some() => failed("the document is an array, but the defaults are for an object"),
            None => failed("the defaults must be an object; a list of operations is a chain"),
        }
    }
}

impl Container {
    fn new(spec: &Map, array: bool) -> Result<Self, SpecError> {
        let mut rules = Vec::new();
        for (written, value) in spec {
            let key = if written.ends_with("[]") { written.replace("[]", "") } else { written.to_string() };
            let name = |name: &str| match index(name) {
                Some(index) if array => Ok(index.to_string().into()),
                None if array => invalid(format!("{written:?} is inside an array, so it must be an index")),
                _ => Ok(SmolStr::new(name)),
            };
            let selector = if key == "*" {
                Selector::All
            } else if key.contains('*') {
                return invalid(format!("in {written:?}, `*` must stand alone"));
            } else if key.contains('|') {
                let names = text::split(&key, "|").into_iter().map(name).collect::<Result<Vec<_>, _>>()?;
                Selector::AnyOf(names.len(), names)
            } else {
                Selector::One(name(&key)?)
            };
            let filling = match value {
                Value::Object(spec) => Filling::Container(Self::new(spec, written.ends_with("[]"))?),
                _ => Filling::Value(value.clone()),
            };
            rules.push((selector, filling));
        }
        rules.sort_by(|(left, _), (right, _)| match (left, right) {
            (Selector::One(_), Selector::One(_)) => std::cmp::Ordering::Equal,
            _ => left.cmp(right),
        });
        Ok(Self { array, rules })
    }

    fn fill(&self, value: &mut Value, budget: &Budget) -> Result<(), TransformError> {
        if value.is_null() {
            budget.spend(1)?;
            *value = if self.array { Value::Array(Vec::new()) } else { Value::Object(Map::default()) };
        }
        for (selector, filling) in &self.rules {
            let places: Vec<&mut Value> = match (&mut *value, selector) {
                (Value::Object(_), _) if self.array => break,
                (Value::Array(_), _) if !self.array => break,
                (Value::Object(members), Selector::One(name)) => vec![members.entry(name.clone()).or_default()],
                (Value::Array(items), Selector::One(name)) => vec![budget.pad(items, index(name).unwrap_or_default())?],
                (Value::Object(members), _) => {
                    members.iter_mut().filter(|(name, _)| selector.selects(name)).map(|(_, member)| member).collect()
                }
                (Value::Array(items), _) => {
                    (0..).zip(items).filter(|(at, _)| selector.selects(&at.to_string())).map(|(_, it)| it).collect()
                }
                _ => break,
            };
            for place in places {
                match filling {
                    Filling::Value(default) if place.is_null() => *place = budget.copy(default)?,
                    Filling::Value(_) => {}
                    Filling::Container(container) => container.fill(place, budget)?,
                }
            }
        }
        Ok(())
    }
}

impl Selector {
    fn selects(&self, name: &str) -> bool {
        !matches!(self, Self::AnyOf(_, names) if names.iter().all(|wanted| wanted != name))
    }
}
