//! `${name}` in content, as Apache Commons Text substitutes it.

use std::borrow::Cow;

use crate::prelude::*;

/// How many attributes may refer to one another in a chain, and how many references those may hold in all.
const MAX_DEPTH: usize = 100;
const MAX_NESTED: usize = 100_000;

/// A name with no attribute and no default stays as it is, and `$${name}` gives `${name}`.
pub fn substitute<'t>(text: &'t str, attributes: &Attributes) -> Result<Cow<'t, str>> {
    if !text.contains("${") {
        return Ok(text.into());
    }
    let mut substitution = Substitution { attributes, output: String::with_capacity(text.len()), nested: 0 };
    substitution.append(text, 0)?;
    Ok(substitution.output.into())
}

struct Substitution<'a> {
    attributes: &'a Attributes,
    output: String,
    nested: usize,
}

impl Substitution<'_> {
    fn append(&mut self, mut text: &str, depth: usize) -> Result<()> {
        while let Some((before, inside)) = text.split_once("${")
            && let Some((reference, after)) = inside.split_once('}')
        {
            if let Some(before) = before.strip_suffix('$') {
                self.output.extend([before, "${"]);
                text = inside;
                continue;
            }
            self.nested = if depth == 0 { 0 } else { self.nested + 1 };
            if depth == MAX_DEPTH || self.nested == MAX_NESTED {
                return Err(Error::data("the attributes that the content names refer to one another without end"));
            }
            self.output.push_str(before);
            let (name, default) =
                reference.split_once(":-").map_or((reference, None), |(name, rest)| (name, Some(rest)));
            match self.attributes.get(name).or(default) {
                Some(value) => self.append(value, depth + 1)?,
                None => self.output.extend(["${", reference, "}"]),
            }
            text = after;
        }
        self.output.push_str(text);
        Ok(())
    }
}
