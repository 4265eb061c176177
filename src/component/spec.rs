//! What a component declares. Validation, the catalog and the reference pages all come from it.

use serde::{Deserialize, Serialize};

use super::{Cause, Relationship, StateScope};
use crate::flowfile::{IntoText, Text};

/// The Java package of NiFi's standard processors.
pub const STANDARD: &str = "org.apache.nifi.processors.standard";
/// The package of the types that Headrace itself puts in a flow. No list of types has them.
pub const INTERNAL: &str = "headrace.internal";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Spec {
    /// The simple name, such as `SplitText`.
    #[serde(rename = "type")]
    pub name: Text,
    pub kind: Kind,
    /// The Java package, or nothing for a Python type.
    pub package: Text,
    /// The full class names that the type had in other releases.
    pub former_classes: Vec<Text>,
    /// The artifact of the NiFi bundle that holds the type.
    pub bundle: Text,
    /// A Python type's own version.
    pub version: Option<Text>,
    pub description: String,
    pub input: Input,
    /// A trigger depends on nothing but its FlowFile and changes nothing else, so any number may run at once.
    pub pure: bool,
    /// It is triggered once at the start although no input has come, so that it can ask for a wake-up.
    pub watchful: bool,
    /// Its clients decide when it works, whatever its run schedule says.
    #[serde(skip)]
    pub unscheduled: bool,
    pub properties: Vec<PropertySpec>,
    /// Keys that other releases had, and whose values no longer matter.
    pub ignored_keys: Vec<Text>,
    /// A property that the user names is a secret if its key starts with this.
    #[serde(skip)]
    pub secret_prefix: Option<Text>,
    pub relationships: Vec<RelationshipSpec>,
    /// Some of the relationships exist only with certain values of the properties.
    #[serde(skip_serializing)]
    pub relationships_vary: bool,
    pub writes: Vec<Described>,
    pub state: Option<StateSpec>,
    /// The interfaces that a service provides.
    pub provides: Vec<Text>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Processor,
    Service,
}

/// Whether a processor takes incoming connections.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Input {
    Required,
    #[default]
    Allowed,
    Forbidden,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Described {
    pub name: Text,
    pub description: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RelationshipSpec {
    pub name: Relationship,
    pub description: String,
    /// It may be left unconnected.
    pub auto_terminated: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StateSpec {
    pub scope: StateScope,
    pub description: String,
}

/// Starts the spec of a type that NiFi keeps in this Java package.
pub fn spec(package: &str) -> Spec {
    Spec { package: package.into(), bundle: "nifi-standard-nar".into(), ..Spec::default() }
}

impl Spec {
    pub fn needs_input(self) -> Self {
        Self { input: Input::Required, ..self }
    }

    pub fn source(self) -> Self {
        Self { input: Input::Forbidden, ..self }
    }

    pub fn pure(self) -> Self {
        Self { pure: true, ..self }
    }

    pub fn watchful(self) -> Self {
        Self { watchful: true, ..self }
    }

    pub fn unscheduled(self) -> Self {
        Self { unscheduled: true, ..self }
    }

    /// Names the NiFi bundle, where it is not the standard one. A saved flow needs it to load in NiFi.
    pub fn bundle(self, artifact: &str) -> Self {
        Self { bundle: artifact.into(), ..self }
    }

    pub fn formerly(mut self, class: &str) -> Self {
        self.former_classes.push(class.into());
        self
    }

    pub fn ignores(mut self, key: &str) -> Self {
        self.ignored_keys.push(key.into());
        self
    }

    pub fn writes(mut self, attribute: &str, description: &str) -> Self {
        self.writes.push(Described { name: attribute.into(), description: description.into() });
        self
    }

    pub fn keeps_state(self, scope: StateScope, description: &str) -> Self {
        Self { state: Some(StateSpec { scope, description: description.into() }), ..self }
    }

    /// Lets a flow leave this relationship unconnected.
    pub fn auto_terminates(mut self, relationship: Relationship) -> Self {
        self.relationships.push(RelationshipSpec {
            name: relationship,
            description: String::new(),
            auto_terminated: true,
        });
        self
    }

    /// Declares a relationship, keeping what [`Spec::auto_terminates`] said of it.
    pub fn relate(&mut self, name: Relationship, description: &str) {
        let earlier = self.relationships.iter().position(|declared| declared.name == name);
        let auto_terminated = earlier.is_some_and(|index| self.relationships.remove(index).auto_terminated);
        self.relationships.push(RelationshipSpec { name, description: doc_text(description), auto_terminated });
    }

    /// The description's first sentence.
    pub fn summary(&self) -> String {
        let paragraph = self.description.split("\n\n").next().unwrap_or_default().replace('\n', " ");
        paragraph.split_inclusive(". ").next().unwrap_or_default().trim().to_owned()
    }

    /// The type as a flow definition names it.
    pub fn class(&self) -> String {
        if self.package.is_empty() { self.name.to_string() } else { format!("{}.{}", self.package, self.name) }
    }

    /// The declared property that has, or once had, this key.
    pub fn property(&self, key: &str) -> Option<&PropertySpec> {
        let declared = || self.properties.iter().filter(|property| !property.dynamic);
        let formerly = || declared().find(|property| property.former_names.iter().any(|former| former == key));
        declared().find(|property| property.name == key).or_else(formerly)
    }

    /// Whether the value under this key, a declared or a user's own, is a secret.
    pub fn is_sensitive(&self, key: &str) -> bool {
        self.property(key).or_else(|| self.dynamic_property()).is_some_and(|property| property.sensitive)
            || self.secret_prefix.as_deref().is_some_and(|prefix| key.starts_with(prefix))
    }

    /// What stands for the properties that the user names, if the type takes any.
    pub fn dynamic_property(&self) -> Option<&PropertySpec> {
        self.properties.iter().find(|property| property.dynamic)
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PropertySpec {
    pub name: Text,
    pub former_names: Vec<Text>,
    pub description: String,
    pub default: Option<Text>,
    pub required: bool,
    pub sensitive: bool,
    pub dynamic: bool,
    pub expressions: ExpressionScope,
    pub choices: Vec<Choice>,
    /// The interface of the controller service that the value names.
    pub service: Option<Text>,
    pub dependencies: Vec<Dependency>,
    #[serde(skip)]
    pub checks: Vec<Check>,
}

/// A further test of a property's text.
pub type Check = fn(&str) -> Result<(), Cause>;

/// What a property's expressions can see.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExpressionScope {
    #[default]
    None,
    Environment,
    Attributes,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Choice {
    /// What a flow definition stores.
    pub value: Text,
    /// What NiFi's canvas shows.
    pub shown: Text,
    pub description: String,
}

/// A property counts only while another has one of these values or, if none is listed, any value.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Dependency {
    pub property: Text,
    pub values: Vec<Text>,
}

/// Starts a property that has this key in NiFi 2.11.
pub fn key(name: &str) -> PropertySpec {
    PropertySpec { name: name.into(), ..Default::default() }
}

/// Stands for the properties that the user names.
pub fn dynamic() -> PropertySpec {
    PropertySpec { dynamic: true, ..key("(any name)") }
}

/// Stands for a group of properties. Its `depends_on` holds for each of them.
pub fn group() -> PropertySpec {
    key("")
}

impl PropertySpec {
    pub fn default(self, value: &str) -> Self {
        Self { default: Some(value.into()), ..self }
    }

    pub fn formerly(mut self, key: &str) -> Self {
        self.former_names.push(key.into());
        self
    }

    /// Makes an `Option` required while its dependencies are met.
    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub fn sensitive(self) -> Self {
        Self { sensitive: true, ..self }
    }

    /// Declares that an [`Expr`](super::Expr) is evaluated again and again, but with no FlowFile.
    pub fn environment_only(self) -> Self {
        Self { expressions: ExpressionScope::Environment, ..self }
    }

    pub fn depends_on<V: IntoText>(mut self, key: &str, values: impl IntoIterator<Item = V>) -> Self {
        let values = values.into_iter().map(IntoText::into_text).collect();
        self.dependencies.push(Dependency { property: key.into(), values });
        self
    }

    pub fn depends_on_any(self, key: &str) -> Self {
        self.depends_on::<Text>(key, [])
    }

    /// Adds a test of the text, with parameters substituted and expressions as they are written.
    pub fn check(mut self, check: Check) -> Self {
        self.checks.push(check);
        self
    }

    pub fn non_empty(self) -> Self {
        self.check(|text| if text.is_empty() { Err(Cause::Empty) } else { Ok(()) })
    }

    pub fn non_blank(self) -> Self {
        self.check(|text| if text.trim().is_empty() { Err(Cause::Empty) } else { Ok(()) })
    }

    pub fn described(self, doc_comment: &str) -> Self {
        Self { description: doc_text(doc_comment), ..self }
    }
}

/// A doc comment's lines as Markdown.
pub fn doc_text(doc_comment: &str) -> String {
    doc_comment.lines().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect::<Vec<_>>().join("\n")
}
