//! How a component's fields are declared and filled.

use std::ops::Deref;
use std::sync::Arc;

use super::{Cause, Config, Context, PropertySpec, Relationship, Value};
use crate::flowfile::Text;

/// What one property's text becomes.
pub trait Setting: Sized {
    /// Adds what the type says about the property.
    fn describe(property: &mut PropertySpec);

    /// Compiles the text as the flow has it, parameter references and all.
    fn compile(text: &str, property: &PropertySpec, config: &Config) -> Result<Self, Cause>;
}

impl<T: Value> Setting for T {
    fn describe(property: &mut PropertySpec) {
        property.choices = T::choices();
        property.sensitive |= T::SENSITIVE;
    }

    fn compile(text: &str, _: &PropertySpec, config: &Config) -> Result<Self, Cause> {
        T::parse(&config.bindings().substitute(text)?)
    }
}

/// A field of a component: one property, or several.
pub trait Field: Sized {
    fn declare(property: PropertySpec) -> Vec<PropertySpec>;

    /// The field's value or, once the reason is reported to `config`, `None`.
    fn read(property: &PropertySpec, config: &mut Config) -> Option<Self>;
}

impl<S: Setting> Field for S {
    fn declare(property: PropertySpec) -> Vec<PropertySpec> {
        Option::<S>::declare(property.required())
    }

    /// While its dependencies are unmet it has its default, so a dependent property with none must be an `Option`.
    fn read(property: &PropertySpec, config: &mut Config) -> Option<Self> {
        Option::<S>::read(property, config)?.or_else(|| {
            let default = property.default.as_ref().ok_or(Cause::Required);
            let setting = default.and_then(|default| S::compile(default, property, config));
            config.accept(Some(&property.name), setting)
        })
    }
}

impl<S: Setting> Field for Option<S> {
    fn declare(mut property: PropertySpec) -> Vec<PropertySpec> {
        S::describe(&mut property);
        vec![property]
    }

    fn read(property: &PropertySpec, config: &mut Config) -> Option<Self> {
        let declared = config.spec().property(&property.name).expect("a field's property is in its spec");
        if config.is_active(declared) { config.read(declared) } else { Some(None) }
    }
}

/// A service's own context, for its clock, log and state. It is a group of no properties.
impl Field for Arc<Context> {
    fn declare(_: PropertySpec) -> Vec<PropertySpec> {
        Vec::new()
    }

    fn read(_: &PropertySpec, config: &mut Config) -> Option<Self> {
        Some(config.context().clone())
    }
}

/// The properties that the user names, in the order of their names.
pub struct Dynamic<S>(Vec<Named<S>>);

pub struct Named<S> {
    pub name: Text,
    pub value: S,
}

impl<S> Named<S> {
    pub fn relationship(&self) -> Relationship {
        Relationship::named(&self.name)
    }
}

impl<S> Dynamic<S> {
    /// Refuses a blank key, for a component whose keys become the names of attributes.
    pub fn require_names(&self) -> Result<(), Cause> {
        if self.iter().any(|property| property.name.trim().is_empty()) {
            return Err(Cause::invalid("a property has a blank name", "name it after the attribute that it sets"));
        }
        Ok(())
    }

    /// A relationship for each property.
    pub fn relationships(&self) -> impl Iterator<Item = Relationship> {
        self.0.iter().map(Named::relationship)
    }
}

impl<S> Deref for Dynamic<S> {
    type Target = [Named<S>];

    fn deref(&self) -> &[Named<S>] {
        &self.0
    }
}

impl<'a, S> IntoIterator for &'a Dynamic<S> {
    type Item = &'a Named<S>;
    type IntoIter = std::slice::Iter<'a, Named<S>>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl<S: Setting> Field for Dynamic<S> {
    fn declare(property: PropertySpec) -> Vec<PropertySpec> {
        Option::<S>::declare(property)
    }

    fn read(_: &PropertySpec, config: &mut Config) -> Option<Self> {
        let declared = config.spec().dynamic_property().expect("a field's property is in its spec");
        let names = config.dynamic_names();
        let read = |name: Text| {
            let value = config.read(&PropertySpec { name: name.clone(), ..declared.clone() })??;
            Some(Named { name, value })
        };
        let all: Vec<_> = names.into_iter().map(read).collect();
        all.into_iter().collect::<Option<_>>().map(Self)
    }
}
