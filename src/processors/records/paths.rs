//! What the processors that take RecordPaths as dynamic properties share.

use crate::component::Named;
use crate::component::records::Order;
use crate::expression;
use crate::java::text;
use crate::prelude::*;
use crate::record::path::{RecordPath, Selected};

/// The dynamic properties in the order in which NiFi applies them, which decides the order of new fields. It is that
/// of a Java hash table, which also holds the few properties that the processor declares.
pub fn in_nifi_order<S>(properties: &[Named<S>]) -> Vec<&Named<S>> {
    const DECLARED: usize = 3;
    let capacity = ((properties.len() + DECLARED) * 4).div_ceil(3).next_power_of_two().max(16);
    let mut ordered = Vec::from_iter(properties);
    ordered.sort_by_key(|property| {
        let hash = text::hash_code(&property.name).wrapping_mul(47).wrapping_add(287) as u32;
        (hash ^ hash >> 16) as usize % capacity
    });
    ordered
}

pub fn require_one<S>(properties: &[Named<S>]) -> Result<(), Cause> {
    match properties {
        [] => Err(Cause::invalid("no RecordPath is given", "add a property for each")),
        _ => Ok(()),
    }
}

/// The paths that the properties have for this FlowFile.
pub fn evaluate<'p>(
    properties: impl IntoIterator<Item = &'p Named<Expr<RecordPath>>>,
    file: &FlowFile,
) -> Result<Vec<RecordPath>> {
    properties.into_iter().map(|property| property.value.eval(file)).collect()
}

/// A property whose name is a path to fields, and whose value says what to do with each.
pub struct Target {
    pub path: RecordPath,
    pub value: expression::Expression,
}

impl Target {
    pub fn all(properties: &[Named<Expr<Text>>], config: &mut Config) -> Result<Vec<Self>, Cause> {
        require_one(properties)?;
        let compile = |property: &Named<Expr<Text>>| {
            let path = config.accept(Some(&property.name), <RecordPath as Value>::parse(&property.name))?;
            Some(Self { path, value: property.value.expression().clone() })
        };
        Ok(in_nifi_order(properties).into_iter().filter_map(compile).collect())
    }

    /// An expression may ask for the record's number.
    pub fn order(targets: &[Self]) -> Order {
        if targets.iter().all(|target| target.value.constant().is_some()) { Order::Any } else { Order::Strict }
    }

    /// The value's text for one field of the record with this number.
    pub fn text(&self, field: &Selected, number: u64, file: &FlowFile, variables: &mut Attributes) -> Result<Text> {
        if let Some(constant) = self.value.constant() {
            return Ok(constant.into());
        }
        match field.text() {
            Some(text) => variables.set(Text::new_static("field.value"), text),
            None => variables.remove("field.value"),
        }
        variables.set(Text::new_static("field.name"), field.name());
        variables.set(Text::new_static("field.type"), Text::new_static(field.data_type().name()));
        variables.set(Text::new_static("record.index"), number);
        Ok(self.value.evaluate(expression::Context { variables: Some(variables), ..file.into() })?)
    }
}
