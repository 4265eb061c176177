use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smallvec::SmallVec;

/// An immutable string that is inline when short and shared when long, so that a clone never allocates.
pub type Text = smol_str::SmolStr;

/// `*text = Text::new(from)`, for an inner loop.
///
/// `Text::new` copies a short text into a buffer and then moves that, which stalls the processor until the copy has
/// been stored. With its length known, the text stays in registers.
#[inline]
pub fn overwrite(text: &mut Text, from: &str) {
    macro_rules! by_length {
        ($($length:literal)+) => {
            match from.len() {
                $($length => drop(std::mem::replace(text, Text::new_inline(&from[..$length]))),)+
                _ => *text = Text::new(from),
            }
        };
    }
    by_length!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23);
}

/// `Text::new`, by way of [`overwrite`].
pub fn text_of(from: &str) -> Text {
    let mut text = Text::default();
    overwrite(&mut text, from);
    text
}

/// What can be an attribute's name or value.
pub trait IntoText {
    fn into_text(self) -> Text;
}

macro_rules! into_text {
    ($($($kind:ty),+ => |$value:ident| $convert:expr;)+) => {$($(
        impl IntoText for $kind {
            #[inline]
            fn into_text(self) -> Text {
                let $value = self;
                $convert
            }
        }
    )+)+};
}

into_text! {
    Text => |text| text;
    &Text => |text| text.clone();
    &str, String, &String, Cow<'_, str> => |text| Text::new(text);
    i32, i64, u32, u64, usize => |number| text_of(itoa::Buffer::new().format(number));
    bool => |truth| Text::new_static(if truth { "true" } else { "false" });
}

type Entry = (Text, Text);

const SPARE_ENTRIES: usize = 4;

/// A FlowFile's attributes: a few of its own, over those that it shares with its relatives.
///
/// There are seldom more than some dozens, and a scan of that many beats hashing.
#[derive(Debug, Clone, Default)]
pub struct Attributes {
    shared: Option<Arc<[Entry]>>,
    own: Vec<Entry>,
}

impl Attributes {
    /// For entries whose names are known to differ.
    pub fn of_distinct(own: Vec<Entry>) -> Self {
        Self { shared: None, own }
    }

    /// A clone with room for a few more entries.
    pub fn draft(&self) -> Self {
        let mut own = Vec::with_capacity(self.own.len() + SPARE_ENTRIES);
        own.extend_from_slice(&self.own);
        Self { shared: self.shared.clone(), own }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.text(name).map(Text::as_str)
    }

    /// The value in the form that is free to clone.
    pub fn text(&self, name: &str) -> Option<&Text> {
        find(&self.own, name).or_else(|| find(self.shared.as_deref()?, name))
    }

    pub fn set(&mut self, name: impl IntoText, value: impl IntoText) {
        let (name, value) = (name.into_text(), value.into_text());
        match self.own.iter_mut().find(|(key, _)| same(key, &name)) {
            Some((_, old)) => *old = value,
            None => self.own.push((name, value)),
        }
    }

    pub fn remove(&mut self, name: &str) {
        self.retain(|key, _| key != name);
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&str, &str) -> bool) {
        if !self.iter().all(|(name, value)| keep(name, value)) {
            let own = self.iter().filter(|(name, value)| keep(name, value));
            *self = Self { own: own.map(|(name, value)| (name.clone(), value.clone())).collect(), shared: None };
        }
    }

    /// Each name and value once, in no promised order.
    pub fn iter(&self) -> impl Iterator<Item = (&Text, &Text)> {
        let inherited = self.shared.as_deref().unwrap_or_default().iter();
        let inherited = inherited.filter(|(name, _)| find(&self.own, name).is_none());
        inherited.chain(&self.own).map(|(name, value)| (name, value))
    }

    pub fn len(&self) -> usize {
        self.iter().count()
    }

    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// The name of each entry that was set or removed since `before`, with the value that it had then.
    pub fn changes<'a>(&'a self, before: &'a Self) -> SmallVec<[(&'a Text, Option<&'a Text>); 8]> {
        let mut changes = SmallVec::new();
        // Setting an entry moves none, so after a clone and some sets the old ones need no search.
        let is_aligned = self.shared.as_ref().map(Arc::as_ptr) == before.shared.as_ref().map(Arc::as_ptr)
            && before.own.len() <= self.own.len()
            && self.own.iter().zip(&before.own).all(|((name, _), (former, _))| name == former);
        if is_aligned {
            let inherited = |name: &Text| find(self.shared.as_deref()?, name);
            for (at, (name, value)) in self.own.iter().enumerate() {
                let former = before.own.get(at).map(|(_, former)| former).or_else(|| inherited(name));
                changes.extend((former != Some(value)).then_some((name, former)));
            }
        } else {
            let set = self.iter().filter(|(name, value)| before.text(name) != Some(value));
            let removed = before.iter().filter(|(name, _)| self.text(name).is_none());
            changes.extend(set.chain(removed).map(|(name, _)| (name, before.text(name))));
        }
        changes
    }

    /// The entries that are the same in all of them.
    pub fn common<'a>(all: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut all = all.into_iter();
        let Some(mut previous) = all.next() else {
            return Self::default();
        };
        let mut kept: Vec<Entry> = previous.iter().map(|(name, value)| (name.clone(), value.clone())).collect();
        let mut varying: Vec<Text> = Vec::new();
        for next in all {
            // Siblings differ only in entries of their own, and mostly in those that are known to vary.
            let siblings = previous.shared.as_ref().map(Arc::as_ptr) == next.shared.as_ref().map(Arc::as_ptr);
            let alike = |((name, value), (other, its)): (&Entry, &Entry)| {
                same(name, other) && (varying.iter().any(|known| same(known, name)) || value == its)
            };
            if !(siblings && previous.own.len() == next.own.len() && previous.own.iter().zip(&next.own).all(alike)) {
                let differing = kept.extract_if(.., |(name, value)| next.text(name) != Some(value));
                varying.extend(differing.map(|(name, _)| name));
            }
            previous = next;
        }
        Self { shared: None, own: kept }
    }

    /// Makes clones share the present entries.
    pub fn share(&mut self) {
        if !self.own.is_empty() {
            let shared = self.iter().map(|(name, value)| (name.clone(), value.clone())).collect();
            *self = Self { shared: Some(shared), own: Vec::new() };
        }
    }
}

/// Names are mostly static, and then equal ones are the very same.
#[inline]
fn same(a: &str, b: &str) -> bool {
    a.len() == b.len() && (a.as_ptr() == b.as_ptr() || a == b)
}

fn find<'a>(entries: &'a [Entry], name: &str) -> Option<&'a Text> {
    entries.iter().find(|(key, _)| same(key, name)).map(|(_, value)| value)
}

impl PartialEq for Attributes {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().all(|(name, value)| other.text(name) == Some(value))
    }
}

impl Serialize for Attributes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.shared.is_none() {
            return serializer.collect_map(self.own.iter().map(|(name, value)| (name, value)));
        }
        serializer.collect_map(self.iter().collect::<SmallVec<[_; 16]>>())
    }
}

impl<'de> Deserialize<'de> for Attributes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entries = indexmap::IndexMap::<Text, Text, foldhash::fast::RandomState>::deserialize(deserializer)?;
        Ok(Self::of_distinct(entries.into_iter().collect()))
    }
}

impl<N: IntoText, V: IntoText> Extend<(N, V)> for Attributes {
    fn extend<I: IntoIterator<Item = (N, V)>>(&mut self, entries: I) {
        entries.into_iter().for_each(|(name, value)| self.set(name, value));
    }
}

impl<N: IntoText, V: IntoText> FromIterator<(N, V)> for Attributes {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(entries: I) -> Self {
        let mut attributes = Self::default();
        attributes.extend(entries);
        attributes
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn behaves_as_a_map_however_it_is_shared() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut attributes, mut model) = (Attributes::default(), BTreeMap::new());
        for step in 0..2000_u32 {
            let (name, before) = (random.u32(..8).into_text(), attributes.clone());
            let former = model.get(&name).cloned();
            match random.u8(..4) {
                0 => attributes.share(),
                1 => {
                    attributes.remove(&name);
                    model.remove(&name);
                }
                _ => {
                    attributes.set(&name, step);
                    model.insert(name.clone(), step.into_text());
                }
            }
            assert_eq!(attributes.text(&name), model.get(&name));
            assert_eq!(attributes.len(), model.len());
            let change = (model.get(&name) != former.as_ref()).then_some((&name, former.as_ref()));
            assert_eq!(&attributes.changes(&before)[..], change.as_slice());
            assert_eq!(attributes.iter().collect::<BTreeMap<_, _>>(), model.iter().collect());
        }
    }
}
