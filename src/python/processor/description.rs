//! What a Python type says about itself, and the [`Spec`] that comes of it.

use serde::Deserialize;

use super::records::Form;
use crate::component::{
    Choice, Dependency, ExpressionScope, Input, PropertySpec, Relationship, RelationshipSpec, Spec, StateScope,
    StateSpec,
};
use crate::flowfile::Text;

/// What is known without running the type's code.
#[derive(Debug, Clone, Deserialize)]
pub struct Declaration {
    pub name: String,
    pub kind: String,
    version: Text,
    description: String,
    /// A type that ships with Headrace declares all that a native one does.
    pub shipped: Option<Spec>,
}

impl Declaration {
    pub fn spec(&self) -> Spec {
        if let Some(spec) = &self.shipped {
            return spec.clone();
        }
        Spec {
            name: self.name.as_str().into(),
            bundle: "python-extensions".into(),
            version: Some(self.version.clone()),
            description: self.description.clone(),
            input: match self.kind.as_str() {
                "FlowFileSource" => Input::Forbidden,
                "function" => Input::Allowed,
                _ => Input::Required,
            },
            ..Spec::default()
        }
    }
}

/// What an instance says.
#[derive(Deserialize)]
pub struct Description {
    properties: Vec<Property>,
    relationships: Vec<Way>,
    pub manner: Manner,
}

/// How a processor wants to be triggered.
#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Manner {
    pub source: bool,
    /// It is a source where no connection leads to it.
    #[serde(default)]
    pub may_be_source: bool,
    pub batch_size: Option<usize>,
    /// Its state commits with its FlowFiles, so its calls cannot overlap.
    pub stateful: bool,
    /// It is given records, and not FlowFiles.
    pub records: Option<Form>,
    /// It is given the queue, and a session to work on it with.
    #[serde(default)]
    pub script: bool,
}

#[derive(Deserialize)]
struct Property {
    name: Text,
    description: String,
    default: Option<Text>,
    required: bool,
    sensitive: bool,
    expressions: String,
    choices: Vec<Text>,
    service: Option<Text>,
    dependencies: Vec<(Text, Vec<Text>)>,
}

#[derive(Deserialize)]
pub struct Way {
    pub name: Text,
    description: String,
    auto_terminated: bool,
}

impl Description {
    pub fn into_spec(self, declaration: &Declaration) -> Spec {
        let spec = declaration.spec();
        let state = || StateSpec { scope: StateScope::Local, description: "What its code puts there.".into() };
        Spec {
            input: if self.manner.source { Input::Forbidden } else { Input::Required },
            properties: self.properties.into_iter().map(Into::into).collect(),
            relationships: self.relationships.into_iter().map(Into::into).collect(),
            state: self.manner.stateful.then(state).or(spec.state),
            ..spec
        }
    }
}

impl From<Property> for PropertySpec {
    fn from(property: Property) -> Self {
        let choice = |value: Text| Choice { shown: value.clone(), value, description: String::new() };
        let dependency = |(property, values)| Dependency { property, values };
        Self {
            name: property.name,
            description: property.description,
            default: property.default,
            required: property.required,
            sensitive: property.sensitive,
            expressions: match property.expressions.as_str() {
                "FLOWFILE_ATTRIBUTES" => ExpressionScope::Attributes,
                "ENVIRONMENT" => ExpressionScope::Environment,
                _ => ExpressionScope::None,
            },
            choices: property.choices.into_iter().map(choice).collect(),
            service: property.service,
            dependencies: property.dependencies.into_iter().map(dependency).collect(),
            ..Default::default()
        }
    }
}

impl From<Way> for RelationshipSpec {
    fn from(Way { name, description, auto_terminated }: Way) -> Self {
        Self { name: Relationship::named(name), description, auto_terminated }
    }
}
