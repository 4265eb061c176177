//! Text that holds several values.

use indexmap::IndexSet;

use super::prelude::*;
use crate::expression::call::Action;

pub const FUNCTIONS: &[Function] = &[
    Function::with_action("count", &[], Type::WholeNumber, Action::Count),
    Function::with_action("join", &[ANY], Type::String, Action::Join),
    Function::new("getDelimitedField", &[NUMBER, ANY, ANY, ANY, BOOLEAN], Type::String, delimited_field).needs(1),
    Function::new("unique", &[ANY], Type::String, |subject, arguments| {
        edit_list(subject, arguments, |items| *items = IndexSet::<_>::from_iter(items.drain(..)).into_iter().collect())
    }),
    Function::new("compactDelimitedList", &[ANY], Type::String, |subject, arguments| {
        edit_list(subject, arguments, |items| items.retain(|item| !item.is_empty()))
    }),
    Function::new("trimDelimitedList", &[ANY], Type::String, |subject, arguments| {
        edit_list(subject, arguments, |items| {
            items.truncate(items.iter().rposition(|item| !item.is_empty()).map_or(0, |last| last + 1));
            items.drain(..items.iter().take_while(|item| item.is_empty()).count());
        })
    }),
];

fn edit_list(subject: Value, arguments: &Arguments, edit: fn(&mut Vec<&str>)) -> Result<Value> {
    map_text_or(subject, "", |text| {
        let Some(separator) = arguments.text(0)?.filter(|separator| !separator.is_empty()) else {
            return Ok(text.into());
        };
        let mut items = text.split(separator.as_str()).collect();
        edit(&mut items);
        Builder::join(items, &separator)
    })
}

fn delimited_field(subject: Value, arguments: &Arguments) -> Result<Value> {
    let Some(text) = subject.text().filter(|text| !text.is_empty()) else {
        return Ok("".into());
    };
    let wanted = arguments.required(0, Arguments::whole)?;
    if wanted < 1 {
        return Ok("".into());
    }
    let (delimiter, quote) = (character(arguments, 1, ',')?, character(arguments, 2, '"')?);
    let escape = character(arguments, 3, '\\')?;
    if delimiter == quote || delimiter == escape || quote == escape {
        return Err(EvalError::new("the delimiter, the quote and the escape character must differ"));
    }
    let strip = arguments.value(4)?.boolean() == Some(true);

    let mut field = smol_str::SmolStrBuilder::new();
    let (mut position, mut quoted, mut escaped) = (1, false, false);
    for letter in text.chars() {
        let is_quote = letter == quote && !escaped;
        quoted ^= is_quote;
        if letter == delimiter && !escaped && !quoted {
            position += 1;
        } else if position > wanted {
            break;
        } else if position == wanted && !(strip && (is_quote || letter == escape)) {
            field.push(letter);
        }
        escaped = letter == escape && !escaped;
    }
    Ok(field.finish().into())
}

fn character(arguments: &Arguments, index: usize, default: char) -> Result<char> {
    if index >= arguments.count() {
        return Ok(default);
    }
    let text = arguments.required(index, Arguments::text)?;
    let single = text.parse().ok().filter(|letter: &char| letter.len_utf16() == 1);
    single.ok_or_else(|| EvalError::expected("a single character", &text))
}
