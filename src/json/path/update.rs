//! Changes a document at the places that a path matches.
//!
//! Each change returns [`PathError::NotFound`], and leaves the document as it was, when the path matches nothing.

use super::walk::{Effort, Key, Scope};
use super::{JsonPath, PathError};
use crate::json::Value;

type Changed = Result<(), PathError>;

impl JsonPath {
    /// Replaces each match.
    pub fn set(&self, document: &mut Value, value: &Value) -> Changed {
        self.change_parents(document, |parent, key| match (parent, key) {
            (Value::Object(members), Key::Name(name)) => drop(members.insert(name.clone(), value.clone())),
            (Value::Array(items), Key::Index(index)) => items[*index] = value.clone(),
            _ => {}
        })
    }

    /// Removes each match.
    pub fn delete(&self, document: &mut Value) -> Changed {
        self.change_parents(document, |parent, key| match (parent, key) {
            (Value::Object(members), Key::Name(name)) => drop(members.shift_remove(name)),
            (Value::Array(items), Key::Index(index)) => drop(items.remove(*index)),
            _ => {}
        })
    }

    /// Appends to each match, which must be an array or null.
    pub fn add(&self, document: &mut Value, value: &Value) -> Changed {
        for place in self.places(document)? {
            match reach(document, &place) {
                Some(Value::Array(items)) => items.push(value.clone()),
                Some(Value::Null) => {}
                _ => return Err(PathError::Failed("only an array can be added to".into())),
            }
        }
        Ok(())
    }

    /// Sets a member of each match, which must be an object or null.
    pub fn put(&self, document: &mut Value, key: &str, value: &Value) -> Changed {
        if key.is_empty() {
            return Err(PathError::Failed("the key to put is empty".into()));
        }
        for place in self.places(document)? {
            match reach(document, &place) {
                Some(Value::Object(members)) => drop(members.insert(key.into(), value.clone())),
                Some(Value::Null) => {}
                _ => return Err(PathError::Failed("a key can be put only in an object".into())),
            }
        }
        Ok(())
    }

    fn change_parents(&self, document: &mut Value, change: impl Fn(&mut Value, &Key)) -> Changed {
        for place in self.places(document)? {
            let (key, way) =
                place.split_last().ok_or_else(|| PathError::Failed("`$` cannot be set or deleted".into()))?;
            reach(document, way).into_iter().for_each(|parent| change(parent, key));
        }
        Ok(())
    }

    /// Inner places and later items come first, so that no change moves a place that is still to be changed.
    fn places(&self, document: &Value) -> Result<Vec<Vec<Key>>, PathError> {
        let mut places = Scope::new(document, &Effort::default()).places(&self.path.steps)?;
        places.sort_unstable_by(|left, right| right.cmp(left));
        places.dedup();
        if places.is_empty() { Err(PathError::NotFound) } else { Ok(places) }
    }
}

fn reach<'a>(document: &'a mut Value, way: &[Key]) -> Option<&'a mut Value> {
    way.iter().try_fold(document, |value, key| match (value, key) {
        (Value::Object(members), Key::Name(name)) => members.get_mut(name),
        (Value::Array(items), Key::Index(index)) => items.get_mut(*index),
        _ => None,
    })
}
