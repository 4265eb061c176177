//! Processors that work on attributes alone.

mod attribute_rolling_window;
mod attributes_to_csv;
mod cryptographic_hash_attribute;
mod filter_attribute;
mod hash_attribute;
mod lookup_attribute;
mod route_on_attribute;
mod update_attribute;

use crate::java::regex::Regex;
use crate::prelude::*;

#[rustfmt::skip]
pub const TYPES: &[crate::component::ProcessorType] = &[
    attribute_rolling_window::AttributeRollingWindow::TYPE,
    attributes_to_csv::AttributesToCSV::TYPE,
    cryptographic_hash_attribute::CryptographicHashAttribute::TYPE,
    filter_attribute::FilterAttribute::TYPE,
    hash_attribute::HashAttribute::TYPE,
    lookup_attribute::LookupAttribute::TYPE,
    route_on_attribute::RouteOnAttribute::TYPE,
    update_attribute::UpdateAttribute::TYPE,
];

/// The attributes whose whole names match.
fn names_matching(file: &FlowFile, pattern: &Expr<Regex>) -> Result<Vec<Text>> {
    let (pattern, mut names) = (pattern.eval_with(file)?, Vec::new());
    for (name, _) in file.attributes().iter() {
        if pattern.matches(name).map_err(Error::data)? {
            names.push(name.clone());
        }
    }
    Ok(names)
}
