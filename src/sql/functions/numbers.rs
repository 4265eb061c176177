//! Arithmetic and the mathematical functions.

use std::num::NonZeroU64;

use bigdecimal::{BigDecimal, RoundingMode, Zero};

use super::casts::integer;
use super::{Function, cast, long};
use crate::record::Value;
use crate::sql::types::{MAX_PRECISION, Type};
use crate::sql::{Error, Result};

/// Calcite divides decimals in Java's `DECIMAL64`.
const QUOTIENT_DIGITS: NonZeroU64 = NonZeroU64::new(16).unwrap();
/// Repeated multiplication would otherwise take time and memory without bound.
const MOST_DIGITS: u64 = 10_000;
const DOUBLE_AS_DECIMAL: Type = Type::Decimal(MAX_PRECISION, 15);

/// The type that an operand has as a number. Text takes that of the other operand, if that is no decimal.
pub fn numeric(kind: &Type, other: &Type) -> Option<Type> {
    match kind {
        _ if kind.is_number() => Some(kind.clone()),
        Type::Any => Some(Type::Decimal(0, 0)),
        Type::Null => Some(Type::INT),
        _ if !kind.is_text() => None,
        _ if other.is_number() && !matches!(other, Type::Decimal(..)) => Some(other.clone()),
        _ => Some(Type::NUMERIC),
    }
}

pub fn find(name: &str, types: &[Type]) -> Option<Function> {
    let own = || numeric(&types[0], &Type::Null);
    let double = |value: &Value| value.as_double().unwrap_or_default();
    Some(match (name, types) {
        ("MOD", [a, b]) if [a, b].contains(&&Type::Double) && a.is_number() && b.is_number() => {
            Function::new(&[Type::Decimal(0, 0), Type::Decimal(0, 0)], DOUBLE_AS_DECIMAL, |x| {
                round(&calculate('%', &x[0], &x[1], &DOUBLE_AS_DECIMAL)?, 15, RoundingMode::Down, &DOUBLE_AS_DECIMAL)
            })
        }
        ("+" | "-" | "*" | "/" | "MOD", [a, b]) => {
            let operator = if name == "MOD" { '%' } else { name.chars().next()? };
            let (a, b) = (numeric(a, b)?, numeric(b, a)?);
            let kind = result_type(operator, &a, &b)?;
            Function::new(&[a, b], kind.clone(), move |x| calculate(operator, &x[0], &x[1], &kind))
        }
        ("BITAND" | "BITOR" | "BITXOR", [a, b]) => {
            let kind = a.unify(b).filter(|kind| matches!(kind, Type::Integer(_)))?;
            let apply: fn(i64, i64) -> i64 = match name {
                "BITAND" => |a, b| a & b,
                "BITOR" => |a, b| a | b,
                _ => |a, b| a ^ b,
            };
            Function::new(types, kind, move |x| Ok(apply(long(&x[0]), long(&x[1])).into()))
        }
        ("BITNOT", [kind @ Type::Integer(_)]) => unary(kind.clone(), |x, _| Ok((!long(x)).into())),
        ("+", [_]) => unary(own()?, |x, _| Ok(x.clone())),
        ("-", [_]) => unary(own()?, |x, kind| calculate('*', x, &Value::Int(-1), kind)),
        ("ABS", [_]) => unary(own()?, |x, kind| calculate('*', x, &Value::Int(sign(x) | 1), kind)),
        ("SIGN", [_]) => unary(own()?, |x, kind| calculate('*', &sign(x).into(), &Value::Int(1), kind)),
        ("FLOOR" | "CEIL" | "CEILING", [_]) => {
            let (kind, mode) = (own()?, if name == "FLOOR" { RoundingMode::Floor } else { RoundingMode::Ceiling });
            let whole = if let Type::Decimal(precision, _) = kind { Type::Decimal(precision, 0) } else { kind.clone() };
            Function::new(&[kind], whole.clone(), move |x| round(&x[0], 0, mode, &whole))
        }
        ("ROUND" | "TRUNCATE", [_] | [_, _]) => {
            let (kind, mode) = (own()?, if name == "ROUND" { RoundingMode::HalfUp } else { RoundingMode::Down });
            Function::new(&[kind.clone(), Type::INT][..types.len()], kind.clone(), move |x| {
                round(&x[0], x.get(1).map_or(0, long).clamp(-400, 400), mode, &kind)
            })
        }
        ("PI", []) => Function::new(&[], Type::Double, |_| Ok(std::f64::consts::PI.into())),
        ("RAND", []) => Function { random: true, ..Function::new(&[], Type::Double, |_| Ok(fastrand::f64().into())) },
        ("RAND_INTEGER", [_]) => {
            let draw = |x: &[Value]| match long(&x[0]) as i32 {
                bound @ 1.. => Ok(fastrand::i32(0..bound).into()),
                _ => Err(Error::data("the bound of RAND_INTEGER must be positive")),
            };
            Function { random: true, ..Function::new(&[Type::INT], Type::INT, draw) }
        }
        ("POWER" | "ATAN2", [_, _]) => {
            let apply = if name == "POWER" { f64::powf } else { libm::atan2 };
            Function::new(&[Type::Double, Type::Double], Type::Double, move |x| {
                finite(apply(double(&x[0]), double(&x[1])))
            })
        }
        (_, [_]) => {
            let apply = real_function(name)?;
            Function::new(&[Type::Double], Type::Double, move |x| finite(apply(double(&x[0]))))
        }
        _ => return None,
    })
}

fn real_function(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name {
        "SQRT" => f64::sqrt,
        "CBRT" => libm::cbrt,
        "EXP" => f64::exp,
        "LN" => f64::ln,
        "LOG10" => |x| x.ln() / std::f64::consts::LN_10,
        "SIN" => f64::sin,
        "COS" => f64::cos,
        "TAN" => f64::tan,
        "COT" => |x| 1.0 / x.tan(),
        "ASIN" => libm::asin,
        "ACOS" => libm::acos,
        "ATAN" => libm::atan,
        "DEGREES" => f64::to_degrees,
        "RADIANS" => f64::to_radians,
        _ => return None,
    })
}

fn unary(kind: Type, body: fn(&Value, &Type) -> Result<Value>) -> Function {
    Function::new(std::slice::from_ref(&kind.clone()), kind.clone(), move |x| body(&x[0], &kind))
}

fn sign(number: &Value) -> i32 {
    number.as_double().and_then(|number| number.partial_cmp(&0.0)).map_or(0, |order| order as i32)
}

fn finite(number: f64) -> Result<Value> {
    if number.is_finite() { Ok(number.into()) } else { Err(Error::data("a result is not a finite number")) }
}

fn round(number: &Value, scale: i64, mode: RoundingMode, kind: &Type) -> Result<Value> {
    let digits = if kind.is_approximate() { cast(number.clone(), &Type::Double)? } else { number.clone() };
    let Some(exact) = digits.as_decimal() else {
        return Ok(number.clone());
    };
    let rounded = exact.with_scale_round(scale, mode).into();
    if matches!(kind, Type::Decimal(..)) { Ok(rounded) } else { cast(rounded, kind) }
}

fn result_type(operator: char, a: &Type, b: &Type) -> Option<Type> {
    let common = a.unify(b)?;
    let (Type::Decimal(..), Some(((whole, scale), (other_whole, other_scale)))) = (&common, a.digits().zip(b.digits()))
    else {
        return Some(common);
    };
    let (whole, scale) = match operator {
        '*' => (whole + other_whole, scale + other_scale),
        '/' => {
            let whole = (whole + other_scale).min(MAX_PRECISION - 6);
            (whole, (scale + other_whole + other_scale + 1).clamp(6, MAX_PRECISION - whole))
        }
        '%' => (whole.min(other_whole), scale.max(other_scale)),
        _ => (whole.max(other_whole) + 1, scale.max(other_scale)),
    };
    Some(Type::decimal(whole + scale, scale))
}

/// One operation, in the arithmetic of the result's type.
pub fn calculate(operator: char, a: &Value, b: &Value, kind: &Type) -> Result<Value> {
    if matches!(operator, '/' | '%') && sign(b) == 0 {
        return Err(Error::data("division by zero"));
    }
    let result = match *kind {
        Type::Integer(bits) => {
            let apply = match operator {
                '+' => i64::checked_add,
                '-' => i64::checked_sub,
                '*' => i64::checked_mul,
                '/' => i64::checked_div,
                _ => i64::checked_rem,
            };
            apply(long(a), long(b)).and_then(|result| integer(result, bits))
        }
        Type::Real | Type::Float | Type::Double => a.as_double().zip(b.as_double()).map(|(a, b)| {
            // A double holds enough digits that rounding its result gives what arithmetic in floats would.
            let narrow = |number: f64| if *kind == Type::Real { f64::from(number as f32) } else { number };
            let (a, b) = (narrow(a), narrow(b));
            let result = match operator {
                '+' => a + b,
                '-' => a - b,
                '*' => a * b,
                '/' => a / b,
                _ => a % b,
            };
            if *kind == Type::Real { Value::Float(result as f32) } else { result.into() }
        }),
        _ => a.as_decimal().zip(b.as_decimal()).and_then(|(a, b)| exactly(operator, &a, &b)).map(Value::from),
    };
    result.ok_or_else(|| Error::data(format_args!("a result is too large for {kind}; CAST an operand to a wider type")))
}

/// Java's `BigDecimal`, which has a rule for the scale of each result.
fn exactly(operator: char, a: &BigDecimal, b: &BigDecimal) -> Option<BigDecimal> {
    let (scale, other) = (a.fractional_digit_count(), b.fractional_digit_count());
    let result = match operator {
        '+' => (a + b).with_scale(scale.max(other)),
        '-' => (a - b).with_scale(scale.max(other)),
        '*' => (a * b).with_scale(scale + other),
        '/' => {
            let quotient = (a / b).with_precision_round(QUOTIENT_DIGITS, RoundingMode::HalfEven);
            let shortest = quotient.normalized();
            match (&quotient * b - a).is_zero() {
                true => shortest.with_scale(shortest.fractional_digit_count().max(scale - other)),
                false => quotient,
            }
        }
        _ => (a % b).with_scale(scale.max(other)),
    };
    (result.digits() + result.fractional_digit_count().unsigned_abs() <= MOST_DIGITS).then_some(result)
}

/// Calcite makes a decimal of a floating-point field and a decimal, with every digit of the double that it computed.
pub fn expansion() -> Function {
    Function::new(&[Type::Double], DOUBLE_AS_DECIMAL, |x| {
        let exact = BigDecimal::try_from(x[0].as_double().unwrap_or(f64::NAN)).map_err(Error::data)?.normalized();
        Ok(exact.with_scale(exact.fractional_digit_count().max(0)).into())
    })
}
