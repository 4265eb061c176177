//! The input of a format that goes line by line.

use super::{DataType, Input, Record, Result, Value};
use crate::flowfile::{Content, ContentReader, Text};
use crate::java::charset::{Charset, Lines};

/// The most characters in one line.
const MAX_LINE: usize = 64 << 20;

pub struct LineInput {
    lines: Lines<ContentReader>,
    number: u64,
}

impl LineInput {
    pub fn new(content: &Content, charset: Charset) -> Result<Self> {
        Ok(Self { lines: charset.lines(content.reader()?).limited_to(MAX_LINE), number: 0 })
    }

    /// The next line, without its terminator or a byte order mark.
    pub fn next(&mut self) -> Result<Option<String>> {
        self.number += 1;
        let Some(line) = self.lines.next_line()? else {
            return Ok(None);
        };
        let body = line.body();
        Ok(Some(body.strip_prefix('\u{FEFF}').filter(|_| self.number == 1).unwrap_or(&body).into()))
    }

    /// The number of the latest line, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }
}

impl Input {
    /// Puts a value that was cut out of a line into the record, as the options ask. Empty text is null unless the
    /// field is a string.
    pub(super) fn store(&self, record: &mut Record, name: Text, value: Value) -> Result<()> {
        let Some(position) = record.schema().position(&name) else {
            if !self.options.drop_unknown {
                record.push_extra(name, value);
            }
            return Ok(());
        };
        let target = &record.schema().fields()[position].data_type;
        let value = match value {
            value if !self.options.coerce => value,
            Value::String(text) if text.is_empty() && *target != DataType::String => Value::Null,
            value => value.convert(target, &self.formats).map_err(|error| error.in_field(&name))?,
        };
        record.set_at(position, value);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::{cef, grok, syslog};

    #[test]
    fn no_damaged_log_line_panics() {
        let samples = [
            r"CEF:0|V\|é|P|1|100|N|5|src=10.0.0.1 msg=a\=é b rt=Mar 07 09:15:00 smac=aa:bb:cc:dd:ee:ff x=1",
            r#"<14>1 2023-03-07T09:15:00Z h a p m [a b="é\]"][c] é"#,
            "%{WORD:a} %{INT:b:int} %{X:c=é+} %{DATA:d;date;yyyy}",
        ];
        let settings = cef::Settings {
            detail: cef::Detail::CustomInferred,
            accept_empty: false,
            raw_field: None,
            invalid_field: None,
        };
        let (mut random, mut library) = (fastrand::Rng::with_seed(1), grok::Library::new(""));
        for sample in samples.iter().cycle().take(900) {
            let mut chars: Vec<char> = sample.chars().collect();
            for _ in 0..3 {
                let (to, from) = (random.usize(..chars.len()), random.usize(..chars.len()));
                chars[to] = chars[from];
            }
            let line = String::from_iter(&chars[..random.usize(chars.len() / 2..=chars.len())]);
            let _ = (syslog::parse(&line), syslog::parse_5424(&line), settings.infer(&line.as_str().into()));
            let _ = library.compile(&line, false).map(|grok| grok.capture("a 1 é 2020", true));
        }
    }
}
