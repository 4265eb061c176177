//! Arithmetic: on longs if both operands are whole, and otherwise on doubles.

use std::borrow::Cow;

use super::prelude::*;
use crate::record::Formats;

pub const FUNCTIONS: &[Function] = &[
    Function::new(
        "add",
        |n| n == 2,
        Whole(|arguments, out| calculate(arguments, out, |a, b| Some(a.wrapping_add(b)), |a, b| Some(a + b))),
    ),
    Function::new(
        "subtract",
        |n| n == 2,
        Whole(|arguments, out| calculate(arguments, out, |a, b| Some(a.wrapping_sub(b)), |a, b| Some(a - b))),
    ),
    Function::new(
        "multiply",
        |n| n == 2,
        Whole(|arguments, out| calculate(arguments, out, |a, b| Some(a.wrapping_mul(b)), |a, b| Some(a * b))),
    ),
    Function::new("divide", |n| n == 2, Whole(divide)),
    Function::new("toNumber", |n| n == 1, Whole(convert)),
    Function::new("count", |n| n == 1, Whole(count)),
];

/// A number as it is, a date as epoch milliseconds, and text as the long or the double that it spells.
pub fn to_number(value: &Value) -> Option<Cow<'_, Value>> {
    if value.is_number() {
        return Some(Cow::Borrowed(value));
    }
    let target = [DataType::Long, DataType::Double].into_iter().find(|target| value.fits(target))?;
    value.coerce(&target, Formats::none()).ok()
}

fn operand(selected: &Selected, arguments: &Arguments) -> Result<Value> {
    let number = to_number(&selected.value()).map(Cow::into_owned);
    number.ok_or_else(|| arguments.refuse(format_args!("{:?} does not hold a number", selected.name())))
}

fn calculate<'a>(
    arguments: &Arguments<'_, 'a>,
    out: &mut Selection<'a>,
    on_longs: fn(i64, i64) -> Option<i64>,
    on_doubles: fn(f64, f64) -> Option<f64>,
) -> Result<()> {
    let (left, right) = (arguments.required(0)?, arguments.required(1)?);
    if left.is_null() || right.is_null() {
        return Ok(());
    }
    let (left, right) = (operand(&left, arguments)?, operand(&right, arguments)?);
    let is_whole = |number: &Value| matches!(number, Value::Byte(_) | Value::Short(_) | Value::Int(_) | Value::Long(_));
    let result = if is_whole(&left) && is_whole(&right) {
        left.as_long().zip(right.as_long()).and_then(|(left, right)| on_longs(left, right)).map(Value::Long)
    } else {
        left.as_double().zip(right.as_double()).and_then(|(left, right)| on_doubles(left, right)).map(Value::Double)
    };
    let result = result.ok_or_else(|| arguments.refuse("division by zero"))?;
    let data_type = result.data_type();
    out.push(arguments.result(result, data_type));
    Ok(())
}

fn divide<'a>(arguments: &Arguments<'_, 'a>, out: &mut Selection<'a>) -> Result<()> {
    calculate(arguments, out, |a, b| (b != 0).then(|| a.wrapping_div(b)), |a, b| (b != 0.0).then(|| a / b))
}

fn convert<'a>(arguments: &Arguments<'_, 'a>, out: &mut Selection<'a>) -> Result<()> {
    let subject = arguments.required(0)?;
    if subject.is_null() || subject.value().is_number() {
        out.push(subject);
    } else {
        let number = operand(&subject, arguments)?;
        let data_type = number.data_type();
        out.push(arguments.result(number, data_type));
    }
    Ok(())
}

fn count<'a>(arguments: &Arguments<'_, 'a>, out: &mut Selection<'a>) -> Result<()> {
    out.push(arguments.result(arguments.rest(0)?.len() as i64, DataType::Long));
    Ok(())
}
