//! Cutting, joining, padding and replacing text.

use std::borrow::Cow;

use smol_str::{SmolStrBuilder, StrExt};

use super::prelude::*;
use crate::java::regex::Regex;
use crate::java::text;
use crate::record::path::MAX_TEXT_SIZE;
use crate::record::path::selected::text_of;

pub const FUNCTIONS: &[Function] = &[
    Function::new("toUpperCase", |n| n == 1, EachOrNull(|subject, _| subject.map_text(|text| Ok(Some(upper(text)))))),
    Function::new("toLowerCase", |n| n == 1, EachOrNull(|subject, _| subject.map_text(|text| Ok(Some(lower(text)))))),
    Function::new("trim", |n| n == 1, EachOrNull(trim)),
    Function::new("substring", |n| n == 3, Each(substring)),
    Function::new(
        "substringBefore",
        |n| n == 2,
        Each(|subject, arguments| cut(subject, arguments, |text, at| Some(text.split_once(at)?.0))),
    ),
    Function::new(
        "substringAfter",
        |n| n == 2,
        Each(|subject, arguments| cut(subject, arguments, |text, at| Some(text.split_once(at)?.1))),
    ),
    Function::new(
        "substringBeforeLast",
        |n| n == 2,
        Each(|subject, arguments| cut(subject, arguments, |text, at| Some(text.rsplit_once(at)?.0))),
    ),
    Function::new(
        "substringAfterLast",
        |n| n == 2,
        Each(|subject, arguments| cut(subject, arguments, |text, at| Some(text.rsplit_once(at)?.1))),
    ),
    Function::new("replace", |n| n == 3, Each(replace)),
    Function::new("replaceRegex", |n| n == 3, Each(replace_regex)),
    Function::new(
        "padLeft",
        |n| n == 2 || n == 3,
        EachOrNull(|subject, arguments| pad(subject, arguments, |text, padding| [padding, text].concat())),
    ),
    Function::new(
        "padRight",
        |n| n == 2 || n == 3,
        EachOrNull(|subject, arguments| pad(subject, arguments, |text, padding| [text, padding].concat())),
    ),
    Function::new("concat", |_| true, Whole(concat)),
    Function::new("join", |n| n >= 2, Whole(join)),
];

fn upper(text: &str) -> Text {
    if text.is_ascii() { text.to_ascii_uppercase_smolstr() } else { text.to_uppercase().into() }
}

fn lower(text: &str) -> Text {
    if text.is_ascii() { text.to_ascii_lowercase_smolstr() } else { text.to_lowercase().into() }
}

fn trim(subject: &mut Selected, _: &Arguments) -> Result<()> {
    subject.map_text(|whole| Ok(Some(Text::new(text::trim(whole)))))
}

/// An index of -1 is the end. Indices that make no sense give the empty text.
fn substring(subject: &mut Selected, arguments: &Arguments) -> Result<()> {
    let indices = arguments.integer(1)?.zip(arguments.integer(2)?);
    subject.map_text(|whole| {
        let length = text::length(whole);
        let resolve = |index: i64| usize::try_from(if index < 0 { length as i64 + 1 + index } else { index }).ok();
        let part = indices.and_then(|(start, end)| text::substring(whole, resolve(start)?, resolve(end)?.min(length)));
        Ok(Some(Text::new(part.unwrap_or_default())))
    })
}

fn cut(
    subject: &mut Selected,
    arguments: &Arguments,
    part: for<'t> fn(&'t str, &str) -> Option<&'t str>,
) -> Result<()> {
    let separator = arguments.non_empty(1)?;
    subject.map_text(|whole| Ok(separator.and_then(|separator| part(whole, &separator)).map(Text::new)))
}

fn replace(subject: &mut Selected, arguments: &Arguments) -> Result<()> {
    let (Some(search), Some(replacement)) = (arguments.text(1)?, arguments.text(2)?) else {
        return Ok(());
    };
    subject.map_text(|whole| {
        if replacement.len() > search.len() {
            arguments.check_size(whole.matches(&*search).count().saturating_mul(replacement.len()))?;
        }
        Ok(Some(whole.replace_smolstr(&search, &replacement)))
    })
}

fn replace_regex(subject: &mut Selected, arguments: &Arguments) -> Result<()> {
    let regex = arguments.compiled(1, |pattern| Regex::new(pattern).map_err(|error| arguments.refuse(error)))?;
    let (Some(regex), Some(replacement)) = (regex, arguments.text(2)?) else {
        return Ok(());
    };
    subject.map_text(|whole| {
        let replaced = regex.replace_all_with(whole, |captures, out| {
            // Past the limit nothing more is written, and the result is refused below.
            if out.len() > MAX_TEXT_SIZE { Ok(()) } else { regex.expand(captures, &replacement, out) }
        });
        let replaced = replaced.map_err(|error| arguments.refuse(error))?;
        arguments.check_size(replaced.len())?;
        Ok(Some(Text::new(replaced)))
    })
}

fn pad(subject: &mut Selected, arguments: &Arguments, attach: fn(&str, &str) -> String) -> Result<()> {
    let Some(length) = arguments.integer(1)? else {
        subject.put("");
        return Ok(());
    };
    if subject.is_null() {
        return Ok(());
    }
    let filler = arguments.non_empty(2)?.unwrap_or(Cow::Borrowed("_"));
    subject.map_text(|whole| {
        let lacking = usize::try_from(length).unwrap_or(0).saturating_sub(text::length(whole));
        arguments.check_size(lacking)?;
        let padding = filler.repeat(lacking.div_ceil(text::length(&filler)));
        Ok(Some(attach(whole, &text::substring(&padding, 0, lacking).unwrap_or_default())))
    })
}

/// As in Java, null is written `null`.
fn concat<'a>(arguments: &Arguments<'_, 'a>, out: &mut Selection<'a>) -> Result<()> {
    let (mut joined, mut size) = (SmolStrBuilder::new(), 0);
    let mut append = |text: Option<Cow<str>>| {
        let text = text.as_deref().unwrap_or("null");
        size += text.len();
        arguments.check_size(size).map(|()| joined.push_str(text))
    };
    for node in arguments.nodes {
        match node.plain(arguments.scope) {
            Some(value) => append(text_of(value))?,
            None => node.all(arguments.scope)?.iter().try_for_each(|part| append(part.text()))?,
        }
    }
    out.push(arguments.result(joined.finish(), DataType::String));
    Ok(())
}

fn join<'a>(arguments: &Arguments<'_, 'a>, out: &mut Selection<'a>) -> Result<()> {
    fn flatten(value: &Value, parts: &mut Vec<Text>) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| flatten(item, parts)),
            other => parts.push(text_of(other).as_deref().unwrap_or("null").into()),
        }
    }
    let (separator, mut parts) = (arguments.text(0)?.unwrap_or_default(), Vec::new());
    arguments.rest(1)?.iter().for_each(|part| flatten(&part.value(), &mut parts));
    arguments.check_size(parts.iter().map(|part| part.len() + separator.len()).sum())?;
    out.push(arguments.result(parts.join(&separator), DataType::String));
    Ok(())
}
