//! The properties that the two Jolt processors share, and the transform that they describe.

use indexmap::IndexMap;

use crate::component::Resource;
use crate::json::jolt::{Mode, Operation, SpecError, Transform};
use crate::prelude::*;

pub const PACKAGE: &str = "org.apache.nifi.processors.jolt";
pub const BUNDLE: &str = "nifi-jolt-nar";
const TRANSFORM: &str = "Jolt Transform";
const SPEC: &str = "Jolt Specification";

properties!(pub JoltProperties {
    /// What the specification describes.
    kind: Kind = key(TRANSFORM).formerly("jolt-transform").formerly("jolt-record-transform").default("jolt-transform-chain"),
    /// The specification, or the path of a file that holds it. It may have comments. Sorting needs none.
    spec: Option<Expr<Text>> = key(SPEC).formerly("jolt-spec").formerly("jolt-record-spec").non_empty(),
    /// A Java class. Not supported.
    _class: Option<Expr<Text>> = key("Custom Transformation Class Name")
        .formerly("jolt-custom-class")
        .formerly("jolt-record-custom-class")
        .depends_on(TRANSFORM, [Kind::Custom]),
    /// Where that class is found. Not supported.
    _modules: Option<Env<Text>> = key("Custom Module Directory")
        .formerly("jolt-custom-modules")
        .formerly("jolt-record-custom-modules")
        .depends_on(TRANSFORM, [Kind::Custom]),
    /// How many compiled specifications to keep, when expressions make them differ between FlowFiles.
    cache_size: NonZeroU32 = key("Transform Cache Size").formerly("jolt-record-transform-cache-size").default("1"),
});

choices!(pub Kind {
    /// Build a new document from parts of the input.
    Shift = "jolt-transform-shift" shown "Shift",
    /// Run a list of operations in turn.
    Chain = "jolt-transform-chain" shown "Chain",
    /// Fill in fixed values where one is missing or null.
    Default = "jolt-transform-default" shown "Default",
    /// Drop members and items.
    Remove = "jolt-transform-remove" shown "Remove",
    /// Turn values into arrays, or arrays into their first item.
    Cardinality = "jolt-transform-card" shown "Cardinality",
    /// Order each object's members by name.
    Sort = "jolt-transform-sort" shown "Sort",
    /// Run a Java class. Not supported.
    Custom = "jolt-transform-custom" shown "Custom",
    /// Compute values where one is missing or null.
    ModifyDefault = "jolt-transform-modify-default" shown "Modify - Default",
    /// Compute values, replacing any that are there.
    ModifyOverwrite = "jolt-transform-modify-overwrite" shown "Modify - Overwrite",
    /// Compute values where one is missing.
    ModifyDefine = "jolt-transform-modify-define" shown "Modify - Define",
});

/// A processor's compiled transforms.
#[derive(Default)]
pub struct Transforms {
    constant: Option<Arc<Transform>>,
    recent: Mutex<IndexMap<Text, Arc<Transform>>>,
}

impl JoltProperties {
    /// Compiles the specification, unless it depends on the FlowFile.
    pub fn prepare(&self, config: &mut Config) -> Transforms {
        let constant = match (&self.spec, self.kind) {
            (_, Kind::Sort | Kind::Custom) => Some(self.compile("")),
            (Some(spec), _) => spec.constant().map(|spec| self.compile(spec)),
            (None, _) => Some(Err(Cause::Required)),
        };
        let property = if self.kind == Kind::Custom { TRANSFORM } else { SPEC };
        Transforms { constant: config.accept(Some(property), constant.transpose()).flatten(), ..Transforms::default() }
    }

    pub fn transform(&self, transforms: &Transforms, file: &FlowFile) -> Result<Arc<Transform>> {
        if let Some(constant) = &transforms.constant {
            return Ok(constant.clone());
        }
        let spec = self.spec.as_ref().map(|spec| spec.eval(file)).transpose()?.unwrap_or_default();
        if let Some(transform) = transforms.recent.lock().get(&spec) {
            return Ok(transform.clone());
        }
        let transform =
            self.compile(&spec).map_err(|cause| Error::Property { property: SPEC.into(), cause: cause.into() })?;
        let mut recent = transforms.recent.lock();
        if recent.len() >= self.cache_size.get() as usize {
            recent.shift_remove_index(0);
        }
        recent.insert(spec, transform.clone());
        Ok(transform)
    }

    fn compile(&self, spec: &str) -> Result<Arc<Transform>, Cause> {
        const USE_PYTHON: &str = "use Jolt's own operations, or write the transform as a Python processor";
        let operation = match self.kind {
            Kind::Shift => Operation::Shift,
            Kind::Chain => Operation::Chain,
            Kind::Default => Operation::Default,
            Kind::Remove => Operation::Remove,
            Kind::Cardinality => Operation::Cardinality,
            Kind::Sort => Operation::Sort,
            Kind::ModifyDefault => Operation::Modify(Mode::Default),
            Kind::ModifyOverwrite => Operation::Modify(Mode::Overwrite),
            Kind::ModifyDefine => Operation::Modify(Mode::Define),
            Kind::Custom => return Err(Cause::unsupported("a custom transform is a Java class", USE_PYTHON)),
        };
        let resource =
            if operation == Operation::Sort { Resource::Text(Text::default()) } else { Resource::parse(spec)? };
        let spec = resource.read().map_err(|error| Cause::environment(error, "make the file readable"))?;
        Transform::new(operation, &spec).map(Arc::new).map_err(|error| match error {
            SpecError::JavaClass(_) => Cause::unsupported(error, USE_PYTHON),
            _ => Cause::invalid(error, format!("correct the specification, or choose another {TRANSFORM:?}")),
        })
    }
}
