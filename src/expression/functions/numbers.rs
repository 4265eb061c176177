//! Arithmetic, as Java's `long` and `double` do it.

use std::cmp::Ordering;

use super::prelude::*;

const fn binary(name: &'static str, result: Type, apply: fn(Value, &Arguments) -> Result<Value>) -> Function {
    Function::new(name, &[NUMBER], result, apply).on(NUMBER)
}

pub const FUNCTIONS: &[Function] = &[
    Function::new("toNumber", &[], Type::WholeNumber, |subject, _| Ok(subject.whole()?.into())).on(NUMBER),
    Function::new("toDecimal", &[], Type::Decimal, |subject, _| Ok(subject.number()?.map(Number::decimal).into()))
        .on(Kind::Except(&[Type::Boolean, Type::Instant])),
    binary("gt", Type::Boolean, |subject, arguments| compare(subject, arguments, Ordering::is_gt)),
    binary("ge", Type::Boolean, |subject, arguments| compare(subject, arguments, Ordering::is_ge)),
    binary("lt", Type::Boolean, |subject, arguments| compare(subject, arguments, Ordering::is_lt)),
    binary("le", Type::Boolean, |subject, arguments| compare(subject, arguments, Ordering::is_le)),
    binary("plus", Type::Number, |subject, arguments| {
        calculate(subject, arguments, |a, b| Some(a.wrapping_add(b)), |a, b| a + b)
    }),
    binary("minus", Type::Number, |subject, arguments| {
        calculate(subject, arguments, |a, b| Some(a.wrapping_sub(b)), |a, b| a - b)
    }),
    binary("multiply", Type::Number, |subject, arguments| {
        calculate(subject, arguments, |a, b| Some(a.wrapping_mul(b)), |a, b| a * b)
    }),
    binary("divide", Type::Number, |subject, arguments| {
        calculate(subject, arguments, |a, b| (b != 0).then(|| a.wrapping_div(b)), |a, b| a / b)
    }),
    binary("mod", Type::Number, |subject, arguments| {
        calculate(subject, arguments, |a, b| (b != 0).then(|| a.wrapping_rem(b)), |a, b| a % b)
    }),
    Function::new("toRadix", &[NUMBER, NUMBER], Type::String, to_radix).on(NUMBER).needs(1),
    Function::new("fromRadix", &[NUMBER], Type::WholeNumber, from_radix),
    Function::new("math", &[ANY, NUMBER], Type::Number, math).on(NUMBER).needs(1),
    Function::subjectless("math", &[ANY], Type::Number, |arguments| match arguments.text(0)? {
        Some(method) if *method != "random" => Err(no_method(&method, "no number")),
        method => Ok(method.map(|_| fastrand::f64()).into()),
    }),
];

fn operands(subject: &Value, arguments: &Arguments) -> Result<Option<(Number, Number)>> {
    subject.number()?.map_or(Ok(None), |left| Ok(arguments.number(0)?.map(|right| (left, right))))
}

fn compare(subject: Value, arguments: &Arguments, holds: impl Fn(Ordering) -> bool) -> Result<Value> {
    let ordering = operands(&subject, arguments)?.and_then(|operands| match operands {
        (Number::Whole(left), Number::Whole(right)) => Some(left.cmp(&right)),
        (left, right) => left.decimal().partial_cmp(&right.decimal()),
    });
    Ok(ordering.is_some_and(holds).into())
}

fn calculate(
    subject: Value,
    arguments: &Arguments,
    whole: impl Fn(i64, i64) -> Option<i64>,
    decimal: impl Fn(f64, f64) -> f64,
) -> Result<Value> {
    Ok(match operands(&subject, arguments)? {
        Some((Number::Whole(left), Number::Whole(right))) => {
            whole(left, right).ok_or_else(|| EvalError::new("division by zero"))?.into()
        }
        operands => operands.map(|(left, right)| decimal(left.decimal(), right.decimal())).into(),
    })
}

fn to_radix(subject: Value, arguments: &Arguments) -> Result<Value> {
    let Some((number, radix)) = operands(&subject, arguments)? else {
        return Ok(Value::Null);
    };
    let radix = Some(radix.whole() as u32).filter(|radix| (2..=36).contains(radix)).unwrap_or(10);
    let quotients = std::iter::successors(Some(number.whole().unsigned_abs()), |rest| {
        Some(rest / u64::from(radix)).filter(|&rest| rest > 0)
    });
    let digits = quotients.filter_map(|rest| char::from_digit((rest % u64::from(radix)) as u32, radix));
    let mut reversed: Vec<char> = digits.chain((number.whole() < 0).then_some('-')).collect();
    let width = (arguments.whole(1)?.unwrap_or(0) as i32).max(0) as usize;
    check_size(width)?;
    let zeros = "0".repeat(width.saturating_sub(reversed.len()));
    reversed.reverse();
    Ok((zeros + &String::from_iter(reversed)).into())
}

fn from_radix(subject: Value, arguments: &Arguments) -> Result<Value> {
    map_text(subject, |text| {
        let parse = |radix| {
            let number = (2..=36).contains(&radix).then(|| i64::from_str_radix(text, radix).ok()).flatten();
            number.ok_or_else(|| EvalError::expected(&format!("a number in radix {}", radix.cast_signed()), text))
        };
        arguments.whole(0)?.map(|radix| parse(radix as u32)).transpose()
    })
}

/// Calls the method of `java.lang.Math` that has exactly these types.
fn math(subject: Value, arguments: &Arguments) -> Result<Value> {
    let (Some(method), Some(left)) = (arguments.text(0)?, subject.number()?) else {
        return Ok(Value::Null);
    };
    match (left, arguments.number(1)?) {
        (_, None) if arguments.count() > 1 => Ok(Value::Null),
        (Number::Whole(a), None) => of_whole(&method, a),
        (Number::Decimal(a), None) => of_decimal(&method, a),
        (Number::Whole(a), Some(Number::Whole(b))) => of_wholes(&method, a, b),
        (Number::Decimal(a), Some(Number::Decimal(b))) => of_decimals(&method, a, b),
        (Number::Decimal(a), Some(Number::Whole(b))) if *method == "scalb" => Ok(libm::scalbn(a, b as i32).into()),
        _ => Err(no_method(&method, "a whole number and a decimal")),
    }
}

fn no_method(method: &str, operands: &str) -> EvalError {
    EvalError::expected(&format!("a method of java.lang.Math for {operands}"), method)
}

fn exact(result: Option<i64>) -> Result<Value> {
    result.map(Value::Whole).ok_or_else(|| EvalError::new("overflow, or division by zero"))
}

fn of_whole(method: &str, a: i64) -> Result<Value> {
    exact(match method {
        "abs" => Some(a.wrapping_abs()),
        "absExact" => a.checked_abs(),
        "negateExact" => a.checked_neg(),
        "incrementExact" => a.checked_add(1),
        "decrementExact" => a.checked_sub(1),
        "toIntExact" => i32::try_from(a).ok().map(i64::from),
        _ => return Err(no_method(method, "a whole number; toDecimal() makes a decimal of it")),
    })
}

fn of_wholes(method: &str, a: i64, b: i64) -> Result<Value> {
    let (wide_a, wide_b) = (i128::from(a), i128::from(b));
    let floor = |a: i128| (b != 0).then(|| (a * wide_b.signum()).div_euclid(wide_b.abs()));
    let (floor, ceiling) = (floor(wide_a), floor(-wide_a).map(|quotient| -quotient));
    let remainder = |quotient| (wide_a - quotient * wide_b) as i64;
    exact(match method {
        "max" => Some(a.max(b)),
        "min" => Some(a.min(b)),
        "addExact" => a.checked_add(b),
        "subtractExact" => a.checked_sub(b),
        "multiplyExact" => a.checked_mul(b),
        "divideExact" => a.checked_div(b),
        "multiplyHigh" => Some(((wide_a * wide_b) >> 64) as i64),
        "unsignedMultiplyHigh" => Some(((u128::from(a as u64) * u128::from(b as u64)) >> 64) as i64),
        "floorDiv" => floor.map(|quotient| quotient as i64),
        "ceilDiv" => ceiling.map(|quotient| quotient as i64),
        "floorDivExact" => floor.and_then(|quotient| quotient.try_into().ok()),
        "ceilDivExact" => ceiling.and_then(|quotient| quotient.try_into().ok()),
        "floorMod" => floor.map(remainder),
        "ceilMod" => ceiling.map(remainder),
        _ => return Err(no_method(method, "two whole numbers; toDecimal() makes a decimal of one")),
    })
}

/// `libm` descends from the same library as Java's methods, and agrees with them where the system's last digit differs.
fn of_decimal(method: &str, a: f64) -> Result<Value> {
    Ok(Value::Decimal(match method {
        "round" => return Ok(Value::Whole(if a - a.floor() >= 0.5 { a.ceil() } else { a.floor() } as i64)),
        "getExponent" => return Ok(Value::Whole((a.abs().to_bits() >> 52) as i64 - 1023)),
        "abs" => a.abs(),
        "ceil" => a.ceil(),
        "floor" => a.floor(),
        "rint" => a.round_ties_even(),
        "signum" if a == 0.0 => a,
        "signum" => a.signum(),
        "sqrt" => a.sqrt(),
        "cbrt" => libm::cbrt(a),
        "exp" => a.exp(),
        "expm1" => libm::expm1(a),
        "log" => a.ln(),
        "log10" => libm::log10(a),
        "log1p" => libm::log1p(a),
        "sin" => a.sin(),
        "cos" => a.cos(),
        "tan" => a.tan(),
        "asin" => libm::asin(a),
        "acos" => libm::acos(a),
        "atan" => libm::atan(a),
        "sinh" => libm::sinh(a),
        "cosh" => libm::cosh(a),
        "tanh" => a.tanh(),
        "toRadians" => a.to_radians(),
        "toDegrees" => a.to_degrees(),
        "nextUp" => a.next_up(),
        "nextDown" => a.next_down(),
        "ulp" if a.is_infinite() => f64::INFINITY,
        "ulp" if a.abs() == f64::MAX => f64::MAX - f64::MAX.next_down(),
        "ulp" => a.abs().next_up() - a.abs(),
        _ => return Err(no_method(method, "a decimal")),
    }))
}

fn of_decimals(method: &str, a: f64, b: f64) -> Result<Value> {
    Ok(Value::Decimal(match method {
        "max" | "min" if a.is_nan() || b.is_nan() => f64::NAN,
        "max" => std::cmp::max_by(a, b, f64::total_cmp),
        "min" => std::cmp::min_by(a, b, f64::total_cmp),
        "pow" if a.abs() == 1.0 && !b.is_finite() => f64::NAN,
        "pow" => a.powf(b),
        "atan2" => libm::atan2(a, b),
        "hypot" => libm::hypot(a, b),
        "IEEEremainder" => libm::remainder(a, b),
        "copySign" => a.copysign(b),
        "nextAfter" => libm::nextafter(a, b),
        _ => return Err(no_method(method, "two decimals")),
    }))
}
