//! Conditions and choices.

use super::prelude::*;

pub const FUNCTIONS: &[Function] = &[
    Function::new("isNull", &[], Type::Boolean, |subject, _| Ok(matches!(subject, Value::Null).into())),
    Function::new("notNull", &[], Type::Boolean, |subject, _| Ok((!matches!(subject, Value::Null)).into())),
    Function::new("isEmpty", &[], Type::Boolean, |subject, _| {
        map_text_or(subject, true, |text| Ok(text::is_blank(text)))
    }),
    Function::new("equals", &[ANY], Type::Boolean, equals),
    Function::new("equalsIgnoreCase", &[ANY], Type::Boolean, |subject, arguments| {
        test(subject, arguments, text::equals_ignore_case)
    }),
    Function::new("startsWith", &[ANY], Type::Boolean, |subject, arguments| {
        test(subject, arguments, |text, part| text.starts_with(part))
    }),
    Function::new("endsWith", &[ANY], Type::Boolean, |subject, arguments| {
        test(subject, arguments, |text, part| text.ends_with(part))
    }),
    Function::new("contains", &[ANY], Type::Boolean, |subject, arguments| {
        test(subject, arguments, |text, part| text.contains(part))
    }),
    Function::new("in", &[ANY], Type::Boolean, is_in).variadic(),
    Function::new("and", &[BOOLEAN], Type::Boolean, unless_settled::<false>).on(BOOLEAN),
    Function::new("or", &[BOOLEAN], Type::Boolean, unless_settled::<true>).on(BOOLEAN),
    Function::new("not", &[], Type::Boolean, not).on(BOOLEAN),
    Function::new("ifElse", &[ANY, ANY], Type::String, if_else).on(BOOLEAN),
    Function::new("replaceNull", &[ANY], Type::String, |subject, arguments| or_argument(subject.text(), arguments)),
    Function::new("replaceEmpty", &[ANY], Type::String, |subject, arguments| {
        or_argument(subject.text().filter(|text| !text::is_blank(text)), arguments)
    }),
];

/// Values are compared as text, and a date as its milliseconds.
fn equals(subject: Value, arguments: &Arguments) -> Result<Value> {
    let plain = |value| if let Value::Date(millis) = value { Value::Whole(millis) } else { value };
    map_text_or(plain(subject), false, |text| Ok(plain(arguments.value(0)?).text().is_some_and(|other| other == text)))
}

fn test(subject: Value, arguments: &Arguments, holds: impl Fn(&str, &str) -> bool) -> Result<Value> {
    map_text_or(subject, false, |text| Ok(arguments.text(0)?.is_some_and(|other| holds(text, &other))))
}

fn is_in(subject: Value, arguments: &Arguments) -> Result<Value> {
    map_text_or(subject, false, |text| {
        for index in 0..arguments.count() {
            if arguments.text(index)?.is_some_and(|candidate| *candidate == text) {
                return Ok(true);
            }
        }
        Ok(false)
    })
}

/// The subject if it settles the answer, and else the argument.
fn unless_settled<const SETTLES: bool>(subject: Value, arguments: &Arguments) -> Result<Value> {
    Ok(if subject.boolean() == Some(SETTLES) { SETTLES.into() } else { arguments.value(0)?.boolean().into() })
}

fn not(subject: Value, _: &Arguments) -> Result<Value> {
    Ok((!subject.boolean().ok_or_else(|| EvalError::new("the subject is missing"))?).into())
}

fn if_else(subject: Value, arguments: &Arguments) -> Result<Value> {
    Ok(arguments.value(usize::from(subject.boolean() != Some(true)))?.text().into())
}

fn or_argument(text: Option<Text>, arguments: &Arguments) -> Result<Value> {
    Ok(if text.is_some() { text } else { arguments.value(0)?.text() }.into())
}
