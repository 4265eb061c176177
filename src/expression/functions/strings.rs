//! Searching, cutting and extending text.

use smol_str::StrExt;

use super::prelude::*;

pub const FUNCTIONS: &[Function] = &[
    Function::new("toString", &[], Type::String, |subject, _| Ok(subject.text().into())),
    Function::new("toUpper", &[], Type::String, |subject, _| map_text(subject, to_upper)),
    Function::new("toLower", &[], Type::String, |subject, _| map_text(subject, to_lower)),
    Function::new("trim", &[], Type::String, |subject, _| map_text(subject, |text| Ok(Text::new(text::trim(text))))),
    Function::new("length", &[], Type::WholeNumber, length),
    Function::new("append", &[ANY], Type::String, |subject, arguments| concatenate(subject, arguments.value(0)?)),
    Function::new("prepend", &[ANY], Type::String, |subject, arguments| concatenate(arguments.value(0)?, subject)),
    Function::new("replace", &[ANY, ANY], Type::String, replace),
    Function::new("repeat", &[NUMBER, NUMBER], Type::String, repeat).needs(1),
    Function::new("padLeft", &[NUMBER, ANY], Type::String, pad::<true>).needs(1),
    Function::new("padRight", &[NUMBER, ANY], Type::String, pad::<false>).needs(1),
    Function::new("substring", &[NUMBER, NUMBER], Type::String, substring).needs(1),
    Function::new("substringBefore", &[ANY], Type::String, |subject, arguments| {
        cut_at_first(subject, arguments, |text, mark| Some(text.split_once(mark)?.0))
    }),
    Function::new("substringAfter", &[ANY], Type::String, |subject, arguments| {
        cut_at_first(subject, arguments, |text, mark| Some(text.split_once(mark)?.1))
    }),
    Function::new("substringBeforeLast", &[ANY], Type::String, |subject, arguments| {
        cut_at_last(subject, arguments, |text, mark| Some(text.rsplit_once(mark)?.0))
    }),
    Function::new("substringAfterLast", &[ANY], Type::String, |subject, arguments| {
        cut_at_last(subject, arguments, |text, mark| Some(text.rsplit_once(mark)?.1))
    }),
    Function::new("indexOf", &[ANY], Type::WholeNumber, |subject, arguments| {
        index(subject, arguments, |text, part| text.find(part))
    }),
    Function::new("lastIndexOf", &[ANY], Type::WholeNumber, |subject, arguments| {
        index(subject, arguments, |text, part| text.rfind(part))
    }),
];

fn to_upper(text: &str) -> Result<Text> {
    Ok(if text.is_ascii() { text.to_ascii_uppercase_smolstr() } else { text.to_uppercase().into() })
}

fn to_lower(text: &str) -> Result<Text> {
    Ok(if text.is_ascii() { text.to_ascii_lowercase_smolstr() } else { text.to_lowercase().into() })
}

fn length(subject: Value, _: &Arguments) -> Result<Value> {
    map_text_or(subject, 0, |text| Ok(text::length(text) as i64))
}

fn concatenate(left: Value, right: Value) -> Result<Value> {
    Builder::join([&*left.text().unwrap_or_default(), &*right.text().unwrap_or_default()], "")
}

fn replace(subject: Value, arguments: &Arguments) -> Result<Value> {
    map_text(subject, |text| {
        let (search, replacement) = (arguments.required(0, Arguments::text)?, arguments.required(1, Arguments::text)?);
        match search.as_bytes() {
            _ if (1..=search.len()).contains(&replacement.len()) => {
                Ok(text.replace_smolstr(&search, &replacement).into())
            }
            &[byte] => Builder::join(text.split(char::from(byte)), &replacement),
            _ => Builder::join(text.split(search.as_str()), &replacement),
        }
    })
}

fn repeat(subject: Value, arguments: &Arguments) -> Result<Value> {
    map_text_or(subject, "", |text| {
        let least = arguments.required(0, Arguments::whole)? as i32;
        let most = if arguments.count() > 1 { arguments.required(1, Arguments::whole)? as i32 } else { least };
        if least < 1 || least > most {
            return Err(EvalError::new("the number of repeats must be at least 1, and no more than the maximum"));
        }
        let count = fastrand::i32(least..=most) as usize;
        check_size(text.len().saturating_mul(count))?;
        Ok(text.repeat(count))
    })
}

fn pad<const LEFT: bool>(subject: Value, arguments: &Arguments) -> Result<Value> {
    map_text(subject, |text| {
        let Some(width) = arguments.whole(0)?.filter(|width| (1..=i32::MAX.into()).contains(width)) else {
            return Ok(text.into());
        };
        let missing = (width as usize).saturating_sub(text::length(text));
        check_size(missing)?;
        let filler = arguments.text(1)?.filter(|filler| !filler.is_empty());
        let filler = filler.as_deref().map_or("_", Text::as_str);
        let padding = filler.repeat(missing.div_ceil(text::length(filler)));
        let padding = text::substring(&padding, 0, missing).unwrap_or_default();
        Builder::join(if LEFT { [&*padding, text] } else { [text, &*padding] }, "")
    })
}

fn substring(subject: Value, arguments: &Arguments) -> Result<Value> {
    map_text_or(subject, "", |text| {
        let bound = |index| -> Result<usize> {
            Ok(usize::try_from(arguments.required(index, Arguments::whole)? as i32).unwrap_or(usize::MAX))
        };
        let (start, end) = (bound(0)?, if arguments.count() > 1 { bound(1)? } else { text::length(text) });
        Ok(Text::new(text::substring(text, start, end).unwrap_or_default()))
    })
}

/// Finds the part of a text on one side of a mark.
type Cut = for<'a> fn(&'a str, &str) -> Option<&'a str>;

fn cut_at_first(subject: Value, arguments: &Arguments, cut: Cut) -> Result<Value> {
    map_text_or(subject, "", |text| {
        let mark = arguments.text(0)?.filter(|mark| !mark.is_empty());
        Ok(Text::new(mark.and_then(|mark| cut(text, &mark)).unwrap_or(text)))
    })
}

fn cut_at_last(subject: Value, arguments: &Arguments, cut: Cut) -> Result<Value> {
    map_text_or(subject, "", |text| {
        let mark = arguments.required(0, Arguments::text)?;
        Ok(Text::new(cut(text, &mark).filter(|_| !mark.is_empty()).unwrap_or(text)))
    })
}

fn index(subject: Value, arguments: &Arguments, find: fn(&str, &str) -> Option<usize>) -> Result<Value> {
    map_text_or(subject, -1, |text| {
        let found = find(text, &arguments.required(0, Arguments::text)?);
        Ok(found.map_or(-1, |at| text::length(&text[..at]) as i64))
    })
}
