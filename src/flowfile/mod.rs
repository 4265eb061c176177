//! The unit of data in a flow: attributes, content, and where it came from.

mod attributes;
mod content;
mod dates;
mod once;
mod uuid;

use std::sync::Arc;

pub use attributes::{Attributes, IntoText, Text, overwrite, text_of};
pub use content::{Content, ContentReader, ContentWriter};
pub use dates::Dates;
pub use once::SoleReader;
pub use uuid::{new_uuid, reseed_uuids};

pub const UUID: &str = "uuid";
pub const FILENAME: &str = "filename";
pub const PATH: &str = "path";
pub const MIME_TYPE: &str = "mime.type";

/// Attributes and content. Both are shared with relatives and copied on write.
///
/// It is not `Clone`: routing consumes it, so a second transfer does not compile. [`FlowFile::copy`] makes a twin.
#[derive(Debug)]
#[must_use = "a FlowFile is routed, held or removed"]
pub struct FlowFile(Box<Parts>);

/// They are boxed because a FlowFile is moved a dozen times in each step.
#[derive(Debug)]
struct Parts {
    attributes: Attributes,
    content: Content,
    custody: Custody,
    dates: Dates,
}

/// Who answers for a FlowFile.
#[derive(Debug, Clone)]
pub enum Custody {
    /// A processor has just made it, and may still drop it.
    New(Origin),
    /// A session has handed it to a processor, and refuses to commit unless it comes back.
    Taken,
    /// The engine.
    Queued,
}

/// What a new FlowFile was made from, by `uuid`.
#[derive(Debug, Clone)]
pub enum Origin {
    Created,
    Forked(Text),
    Cloned(Text),
    Joined(Arc<[Text]>),
}

impl FlowFile {
    /// A FlowFile with NiFi's three core attributes: a `uuid`, the same as `filename`, and the `path` `./`.
    pub fn new(content: impl Into<Content>) -> Self {
        Self::from_parts(Attributes::default(), content.into())
    }

    /// A FlowFile that enters a flow from outside. It gets its own `uuid`, and the core attributes that it lacks.
    pub fn from_parts(mut attributes: Attributes, content: Content) -> Self {
        let uuid = new_uuid();
        if attributes.get(FILENAME).is_none() {
            attributes.set(Text::new_static(FILENAME), uuid.clone());
        }
        if attributes.get(PATH).is_none() {
            attributes.set(Text::new_static(PATH), Text::new_static("./"));
        }
        attributes.set(Text::new_static(UUID), uuid);
        Self(Box::new(Parts { attributes, content, custody: Custody::New(Origin::Created), dates: Dates::now() }))
    }

    /// A FlowFile that was stored, as it was.
    pub fn restored(attributes: Attributes, content: Content, dates: Dates) -> Self {
        Self(Box::new(Parts { attributes, content, custody: Custody::Queued, dates }))
    }

    pub fn into_parts(self) -> (Attributes, Content) {
        (self.0.attributes, self.0.content)
    }

    /// A new FlowFile with this one's attributes. Before making many, call [`FlowFile::share`].
    pub fn child(&self, content: impl Into<Content>) -> Self {
        let child = self.derive(content.into(), Origin::Forked);
        match self.0.custody {
            // A template has read the clock for all its children.
            Custody::New(_) => child,
            Custody::Taken | Custody::Queued => child.with_dates(Dates { began: self.0.dates.began, ..Dates::now() }),
        }
    }

    /// A new FlowFile with this one's attributes and content.
    pub fn copy(&self) -> Self {
        self.derive(self.0.content.clone(), Origin::Cloned)
    }

    /// A FlowFile with nothing in it, not even a `uuid`, to be counted in place of a copy that nobody would see.
    pub fn blank(&self) -> Self {
        Self::restored(Attributes::default(), Content::default(), self.0.dates)
    }

    /// A new FlowFile made from several, with the given attributes.
    pub fn join<'a>(parents: impl IntoIterator<Item = &'a Self>, attributes: Attributes, content: Content) -> Self {
        let mut joined = Self::from_parts(attributes, content);
        let parents = parents.into_iter().map(|parent| {
            joined.0.dates.began = joined.0.dates.began.min(parent.0.dates.began);
            parent.uuid()
        });
        joined.0.custody = Custody::New(Origin::Joined(parents.collect()));
        joined
    }

    fn derive(&self, content: Content, origin: fn(Text) -> Origin) -> Self {
        let custody = match &self.0.custody {
            // One that was never routed is only a template: its children descend from its own parents.
            Custody::New(_) => self.0.custody.clone(),
            Custody::Taken | Custody::Queued => Custody::New(origin(self.uuid())),
        };
        let mut attributes = self.0.attributes.draft();
        attributes.set(Text::new_static(UUID), new_uuid());
        Self(Box::new(Parts { attributes, content, custody, dates: self.0.dates }))
    }

    /// The same FlowFile, `uuid` included, as it is now. For the engine, which rolls back and traces.
    pub fn snapshot(&self) -> Self {
        Self::restored(self.0.attributes.clone(), self.0.content.clone(), self.0.dates)
    }

    /// A snapshot that is about to be changed.
    pub fn draft(&self) -> Self {
        Self::restored(self.0.attributes.draft(), self.0.content.clone(), self.0.dates)
    }

    /// Lets children share the present attributes instead of copying them.
    pub fn share(&mut self) {
        self.0.attributes.share();
    }

    pub fn uuid(&self) -> Text {
        self.0.attributes.text(UUID).cloned().unwrap_or_default()
    }

    pub fn uuid_str(&self) -> &str {
        self.get(UUID).unwrap_or_default()
    }

    pub fn attributes(&self) -> &Attributes {
        &self.0.attributes
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.attributes.get(name)
    }

    /// Sets an attribute. As in NiFi, `uuid` cannot be changed.
    pub fn set(&mut self, name: impl IntoText, value: impl IntoText) {
        let name = name.into_text();
        if name != UUID {
            self.0.attributes.set(name, value);
        }
    }

    pub fn with(mut self, name: impl IntoText, value: impl IntoText) -> Self {
        self.set(name, value);
        self
    }

    /// Gives a new FlowFile the `uuid` that its maker, in another process, has seen already.
    pub fn with_uuid(mut self, uuid: Text) -> Self {
        self.0.attributes.set(Text::new_static(UUID), uuid);
        self
    }

    /// Removes an attribute. As in NiFi, `uuid` cannot be removed.
    pub fn unset(&mut self, name: &str) {
        if name != UUID {
            self.0.attributes.remove(name);
        }
    }

    /// Removes the attributes that are not to be kept, except `uuid`.
    pub fn retain(&mut self, mut keep: impl FnMut(&str) -> bool) {
        self.0.attributes.retain(|name, _| name == UUID || keep(name));
    }

    pub fn content(&self) -> &Content {
        &self.0.content
    }

    pub fn set_content(&mut self, content: impl Into<Content>) {
        self.0.content = content.into();
    }

    /// The content's length in bytes.
    pub fn size(&self) -> u64 {
        self.0.content.len()
    }

    pub fn dates(&self) -> Dates {
        self.0.dates
    }

    pub fn with_dates(mut self, dates: Dates) -> Self {
        self.0.dates = dates;
        self
    }

    /// Changes who answers for the FlowFile, and says who did.
    pub(crate) fn hand_over(&mut self, custody: Custody) -> Custody {
        std::mem::replace(&mut self.0.custody, custody)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_child_inherits_everything_but_the_uuid() {
        let mut parent = FlowFile::new("ab").with("colour", "red");
        parent.share();
        let child = parent.child("a").with("colour", "blue");
        assert_eq!(child.get(FILENAME), parent.get(FILENAME));
        assert_ne!(child.uuid(), parent.uuid());
        assert_eq!((parent.get("colour"), child.get("colour")), (Some("red"), Some("blue")));
    }

    #[test]
    fn the_uuid_is_fixed() {
        let mut file = FlowFile::new("");
        let uuid = file.uuid();
        file.set(UUID, "other");
        file.unset(UUID);
        assert_eq!(file.uuid(), uuid);
    }
}
