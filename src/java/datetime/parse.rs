//! Reads the fields out of a text by a compiled pattern.

use super::field::{Field, Style};
use super::pattern::{Digits, Item, Number, OffsetForm};
use super::resolve::Fields;
use super::zone::{self, Zone};

/// Returns the fields, or the byte offset at which the text stops fitting.
pub(super) fn read(items: &[Item], text: &str, lenient: bool) -> Result<Fields, usize> {
    let mut reader = Reader { rest: text.as_bytes(), lenient, fields: Fields::default() };
    match reader.items(items) {
        Some(()) if reader.rest.is_empty() => Ok(reader.fields),
        _ => Err(text.len() - reader.rest.len()),
    }
}

#[derive(Clone)]
struct Reader<'t> {
    rest: &'t [u8],
    lenient: bool,
    fields: Fields,
}

impl Reader<'_> {
    fn items(&mut self, items: &[Item]) -> Option<()> {
        items.iter().try_for_each(|item| self.item(item))
    }

    fn item(&mut self, item: &Item) -> Option<()> {
        match item {
            Item::Literal(c) => self.literal(*c)?,
            Item::Number(number) => self.number(number)?,
            Item::Name(field, style) => self.name(*field, *style)?,
            Item::Offset(form) => self.offset(*form).and_then(|offset| self.fields.set_offset(offset))?,
            Item::GmtOffset { full } => self.gmt_offset(*full).and_then(|offset| self.fields.set_offset(offset))?,
            Item::ZoneId => self.fields.zone = Some(self.zone(None)?),
            Item::ZoneName { full, .. } => self.fields.zone = Some(self.zone(Some(*full))?),
            Item::Optional(items) => {
                let mut attempt = self.clone();
                if attempt.items(items).is_some() {
                    *self = attempt;
                }
            }
            Item::Padded(width, item) => {
                let whole = self.rest;
                let window =
                    whole.get(..*width).or(self.lenient.then_some(whole)).filter(|window| !window.is_empty())?;
                self.rest = &window[window.iter().take_while(|&&byte| byte == b' ').count()..];
                let fits = self.item(item).is_some() && (self.lenient || self.rest.is_empty());
                self.rest = &whole[window.len() - self.rest.len()..];
                fits.then_some(())?;
            }
        }
        Some(())
    }

    fn sees(&self, text: &str) -> bool {
        let ahead = self.rest.get(..text.len());
        ahead.is_some_and(|ahead| {
            ahead == text.as_bytes() || self.lenient && ahead.eq_ignore_ascii_case(text.as_bytes())
        })
    }

    fn eat(&mut self, text: &str) -> bool {
        self.sees(text) && self.rest.split_off(..text.len()).is_some()
    }

    fn literal(&mut self, c: char) -> Option<()> {
        // Leniently, the narrow space that Java writes before AM and PM is as good as a plain one.
        const SPACES: [&str; 3] = [" ", "\u{A0}", "\u{202F}"];
        let mut buffer = [0; 4];
        let text = &*c.encode_utf8(&mut buffer);
        (self.eat(text) || self.lenient && SPACES.contains(&text) && SPACES.iter().any(|space| self.eat(space)))
            .then_some(())
    }

    /// Whether a sign was read, and if so whether it was a minus.
    fn sign(&mut self) -> Option<bool> {
        let negative = self.eat("-");
        (negative || self.eat("+")).then_some(negative)
    }

    fn count_digits(&self, most: usize) -> usize {
        self.rest.iter().take(most).take_while(|byte| byte.is_ascii_digit()).count()
    }

    fn digits(&mut self, count: usize) -> Option<i64> {
        let digit = |byte: u8| byte.is_ascii_digit().then(|| i64::from(byte - b'0'));
        let value = self
            .rest
            .get(..count)?
            .iter()
            .try_fold(0_i64, |value, &byte| value.checked_mul(10)?.checked_add(digit(byte)?))?;
        self.rest = &self.rest[count..];
        Some(value)
    }

    fn number(&mut self, number: &Number) -> Option<()> {
        if number.digits == Digits::Fraction {
            let count = if self.lenient { self.count_digits(9) } else { number.min };
            if count == 0 && self.rest.is_empty() {
                return Some(());
            }
            let nanos = self.digits(count)? * 10_i64.pow(9 - count as u32);
            return self.fields.set(Field::Nano, nanos);
        }
        let negative = self.sign();
        let sign_allowed = match (number.digits, negative) {
            (_, None) | (Digits::SignedWhenWide, _) | (Digits::Signed, Some(true)) => true,
            (Digits::Signed, _) => self.lenient,
            _ => self.lenient && number.min != number.max,
        };
        let fixed = number.hemmed_in || number.reserved > 0 && number.has_one_width();
        let free = self.lenient && (!fixed || number.digits == Digits::TwoDigitYear);
        let (min, max) = if free { (1, 9) } else { (number.min, number.max) };
        let count = self.count_digits(max + number.reserved).saturating_sub(number.reserved).max(min);
        let wrong_plus = number.digits == Digits::SignedWhenWide
            && negative != Some(true)
            && (negative == Some(false)) != (count > number.min);
        if !sign_allowed || wrong_plus && !self.lenient {
            return None;
        }
        let value = match self.digits(count)? {
            0 if negative == Some(true) && !self.lenient => return None,
            value if negative == Some(true) => -value,
            value if number.digits == Digits::TwoDigitYear && count == 2 => 2000 + value,
            value => value,
        };
        self.fields.set(number.field, value)
    }

    fn name(&mut self, field: Field, style: Style) -> Option<()> {
        let styles = if self.lenient { &[Style::Full, Style::Short, Style::Narrow][..] } else { &[style] };
        let names = styles.iter().flat_map(|&style| field.names(style));
        match names.filter(|(_, name)| self.sees(name)).max_by_key(|(_, name)| name.len()) {
            Some((value, name)) => {
                self.eat(name);
                self.fields.set(field, value)
            }
            None if self.lenient && field != Field::DayPeriod => {
                self.number(&Number { field, digits: Digits::Signed, min: 1, max: 19, reserved: 0, hemmed_in: false })
            }
            None => None,
        }
    }

    /// Reads the minutes or seconds of an offset, or nothing.
    fn sixtieths(&mut self, colon: bool) -> Option<i64> {
        let before = self.rest;
        let value = (!colon || self.eat(":")).then(|| self.digits(2)).flatten().filter(|value| *value < 60);
        if value.is_none() {
            self.rest = before;
        }
        value
    }

    fn offset(&mut self, mut form: OffsetForm) -> Option<i64> {
        if self.eat(form.zero) {
            return Some(0);
        }
        let negative = self.sign()?;
        let hours = self.digits(2).filter(|hours| *hours < 24)?;
        if self.lenient {
            let colon = form.colon || !form.minutes_always && self.sees(":");
            form = OffsetForm { colon, minutes_always: false, seconds: true, ..form };
        }
        let minutes = self.sixtieths(form.colon);
        let seconds = if form.seconds && minutes.is_some() { self.sixtieths(form.colon) } else { None };
        let minutes = minutes.or((!form.minutes_always).then_some(0))?;
        Some((hours * 3600 + minutes * 60 + seconds.unwrap_or(0)) * if negative { -1 } else { 1 })
    }

    fn gmt_offset(&mut self, full: bool) -> Option<i64> {
        self.eat("GMT").then_some(())?;
        let Some(negative) = self.sign() else {
            return Some(0);
        };
        let hours = self.digits(if full { 2 } else { self.count_digits(2).max(1) })?;
        let minutes = self.sixtieths(true).or((!full).then_some(0))?;
        Some((hours * 3600 + minutes * 60 + self.sixtieths(true).unwrap_or(0)) * if negative { -1 } else { 1 })
    }

    /// Reads a zone id or, if `full_names` is given, a zone's name too.
    fn zone(&mut self, full_names: Option<bool>) -> Option<Zone> {
        if self.sees("+") || self.sees("-") {
            return Zone::fixed("", self.offset(OffsetForm::ID)?);
        }
        if self.eat("GMT0") {
            return Zone::of("GMT0").ok();
        }
        if let Some(prefix) = ["UTC", "GMT", "UT"].into_iter().find(|prefix| self.eat(prefix)) {
            let before = self.rest;
            let offset = (self.sees("+") || self.sees("-")).then(|| self.offset(OffsetForm::ID)).flatten();
            if offset.is_none() {
                self.rest = before;
            }
            return Zone::fixed(prefix, offset.unwrap_or(0));
        }
        match zone::spellings(full_names).filter(|(name, _)| self.sees(name)).max_by_key(|(name, _)| name.len()) {
            Some((name, id)) => self.eat(name).then(|| Zone::of(id).ok())?,
            None => self.eat("Z").then(|| Zone::fixed("", 0))?,
        }
    }
}
