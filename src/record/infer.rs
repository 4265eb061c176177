//! Working out a schema from the data, in one pass that keeps no values.

use std::sync::Arc;

use indexmap::IndexMap;

use super::convert::parse_boolean;
use super::{DataType, Field, Formats, Identity, Schema, Value, Warning, decimal, excerpt};
use crate::flowfile::Text;

/// What has been seen of a set of records, field by field.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Inference {
    fields: IndexMap<Text, Shape>,
    /// Records mostly repeat their fields in order, which saves a search.
    next: usize,
}

impl Inference {
    /// The field of this name, added at the end if it is new.
    #[inline]
    pub fn field(&mut self, name: &str) -> &mut Shape {
        let at = match self.fields.get_index(self.next) {
            Some((expected, _)) if expected == name => self.next,
            _ => self
                .fields
                .get_index_of(name)
                .unwrap_or_else(|| self.fields.insert_full(name.into(), Shape::default()).0),
        };
        self.next = if at + 1 == self.fields.len() { 0 } else { at + 1 };
        &mut self.fields[at]
    }

    /// Every field is nullable, and one that never had a value is a string.
    pub fn schema(&self) -> Arc<Schema> {
        self.build(false, Identity::default())
    }

    /// The same, remembering the formats that the data was in.
    pub fn schema_in(&self, formats: &Formats) -> Arc<Schema> {
        self.build(false, Identity { formats: formats.clone(), ..Identity::default() })
    }

    fn build(&self, nested: bool, identity: Identity) -> Arc<Schema> {
        let fields = self.fields.iter().map(|(name, shape)| {
            // NiFi types each nested record alone before it merges them, so there a null counts as a string.
            let data_type = shape.data_type();
            Field::new(name.clone(), if nested && shape.null { data_type.merge(&DataType::String) } else { data_type })
        });
        Schema::of_distinct(identity, fields.collect())
    }

    fn members<'a>(&mut self, members: impl Iterator<Item = (&'a Text, &'a Value)>) {
        members.for_each(|(name, value)| self.field(name).value(value));
    }

    fn absorb(&mut self, other: Self) {
        for (name, shape) in other.fields {
            self.field(&name).absorb(shape);
        }
    }
}

/// What has been seen of one field, or of the elements of an array.
///
/// Unlike NiFi, it never settles on a float or a double that would lose digits of a number that it has seen.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Shape {
    /// A bit for each simple type, by its rank.
    seen: u32,
    null: bool,
    /// The most digits before and after the point, of any number.
    digits: Digits,
    beyond_float: bool,
    beyond_double: bool,
    record: Option<Box<Inference>>,
    /// The elements of each different kind of array.
    arrays: Vec<Shape>,
}

/// It takes no part in comparing shapes, because it matters only to decimals.
#[derive(Debug, Clone, Copy, Default)]
struct Digits {
    whole: u32,
    fraction: u32,
}

impl PartialEq for Digits {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Shape {
    /// A value of a simple type. For numbers prefer [`Shape::value`], which minds their digits.
    #[inline]
    pub fn add(&mut self, data_type: &DataType) {
        self.seen |= 1 << data_type.rank();
        if let DataType::Decimal { precision, scale } = *data_type {
            self.widen(precision.saturating_sub(scale), scale);
        }
    }

    /// A cell of a format that has only text, such as CSV or XML. An empty one says nothing.
    #[inline]
    pub fn text(&mut self, text: &str, formats: &Formats) {
        match text.as_bytes().first() {
            None => {}
            Some(b'0'..=b'9' | b'-' | b'.') if self.plain_number(text) => {}
            _ if parse_boolean(text).is_some() => self.add(&DataType::Boolean),
            _ => self.string(text, formats),
        }
    }

    /// A value that is known to be a string, unless it is a date or a time in one of the formats.
    #[inline]
    pub fn string(&mut self, text: &str, formats: &Formats) {
        let data_type = if formats.is_empty() { None } else { formats.recognize(text) };
        self.add(data_type.unwrap_or(&DataType::String));
    }

    pub fn null(&mut self) {
        self.null = true;
    }

    /// A number in JSON's syntax.
    #[inline]
    pub fn number(&mut self, text: &str) {
        let is_short = text.len() <= f64::DIGITS as usize && text.bytes().all(|byte| byte <= b'9');
        match text.bytes().position(|byte| byte == b'.') {
            Some(point) if is_short => {
                self.add(&DataType::Double);
                self.widen(point as u32, (text.len() - point - 1) as u32);
            }
            None if is_short => _ = self.plain_number(text),
            point => {
                self.value(&decimal::narrowest(text).unwrap_or_default());
                self.widen(point.unwrap_or(0) as u32, point.map_or(0, |point| text.len() - point - 1) as u32);
            }
        }
    }

    /// A value of any type.
    pub fn value(&mut self, value: &Value) {
        match value {
            Value::Null => self.null(),
            Value::Int(number) => self.integer((*number).into(), &DataType::Int),
            Value::Long(number) => self.integer(*number, &DataType::Long),
            Value::Record(record) => self.record().members(record.given()),
            Value::Map(map) => self.record().members(map.iter()),
            Value::Array(_) | Value::Bytes(_) => {
                let mut elements = Self::default();
                value.as_array().unwrap_or_default().iter().for_each(|item| elements.value(item));
                self.array(elements);
            }
            simple => self.add(&simple.data_type()),
        }
    }

    /// A nested record, whose fields the caller goes on to add.
    pub fn record(&mut self) -> &mut Inference {
        self.record.get_or_insert_default()
    }

    /// An array, given the shape of its elements.
    pub fn array(&mut self, elements: Self) {
        // Past this many kinds, a choice among them would cost more than it tells.
        const MOST_KINDS: usize = 16;
        let same = self.arrays.iter().position(|known| *known == elements);
        match same.or((self.arrays.len() == MOST_KINDS).then_some(0)) {
            Some(at) => self.arrays[at].absorb(elements),
            None => self.arrays.push(elements),
        }
    }

    pub fn data_type(&self) -> DataType {
        use DataType::*;
        let has = |data_type: &DataType| self.seen >> data_type.rank() & 1 == 1;
        let decimal = Decimal { precision: self.digits.whole + self.digits.fraction, scale: self.digits.fraction };
        let simple = [
            Boolean,
            Byte,
            Short,
            Int,
            Long,
            BigInt,
            Float,
            Double,
            decimal.clone(),
            Timestamp,
            Date,
            Time,
            Uuid,
            Char,
            String,
        ];
        let simple = simple.into_iter().filter(has).map(|data_type| match data_type {
            Float | Double if self.beyond_double => decimal.clone(),
            Float if self.beyond_float => Double,
            other => other,
        });
        let record = self.record.iter().map(|record| Record(record.build(true, Identity::default())));
        // An empty array says nothing of its elements, unless there is no other.
        let any_filled = self.arrays.iter().any(|elements| *elements != Self::default());
        let arrays = self.arrays.iter().filter(|elements| !any_filled || **elements != Self::default());
        let arrays = arrays.map(|elements| DataType::array(elements.data_type()));
        simple.chain(record).chain(arrays).reduce(|a, b| a.merge(&b)).unwrap_or(String)
    }

    /// Takes digits with an optional minus and point, which is all that NiFi infers a number from.
    #[inline]
    fn plain_number(&mut self, text: &str) -> bool {
        let digits = text.strip_prefix('-').unwrap_or(text).as_bytes();
        let whole = digits.iter().take_while(|byte| byte.is_ascii_digit()).count();
        match &digits[whole..] {
            [] => match text.parse::<i64>() {
                Ok(long) => {
                    self.integer(long, if i32::try_from(long).is_ok() { &DataType::Int } else { &DataType::Long });
                }
                Err(_) => {
                    // It stays text, unless a fraction in the same field draws it into being a number.
                    self.add(&DataType::String);
                    self.beyond_double |= whole > 0;
                    self.widen(whole as u32, 0);
                }
            },
            [b'.', fraction @ ..] if !fraction.is_empty() && fraction.iter().all(u8::is_ascii_digit) => {
                // NiFi means to test for the range of a float, but its test also refuses zero and every negative.
                let positive = digits.len() == text.len() && digits.iter().any(|digit| *digit > b'0');
                self.add(if positive { &DataType::Float } else { &DataType::Double });
                self.widen(whole as u32, fraction.len() as u32);
                self.beyond_float = self.beyond_float || !decimal::fits_float(text);
                self.beyond_double = self.beyond_double || self.beyond_float && !decimal::fits_double(text);
            }
            _ => return false,
        }
        true
    }

    #[inline]
    fn integer(&mut self, number: i64, data_type: &DataType) {
        let size = number.unsigned_abs();
        self.add(data_type);
        self.widen(size.checked_ilog10().unwrap_or(0) + 1, 0);
        self.beyond_float |= size > 1 << f32::MANTISSA_DIGITS;
        self.beyond_double |= size > 1 << f64::MANTISSA_DIGITS;
    }

    #[inline]
    fn widen(&mut self, whole: u32, fraction: u32) {
        self.digits = Digits { whole: self.digits.whole.max(whole), fraction: self.digits.fraction.max(fraction) };
    }

    fn absorb(&mut self, other: Self) {
        self.seen |= other.seen;
        self.null |= other.null;
        self.beyond_float |= other.beyond_float;
        self.beyond_double |= other.beyond_double;
        self.widen(other.digits.whole, other.digits.fraction);
        if let Some(record) = other.record {
            self.record().absorb(*record);
        }
        other.arrays.into_iter().for_each(|elements| self.array(elements));
    }
}

/// Warns of a text for which [`Formats::misses_date`] holds.
pub fn doubt_date(text: &str, warning: &mut Warning, line: impl FnOnce() -> u64) {
    let remedy = "if it is a date, set Date Format or Timestamp Format to match";
    warning.once(|| format!("line {}: {:?} is in none of the formats and stays text; {remedy}", line(), excerpt(text)));
}

#[cfg(test)]
#[rstest::rstest]
#[case(&["1", "", "-2"], "INT")]
#[case(&["1", "3000000000"], "LONG")]
#[case(&["1", "2.5"], "FLOAT")]
#[case(&["2.5", "-2.5"], "DOUBLE")]
#[case(&["1", "x", "True"], "CHOICE[BOOLEAN, INT, STRING]")]
#[case(&["1e3", "+1", "1.", "-"], "STRING")]
#[case(&[""], "STRING")]
#[case::digits_beyond_a_float(&["1234567.89"], "DOUBLE")]
#[case::an_integer_beyond_a_float(&["16777217", "0.5"], "DOUBLE")]
#[case::digits_beyond_a_double(&["12345678901234567.891"], "DECIMAL")]
fn infers_from_text(#[case] cells: &[&str], #[case] expected: &str) {
    let mut shape = Shape::default();
    cells.iter().for_each(|cell| shape.text(cell, Formats::none()));
    assert_eq!(shape.data_type().to_string(), expected);
}
