//! The functions on numbers, which tell Java's classes of number apart.

use std::cmp::Ordering;

use bigdecimal::{BigDecimal, RoundingMode};
use smol_str::{SmolStr, ToSmolStr};

use super::integer;
use crate::java::decimal;
use crate::java::number::parse_double;
use crate::json::Value;

/// A Java `Long`. A small [`Value::Int`] stands for an `Integer`, so a small `Long` is kept as its digits.
pub fn long(number: i64) -> Value {
    if i32::try_from(number).is_ok() { Value::Big(number.to_smolstr()) } else { Value::Int(number) }
}

#[derive(Debug, Clone)]
pub enum Number {
    Int(i32),
    Long(i64),
    Double(f64),
    Big(SmolStr),
}

impl Number {
    pub fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Int(number) => Some(i32::try_from(*number).map_or(Self::Long(*number), Self::Int)),
            Value::Double(number) => Some(Self::Double(*number)),
            Value::Big(digits) => {
                digits.parse().map(Self::Long).ok().or_else(|| value.as_f64().map(|_| Self::Big(digits.clone())))
            }
            _ => None,
        }
    }

    pub fn parse(text: &str) -> Option<Self> {
        text.parse().map_or_else(|_| parse_double(text).map(Self::Double), |number| Self::of(&Value::Int(number)))
    }

    /// A number, or a string that holds one.
    pub fn read(value: &Value) -> Option<Self> {
        value.as_str().map_or_else(|| Self::of(value), Self::parse)
    }

    pub fn int(&self) -> i32 {
        if let Self::Double(number) = self { *number as i32 } else { self.long() as i32 }
    }

    pub fn long(&self) -> i64 {
        match self {
            Self::Int(number) => (*number).into(),
            Self::Long(number) => *number,
            // An integer that is too large keeps its low bits.
            Self::Big(digits) => digits.parse::<i128>().map_or_else(|_| self.double() as i64, |number| number as i64),
            Self::Double(number) => *number as i64,
        }
    }

    pub fn double(&self) -> f64 {
        match self {
            Self::Int(number) => (*number).into(),
            Self::Long(number) => *number as f64,
            Self::Double(number) => *number,
            Self::Big(digits) => digits.parse().unwrap_or(f64::NAN),
        }
    }

    fn is_whole(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Long(_))
    }

    fn compare(&self, other: &Self) -> Ordering {
        match self.is_whole() && other.is_whole() {
            true => self.long().cmp(&other.long()),
            false => self.double().total_cmp(&other.double()),
        }
    }

    pub fn compare_alike(&self, other: &Self) -> Option<Ordering> {
        (std::mem::discriminant(self) == std::mem::discriminant(other)).then(|| self.compare(other))
    }

    fn decimal(self) -> Option<BigDecimal> {
        Value::from(self).to_text().parse().ok()
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        match number {
            Number::Int(number) => Self::Int(number.into()),
            Number::Long(number) => long(number),
            Number::Double(number) => Self::Double(number),
            Number::Big(digits) => Self::Big(digits),
        }
    }
}

fn numbers(values: &[Value]) -> impl Iterator<Item = Number> {
    values.iter().filter_map(Number::read)
}

/// The least or the greatest. Of equal numbers, an integer is preferred.
pub fn extreme(subject: Value, wanted: Ordering) -> Option<Value> {
    let Value::Array(values) = subject else {
        return subject.is_number().then_some(subject);
    };
    let best = numbers(&values).reduce(|best, next| match next.compare(&best) {
        order if order == wanted || (order.is_eq() && !best.is_whole()) => next,
        _ => best,
    });
    best.map(Value::from)
}

pub fn abs(value: &Value) -> Option<Value> {
    Some(Value::from(match Number::read(value)? {
        Number::Int(number) => Number::Int(number.wrapping_abs()),
        Number::Long(number) => Number::Long(number.wrapping_abs()),
        Number::Double(number) => Number::Double(number.abs()),
        Number::Big(_) => return None,
    }))
}

pub fn sum(values: &[Value]) -> i64 {
    numbers(values).fold(0, |total, number| total.wrapping_add(number.long()))
}

pub fn double_sum(values: &[Value]) -> f64 {
    numbers(values).fold(0.0, |total, number| total + number.double())
}

pub fn average(values: &[Value]) -> Option<Value> {
    let count = numbers(values).count();
    (count > 0).then(|| Value::Double(double_sum(values) / count as f64))
}

/// Both numbers must be of one class, which is also that of the result.
pub fn subtract(args: &[Value]) -> Option<Number> {
    let [left, right] = args else { return None };
    match (Number::of(left)?, Number::of(right)?) {
        (Number::Int(left), Number::Int(right)) => Some(Number::Int(left.wrapping_sub(right))),
        (Number::Long(left), Number::Long(right)) => Some(Number::Long(left.wrapping_sub(right))),
        (Number::Double(left), Number::Double(right)) => Some(Number::Double(left - right)),
        _ => None,
    }
}

pub fn multiply(args: &[Value]) -> Option<Value> {
    let [left, right] = args else { return None };
    Some(match (Number::read(left)?, Number::read(right)?) {
        (left, right) if left.is_whole() && right.is_whole() => long(left.long().wrapping_mul(right.long())),
        (left @ Number::Big(_), right) | (left, right @ Number::Big(_)) => {
            Value::Big(decimal::to_string(&(left.decimal()? * right.decimal()?)).into())
        }
        (left, right) => Value::Double(left.double() * right.double()),
    })
}

pub fn divide(args: &[Value]) -> Option<f64> {
    let [left, right] = args else { return None };
    Some(Number::read(left)?.double() / Some(Number::read(right)?.double()).filter(|divisor| *divisor != 0.0)?)
}

/// The product is rounded as it would be printed, so 1.005 goes up to 1.01.
pub fn multiply_and_round(args: &[Value]) -> Option<Value> {
    let (round, operands) = rounding(args)?;
    match multiply(operands)? {
        Value::Double(product) => round(Number::Double(product).decimal()?),
        exact => Some(exact),
    }
}

/// The quotient is rounded as it is held in binary, so 1.005 goes down to 1.0.
pub fn divide_and_round(args: &[Value]) -> Option<Value> {
    let (round, operands) = rounding(args)?;
    round(divide(operands)?.try_into().ok()?)
}

/// Reads the number of decimal places and the optional rounding mode that come before two operands.
fn rounding(args: &[Value]) -> Option<(impl Fn(BigDecimal) -> Option<Value>, &[Value])> {
    let (places, mode, operands) = match args {
        [places, _, _] => (places, "HALF_UP".into(), &args[1..]),
        [places, Value::String(mode), _, _] => (places, mode.to_ascii_uppercase(), &args[2..]),
        // Jolt's older form of the division also takes its operands as one array.
        [places, Value::Array(operands)] => (places, "HALF_UP".into(), &operands[..]),
        _ => return None,
    };
    // No double has digits outside this range.
    let places = i64::from(integer(places)?).clamp(-400, 1100);
    let direction = match mode.as_str() {
        "UP" => RoundingMode::Up,
        "DOWN" | "UNNECESSARY" => RoundingMode::Down,
        "CEILING" => RoundingMode::Ceiling,
        "FLOOR" => RoundingMode::Floor,
        "HALF_UP" => RoundingMode::HalfUp,
        "HALF_DOWN" => RoundingMode::HalfDown,
        "HALF_EVEN" => RoundingMode::HalfEven,
        _ => return None,
    };
    let round = move |exact: BigDecimal| {
        let rounded =
            Some(exact.with_scale_round(places, direction)).filter(|it| mode != "UNNECESSARY" || *it == exact)?;
        rounded.to_string().parse().ok().map(Value::Double)
    };
    Some((round, operands))
}
