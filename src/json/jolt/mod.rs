//! Jolt, the language of JSON-to-JSON transforms, as jolt-community 1.2 defines it.
//!
//! Values are copied wherever Java's Jolt shares them, so a later step never changes two places at once.

mod budget;
mod cardinality;
mod default;
mod functions;
mod key;
mod modify;
mod path;
mod pattern;
mod remove;
mod shift;

use budget::Budget;
pub use modify::Mode;

use super::{MAX_DEPTH, Map, ParseError, Syntax, Value};
use crate::java::text;

/// How deeply a specification may nest, and how many parts an output path may have.
const MAX_SPEC_DEPTH: usize = 128;

/// How Jolt reads both specifications and documents.
pub const SYNTAX: Syntax = Syntax { comments: true, ..Syntax::STRICT };

/// What a specification describes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Chain,
    Shift,
    Default,
    Remove,
    Cardinality,
    Sort,
    Modify(Mode),
}

impl Operation {
    /// An operation in a chain is named by its short name or by its Java class.
    fn named(name: &str) -> Result<Self, SpecError> {
        let class = ["com.bazaarvoice.jolt.", "io.joltcommunity.jolt."].iter().find_map(|it| name.strip_prefix(it));
        Ok(match (name, class) {
            ("shift", _) | (_, Some("Shiftr")) => Self::Shift,
            ("default", _) | (_, Some("Defaultr")) => Self::Default,
            ("remove", _) | (_, Some("Removr" | "removr.Removr")) => Self::Remove,
            ("cardinality", _) | (_, Some("CardinalityTransform")) => Self::Cardinality,
            ("sort", _) | (_, Some("Sortr")) => Self::Sort,
            ("modify-overwrite" | "modify-overwrite-beta", _) | (_, Some("Modifier$Overwritr")) => {
                Self::Modify(Mode::Overwrite)
            }
            ("modify-default" | "modify-default-beta", _) | (_, Some("Modifier$Defaultr")) => {
                Self::Modify(Mode::Default)
            }
            ("modify-define" | "modify-define-beta", _) | (_, Some("Modifier$Definr")) => Self::Modify(Mode::Define),
            _ if name.contains('.') => return Err(SpecError::JavaClass(name.into())),
            _ => return invalid(format!("there is no operation {name:?}")),
        })
    }
}

/// Why a specification cannot be used.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum SpecError {
    #[error("the Jolt specification is {0}")]
    Json(#[from] ParseError),
    #[error("not a valid Jolt specification: {0}")]
    Invalid(String),
    #[error("the Jolt operation {0:?} is a Java class")]
    JavaClass(String),
}

fn invalid<T>(cause: impl Into<String>) -> Result<T, SpecError> {
    Err(SpecError::Invalid(cause.into()))
}

/// Why a transform cannot be applied to a document.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("the Jolt transform failed: {0}")]
pub struct TransformError(String);

fn failed<T>(cause: impl Into<String>) -> Result<T, TransformError> {
    Err(TransformError(cause.into()))
}

/// A compiled specification.
#[derive(Debug)]
pub struct Transform(Vec<Stage>);

#[derive(Debug)]
enum Stage {
    Shift(shift::Shift),
    Default(default::Defaults),
    Remove(remove::Remove),
    Cardinality(cardinality::Cardinality),
    Sort,
    Modify(modify::Modify),
}

impl Transform {
    /// Compiles the text of a specification. [`Operation::Sort`] ignores it.
    pub fn new(operation: Operation, spec: &str) -> Result<Self, SpecError> {
        let spec = if operation == Operation::Sort { Value::Null } else { SYNTAX.parse(spec)? };
        if spec.is_deeper_than(MAX_SPEC_DEPTH) {
            return invalid(format!("it has more than {MAX_SPEC_DEPTH} levels of nesting"));
        }
        stages(operation, &spec).map(Self)
    }

    pub fn apply(&self, mut document: Value) -> Result<Value, TransformError> {
        let budget = &Budget::of(&document);
        for stage in &self.0 {
            match stage {
                Stage::Shift(shift) => document = shift.apply(&document, budget)?,
                Stage::Default(defaults) => defaults.apply(&mut document, budget)?,
                Stage::Remove(remove) => remove.apply(&mut document),
                Stage::Cardinality(cardinality) => cardinality.apply(&mut document)?,
                Stage::Sort => sort(&mut document),
                Stage::Modify(modify) => modify.apply(&mut document, budget)?,
            }
            check_depth(&document)?;
        }
        Ok(document)
    }
}

fn stages(operation: Operation, spec: &Value) -> Result<Vec<Stage>, SpecError> {
    let object = || spec.as_object().map_or_else(|| invalid("expected an object; a list of operations is a chain"), Ok);
    Ok(vec![match operation {
        Operation::Chain => return chain(spec),
        Operation::Shift => Stage::Shift(shift::Shift::new(object()?)?),
        Operation::Default => Stage::Default(default::Defaults::new(spec)?),
        Operation::Remove => Stage::Remove(remove::Remove::new(object()?)?),
        Operation::Cardinality => Stage::Cardinality(cardinality::Cardinality::new(object()?)?),
        Operation::Sort => Stage::Sort,
        Operation::Modify(mode) => Stage::Modify(modify::Modify::new(object()?, mode)?),
    }])
}

fn chain(spec: &Value) -> Result<Vec<Stage>, SpecError> {
    let Some(entries @ [_, ..]) = spec.as_array() else {
        return invalid("a chain is a list of one or more operations");
    };
    let mut chain = Vec::new();
    for (number, entry) in (1..).zip(entries) {
        let Some(name) = entry.get("operation").and_then(Value::as_str) else {
            return invalid(format!("entry {number} of the chain has no \"operation\""));
        };
        match stages(Operation::named(name)?, entry.get("spec").unwrap_or(&Value::Null)) {
            Err(SpecError::Invalid(cause)) => return invalid(format!("operation {number} ({name}): {cause}")),
            stages => chain.extend(stages?),
        }
    }
    Ok(chain)
}

/// Orders every object's members by name, those that start with `~` first.
fn sort(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(sort),
        Value::Object(members) => {
            members.sort_by(|a, _, b, _| b.starts_with('~').cmp(&a.starts_with('~')).then_with(|| text::compare(a, b)));
            members.values_mut().for_each(sort);
        }
        _ => {}
    }
}

/// The entries of a specification, with `a|b` written out as two.
fn alternatives(spec: &Map) -> impl Iterator<Item = (&str, &Value)> {
    spec.iter().flat_map(|(keys, value)| text::split(keys, "|").into_iter().map(move |key| (key, value)))
}

/// An array index, which Java reads as an `int`.
fn index(text: &str) -> Option<usize> {
    text.parse::<i32>().ok()?.try_into().ok()
}

fn check_depth(value: &Value) -> Result<(), TransformError> {
    match value.is_deeper_than(MAX_DEPTH) {
        true => failed(format!("the result has more than {MAX_DEPTH} levels of nesting")),
        false => Ok(()),
    }
}
