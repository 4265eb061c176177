//! Between a record's simple values and the primitives in which Avro and Parquet store them.

use std::borrow::Cow;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode};
use jiff::{SignedDuration, Timestamp, civil};

use super::binary::damaged;
use super::{Kind, Logical, Node};
use crate::record::convert::mismatch;
use crate::record::{DataType, Error, Formats, Result, Value};

const EPOCH: civil::Date = civil::date(1970, 1, 1);
const SECONDS_IN_DAY: i64 = 86_400;
/// Enough for the 10,000 digits that a decimal may have.
const LONGEST_DECIMAL: usize = 4200;

pub enum Scalar<'a> {
    Boolean(bool),
    Integer(i64),
    Float(f32),
    Double(f64),
    /// Also a string, and an enum's symbol.
    Bytes(Cow<'a, [u8]>),
}

impl Node {
    /// A value as this type stores it, converted as NiFi does.
    #[inline]
    pub fn lower<'a>(&self, value: &'a Value) -> Result<Scalar<'a>> {
        match (value, &self.kind) {
            (Value::String(text), Kind::String) => Ok(Scalar::Bytes(text.as_bytes().into())),
            (Value::Int(number), Kind::Int | Kind::Long) if self.logical == Logical::None => {
                Ok(Scalar::Integer((*number).into()))
            }
            (Value::Double(number), Kind::Double) => Ok(Scalar::Double(*number)),
            _ => self.lower_other(value),
        }
    }

    fn lower_other<'a>(&self, value: &'a Value) -> Result<Scalar<'a>> {
        let target = if matches!(self.kind, Kind::String) { &DataType::String } else { &self.data_type };
        let converted = value.coerce(target, Formats::standard())?;
        let count = |nanos: i128| match self.logical {
            Logical::Time(unit) | Logical::Timestamp(unit) => nanos.div_euclid(unit.into()) as i64,
            _ => nanos as i64,
        };
        let bytes: Vec<u8> = match (&*converted, &self.kind) {
            (Value::Null, _) => return Err(self.no_null()),
            (Value::Boolean(flag), _) => return Ok(Scalar::Boolean(*flag)),
            (Value::Int(number), _) => return Ok(Scalar::Integer((*number).into())),
            (Value::Long(number), _) => return Ok(Scalar::Integer(*number)),
            (Value::Float(number), _) => return Ok(Scalar::Float(*number)),
            (Value::Double(number), _) => return Ok(Scalar::Double(*number)),
            (Value::Date(date), _) => {
                return Ok(Scalar::Integer(date.duration_since(EPOCH).as_secs() / SECONDS_IN_DAY));
            }
            (Value::Time(time), _) => {
                return Ok(Scalar::Integer(count(time.duration_since(civil::Time::MIN).as_nanos())));
            }
            (Value::Timestamp(instant), _) => return Ok(Scalar::Integer(count(instant.as_nanosecond()))),
            (Value::Decimal(number), _) => self.unscaled(number)?,
            (Value::String(text), _) => text.as_bytes().into(),
            (other, Kind::Bytes | Kind::Fixed(_)) => other.as_bytes().ok_or_else(|| mismatch(value, target))?.into(),
            _ => return Err(mismatch(value, target)),
        };
        match self.kind {
            Kind::Fixed(size) if size != bytes.len() => {
                Err(Error::data(format_args!("it has {} bytes, but {} has {size}", bytes.len(), self.name)))
            }
            _ => Ok(Scalar::Bytes(bytes.into())),
        }
    }

    /// Whether [`Node::lower`] finds no value in blank text, as it does for numbers and dates.
    #[inline]
    pub fn takes_for_null(&self, value: &Value) -> bool {
        let is_blank = |text: &str| self.data_type != DataType::String && text.trim().is_empty();
        value.is_null()
            || value.as_str().is_some_and(is_blank)
                && value.coerce(&self.data_type, Formats::standard()).is_ok_and(|value| value.is_null())
    }

    fn unscaled(&self, number: &BigDecimal) -> Result<Vec<u8>> {
        let DataType::Decimal { precision, scale } = self.data_type else {
            return Err(mismatch(&number.clone().into(), &self.data_type));
        };
        check_scale(scale)?;
        let rounded = number.with_scale_round(scale.into(), RoundingMode::HalfUp);
        if rounded.digits() > precision.into() {
            let number = Value::from(number.clone());
            return Err(Error::data(format_args!(
                "{number} does not fit a decimal of precision {precision} and scale {scale}"
            )));
        }
        let bytes = rounded.into_bigint_and_scale().0.to_signed_bytes_be();
        let padding = if let Kind::Fixed(size) = self.kind { size.saturating_sub(bytes.len()) } else { 0 };
        let sign = if bytes[0] >= 0x80 { 0xff } else { 0 };
        Ok(std::iter::repeat_n(sign, padding).chain(bytes).collect())
    }

    /// The value that this type has stored.
    #[inline]
    pub fn raise(&self, scalar: Scalar) -> Result<Value> {
        Ok(match (scalar, &self.data_type) {
            (Scalar::Boolean(flag), _) => flag.into(),
            (Scalar::Float(number), _) => number.into(),
            (Scalar::Double(number), _) => number.into(),
            (Scalar::Integer(number), DataType::Long) => number.into(),
            (Scalar::Integer(number), _) => return self.raise_integer(number),
            (Scalar::Bytes(bytes), DataType::String | DataType::Enum(_)) => text(&bytes),
            (Scalar::Bytes(bytes), DataType::Uuid) => {
                let uuid = uuid::Uuid::from_slice(&bytes).or_else(|_| uuid::Uuid::try_parse_ascii(&bytes));
                Value::Uuid(uuid.map_err(|_| mismatch(&text(&bytes), &DataType::Uuid))?)
            }
            (Scalar::Bytes(bytes), DataType::Decimal { .. }) if bytes.len() > LONGEST_DECIMAL => {
                return Err(damaged("a decimal has too many digits"));
            }
            (Scalar::Bytes(bytes), DataType::Decimal { scale, .. }) => {
                decimal(BigInt::from_signed_bytes_be(&bytes), *scale)?
            }
            (Scalar::Bytes(bytes), _) => bytes.into_owned().into(),
        })
    }

    fn raise_integer(&self, number: i64) -> Result<Value> {
        let duration = |unit: i64| SignedDuration::from_nanos_i128(i128::from(number) * i128::from(unit));
        let value = match (self.logical, &self.data_type) {
            (Logical::Date, _) => (number.checked_mul(SECONDS_IN_DAY))
                .and_then(|seconds| EPOCH.checked_add(SignedDuration::from_secs(seconds)).ok())
                .map(Value::Date),
            (Logical::Time(unit), _) => civil::Time::MIN.checked_add(duration(unit)).ok().map(Value::Time),
            (Logical::Timestamp(unit), _) => Timestamp::from_duration(duration(unit)).ok().map(Value::Timestamp),
            (_, DataType::Decimal { scale, .. }) => Some(decimal(number.into(), *scale)?),
            _ => number.try_into().ok().map(Value::Int),
        };
        value.ok_or_else(|| mismatch(&number.into(), &self.data_type))
    }
}

/// As in Java, bytes that are not UTF-8 become U+FFFD.
#[inline]
pub fn text(bytes: &[u8]) -> Value {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).as_ref().into(), Value::from)
}

fn decimal(unscaled: BigInt, scale: u32) -> Result<Value> {
    check_scale(scale).map(|()| BigDecimal::new(unscaled, scale.into()).into())
}

fn check_scale(scale: u32) -> Result<()> {
    if scale as usize > crate::record::decimal::MOST_DIGITS {
        return Err(Error::data(format_args!("a decimal's scale of {scale} is too large")));
    }
    Ok(())
}
