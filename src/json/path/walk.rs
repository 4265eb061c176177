//! Follows a path through a document.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};

use smol_str::SmolStr;

use super::{Path, PathError, Step};
use crate::json::{FREE_WEIGHT, MAX_GROWTH, Map, Value};

/// What every path in one expression shares.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a, 'e> {
    pub root: &'a Value,
    /// A missing member is an error even after a wildcard. Tests for existence run this way.
    pub strict: bool,
    pub effort: &'e Effort,
}

/// What bounds one expression's work, which scans, repeated indexes and filters within filters multiply.
#[derive(Default)]
pub(super) struct Effort {
    steps: Cell<usize>,
    /// The document's weight. Few paths do enough to need it.
    weight: OnceCell<usize>,
}

/// One move from a container to what it holds.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Name(SmolStr),
    Index(usize),
}

impl<'a, 'e> Scope<'a, 'e> {
    pub fn new(root: &'a Value, effort: &'e Effort) -> Self {
        Self { root, strict: false, effort }
    }

    /// Each value may be compared with every other.
    fn count_step(self) -> Walked {
        self.effort.steps.set(self.effort.steps.get() + 1);
        self.allow(self.effort.steps.get(), |weight| weight.saturating_mul(weight))
    }

    fn hold(self, held: &mut usize, weight: usize) -> Walked {
        *held += weight;
        self.allow(*held, |weight| weight * MAX_GROWTH)
    }

    fn allow(self, amount: usize, share: impl Fn(usize) -> usize) -> Walked {
        let weight = || *self.effort.weight.get_or_init(|| self.root.weight());
        if amount <= FREE_WEIGHT || amount - FREE_WEIGHT <= share(weight()) {
            Ok(())
        } else {
            Err(PathError::Excessive)
        }
    }

    pub fn read(self, path: &Path, start: &'a Value) -> Result<Cow<'a, Value>, PathError> {
        let mut found = self.matches(&path.steps, start)?;
        if path.definite {
            return found.pop().ok_or(PathError::NotFound);
        }
        let mut held = 0;
        found.iter().try_for_each(|value| self.hold(&mut held, value.weight()))?;
        Ok(Cow::Owned(found.into_iter().map(Cow::into_owned).collect()))
    }

    pub fn matches(self, steps: &[Step], start: &'a Value) -> Result<Vec<Cow<'a, Value>>, PathError> {
        let mut walk = Walk { scope: self, found: Vec::new(), places: None, trail: Vec::new(), held: 0 };
        walk.follow(steps, start, true)?;
        Ok(walk.found)
    }

    /// The way from the root to each match.
    pub fn places(self, steps: &[Step]) -> Result<Vec<Vec<Key>>, PathError> {
        let mut walk = Walk { scope: self, found: Vec::new(), places: Some(Vec::new()), trail: Vec::new(), held: 0 };
        walk.follow(steps, self.root, true)?;
        Ok(walk.places.unwrap_or_default())
    }
}

struct Walk<'a, 'e> {
    scope: Scope<'a, 'e>,
    found: Vec<Cow<'a, Value>>,
    /// Collected instead of `found` when the document is to be changed.
    places: Option<Vec<Vec<Key>>>,
    trail: Vec<Key>,
    /// The weight of what has been collected.
    held: usize,
}

type Walked = Result<(), PathError>;

impl<'a> Walk<'a, '_> {
    /// `definite` tells that no step so far could match twice. Only then is a value of the wrong shape an error.
    fn follow(&mut self, steps: &[Step], value: &'a Value, definite: bool) -> Walked {
        self.scope.count_step()?;
        let Some((step, rest)) = steps.split_first() else {
            return self.keep(Cow::Borrowed(value));
        };
        let onward = definite && step.is_definite(rest.is_empty());
        match (step, value) {
            (Step::Names(names), Value::Object(members)) if rest.is_empty() && names.len() > 1 => {
                self.merge(names, members)
            }
            (Step::Names(names), Value::Object(members)) => names.iter().try_for_each(|name| match members.get(name) {
                Some(member) => self.enter(Key::Name(name.clone()), rest, member, onward),
                None if self.scope.strict || (onward && !rest.is_empty()) => Err(PathError::NotFound),
                None => Ok(()),
            }),
            (Step::Indexes(indexes), Value::Array(items)) => self.items(indexes.iter().copied(), rest, items, onward),
            (Step::Slice(from, to), Value::Array(items)) => {
                self.items(slice(*from, *to, items.len() as i64), rest, items, false)
            }
            (Step::Wildcard, Value::Array(items)) => self.items(0..items.len() as i64, rest, items, false),
            (Step::Wildcard, Value::Object(members)) => {
                members.iter().try_for_each(|(name, member)| self.enter(Key::Name(name.clone()), rest, member, false))
            }
            (Step::Filter(filter), Value::Array(items)) => items.iter().enumerate().try_for_each(|(index, item)| {
                if filter.accepts(item, self.scope)? {
                    self.enter(Key::Index(index), rest, item, false)
                } else {
                    Ok(())
                }
            }),
            (Step::Filter(filter), Value::Object(_)) if filter.accepts(value, self.scope)? => {
                self.follow(rest, value, false)
            }
            (Step::Filter(_), _) if definite && value.is_scalar() => {
                Err(PathError::Inapplicable("a filter applies only to an array or an object".into()))
            }
            (Step::Scan, _) => self.scan(rest, value),
            (Step::Call(call), _) => {
                let result = call.apply(value, self.scope)?;
                for found in self.scope.matches(rest, &result)? {
                    self.keep(Cow::Owned(found.into_owned()))?;
                }
                Ok(())
            }
            (Step::Names(_) | Step::Indexes(_) | Step::Slice(..), _) if definite => Err(PathError::NotFound),
            _ => Ok(()),
        }
    }

    fn keep(&mut self, value: Cow<'a, Value>) -> Walked {
        let weight = if let Cow::Owned(value) = &value { value.weight() } else { 1 };
        match &mut self.places {
            Some(places) => places.push(self.trail.clone()),
            None => self.found.push(value),
        }
        self.scope.hold(&mut self.held, weight + self.trail.len())
    }

    fn enter(&mut self, key: Key, steps: &[Step], value: &'a Value, definite: bool) -> Walked {
        if self.places.is_none() {
            return self.follow(steps, value, definite);
        }
        self.trail.push(key);
        let walked = self.follow(steps, value, definite);
        self.trail.pop();
        walked
    }

    fn items(
        &mut self,
        indexes: impl Iterator<Item = i64>,
        steps: &[Step],
        items: &'a [Value],
        definite: bool,
    ) -> Walked {
        for index in indexes {
            let index = if index < 0 { index + items.len() as i64 } else { index };
            if let Ok(index) = usize::try_from(index)
                && let Some(item) = items.get(index)
            {
                self.enter(Key::Index(index), steps, item, definite)?;
            }
        }
        Ok(())
    }

    fn merge(&mut self, names: &[SmolStr], members: &Map) -> Walked {
        if let Some(places) = &mut self.places {
            places.extend(names.iter().map(|name| [&self.trail[..], &[Key::Name(name.clone())]].concat()));
            self.scope.hold(&mut self.held, names.len() * (1 + self.trail.len()))
        } else if self.scope.strict && !names.iter().all(|name| members.contains_key(name)) {
            Err(PathError::NotFound)
        } else {
            let merged = names.iter().filter_map(|name| Some((name.clone(), members.get(name)?.clone())));
            self.keep(Cow::Owned(Value::Object(merged.collect())))
        }
    }

    /// Tries `steps` on every container, parents first. It keeps its own stack, as scans nest inside filters.
    fn scan(&mut self, steps: &[Step], start: &'a Value) -> Walked {
        let base = self.trail.len();
        let mut pending = vec![(base, None, start)];
        while let Some((depth, key, value)) = pending.pop() {
            self.scope.count_step()?;
            self.trail.truncate(depth);
            self.trail.extend(key);
            if self.scan_stops_at(steps, value)? {
                self.follow(steps, value, false)?;
            }
            let (depth, first) = (self.trail.len(), pending.len());
            let mut visit = |key, child: &'a Value| {
                if !child.is_scalar() {
                    pending.push((depth, Some(key), child));
                }
            };
            match value {
                Value::Array(items) => items.iter().enumerate().for_each(|(at, item)| visit(Key::Index(at), item)),
                Value::Object(members) => members.iter().for_each(|(name, it)| visit(Key::Name(name.clone()), it)),
                _ => {}
            }
            pending[first..].reverse();
        }
        self.trail.truncate(base);
        Ok(())
    }

    fn scan_stops_at(&self, steps: &[Step], value: &'a Value) -> Result<bool, PathError> {
        Ok(match (steps, value) {
            ([step @ Step::Names(names), rest @ ..], Value::Object(members)) => {
                !step.is_definite(rest.is_empty()) || names.iter().all(|name| members.contains_key(name))
            }
            // Jayway tests an array itself before it filters the items, so an item can be found twice.
            ([Step::Filter(filter)], Value::Array(_)) => filter.accepts(value, self.scope)?,
            ([Step::Filter(_), ..], Value::Array(_)) | ([Step::Call(_), ..], _) => false,
            ([], _) => return Err(PathError::Failed("`..` must be followed by a name".into())),
            _ => true,
        })
    }
}

/// With both bounds given, Jayway counts from one to the other as written, so `[-1:1]` is the last item and the first.
fn slice(from: Option<i64>, to: Option<i64>, length: i64) -> std::ops::Range<i64> {
    let from_end = |index: i64| if index < 0 { (index + length).max(0) } else { index.min(length) };
    match (from, to) {
        (Some(from), Some(to)) => from.max(-length)..to.min(length),
        _ => from.map_or(0, from_end)..to.map_or(length, from_end),
    }
}
