//! Checks a Python processor's configuration, and makes its proxy.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Deserialize;

use super::PythonType;
use super::description::{Description, Manner, Way};
use super::dispatch::Dispatcher;
use super::instance::Instance;
use super::protocol::{Call, Objection, Settings};
use super::proxy::{Proxy, Subject};
use super::records::Records;
use super::script::Script;
use super::services;
use super::transport::Transport;
use crate::component::records::RecordIo;
use crate::component::{
    Cause, Config, Configuration, Context, ExpressionScope, Factory, Field, Processor, PropertySpec, Relationship,
    Setting, Spec, group,
};
use crate::expression::Expression;
use crate::flowfile::Text;

/// The keys of [`RecordIo`], whose services stay in the engine.
const RECORD_IO: [&str; 2] = ["Record Reader", "Record Writer"];

pub struct PythonFactory(Arc<Instance>);

#[derive(Deserialize)]
struct Verdict {
    problems: Vec<Objection>,
    relationships: Vec<Way>,
}

pub struct Examined {
    pub settings: Settings,
    manner: Manner,
    subject: Subject,
    relationships: Vec<Relationship>,
}

impl PythonFactory {
    pub fn new(python_type: Arc<PythonType>, context: &Arc<Context>) -> Self {
        Self(Arc::new(Instance::new(python_type, context)))
    }

    fn describe(&self, configuration: &Configuration) -> Result<Description, Cause> {
        Ok(self.0.ask(Call::Describe { keys: &configuration.properties.keys().collect::<Vec<_>>() })?)
    }

    /// Reads one property, and puts the service that it names within the processor's reach.
    fn value(&self, property: &PropertySpec, config: &mut Config) -> Option<Option<Text>> {
        let text = config.read::<Written>(property)?.map(|written| written.0);
        if let (Some(interface), Some(text)) = (&property.service, &text) {
            let reached = match services::open(interface, text, property, config) {
                Err(_) if self.is_shipped() => check_copy(interface, text, config),
                opened => opened.map(|service| _ = self.0.site.services.lock().insert(property.name.clone(), service)),
            };
            config.accept(Some(&property.name), reached)?;
        }
        Some(text)
    }

    fn is_shipped(&self) -> bool {
        self.0.python_type.declaration.shipped.is_some()
    }

    /// Reads the properties, and has the type's own code check them.
    pub fn examine(&self, config: &mut Config) -> Option<Examined> {
        // The descriptors are asked for again, because they can change, and so can the source file.
        let description = self.describe(config.configuration());
        let description = config.accept(None, description)?;
        let mut manner = description.manner;
        manner.source |= manner.may_be_source && !config.configuration().has_input;
        let subject = match manner.records {
            Some(form) => RecordIo::read(&group(), config).map(|io| Subject::Records(Records { io, form })),
            None if manner.script => Some(Subject::Session(Script::default())),
            None => Some(Subject::FlowFiles),
        };
        let (mut values, mut complete) = (IndexMap::new(), subject.is_some());
        for property in description.into_spec(&self.0.python_type.declaration).properties {
            if manner.records.is_some() && RECORD_IO.contains(&property.name.as_str()) {
                values.insert(property.name.clone(), config.written(&property.name).cloned());
            } else if config.is_active(&property) {
                match self.value(&property, config) {
                    Some(value) => _ = values.insert(property.name, value),
                    None => complete = false,
                }
            }
        }

        let settings = self.settings(values, config);
        let verdict = self.0.ask::<Verdict>(Call::Validate { settings: &settings, complete });
        let Verdict { problems, relationships } = config.accept(None, verdict.map_err(Cause::from))?;
        for mut objection in problems {
            config.report(objection.property.take().as_deref(), objection.into());
        }
        let relationships = relationships.into_iter().map(|way| Relationship::named(way.name)).collect();
        Some(Examined { settings, manner, subject: subject?, relationships })
    }

    /// A processor gets only the parameters that its own properties refer to.
    fn settings(&self, values: IndexMap<Text, Option<Text>>, config: &Config) -> Settings {
        let configuration = config.configuration();
        Settings {
            name: config.context().component().name.clone(),
            parameters: config.parameters_in(values.values().flatten()),
            values,
            variables: config.bindings().variables.clone(),
            tasks: configuration.concurrent_tasks.max(1),
            annotation_data: configuration.annotation_data.clone(),
            services: if self.is_shipped() { config.services_used() } else { HashMap::new() },
        }
    }
}

/// A shipped type makes its own copy of the service, from the blueprint.
fn check_copy(interface: &Text, text: &str, config: &Config) -> Result<(), Cause> {
    let service = config.service(&config.bindings().substitute(text)?)?;
    let name = service.context().component();
    match &service.blueprint {
        Some(blueprint) if blueprint.provides.contains(interface) => Ok(()),
        Some(_) => Err(Cause::invalid(format!("{name} is not a {interface}"), "name a service of that kind")),
        None => {
            Err(Cause::unsupported(format!("{name} is a stand-in, which this type cannot use"), "give a real service"))
        }
    }
}

impl Factory for PythonFactory {
    fn spec(&self, configuration: &Configuration) -> Result<Spec, Cause> {
        let declaration = &self.0.python_type.declaration;
        declaration.shipped.clone().map_or_else(|| Ok(self.describe(configuration)?.into_spec(declaration)), Ok)
    }

    fn read(&self, config: &mut Config) -> Option<Box<dyn Processor>> {
        let Examined { settings, manner, subject, relationships } = self.examine(config)?;
        Some(Box::new(Proxy::new(Dispatcher::new(self.0.clone(), settings, manner), subject, relationships)))
    }

    fn needs_caller_thread(&self) -> bool {
        matches!(self.0.python_type.transport, Transport::InProcess(_))
    }
}

/// A property's text as the flow has it, once the engine has checked what it can.
struct Written(Text);

impl Setting for Written {
    fn describe(_: &mut PropertySpec) {}

    fn compile(text: &str, property: &PropertySpec, config: &Config) -> Result<Self, Cause> {
        let value = config.bindings().substitute(text)?;
        if !property.choices.is_empty() && !property.choices.iter().any(|choice| choice.value == value) {
            return Err(Cause::NotAChoice { value: value.into(), choices: property.choices.clone() });
        }
        if property.expressions != ExpressionScope::None {
            Expression::parse(text, config.bindings())?;
        }
        Ok(Self(text.into()))
    }
}
