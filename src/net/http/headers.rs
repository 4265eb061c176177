use std::io::{self, ErrorKind};

use jiff::Timestamp;

use crate::flowfile::{IntoText, Text};
use crate::java::charset::Charset;

/// A message's headers in their order. A name keeps its case, and is found in any.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Headers(Vec<(Text, Text)>);

impl Headers {
    pub(super) fn parsed(headers: &[httparse::Header]) -> Self {
        headers.iter().map(|header| (header.name, String::from_utf8_lossy(header.value))).collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Each name once, with its first value.
    pub fn firsts(&self) -> impl Iterator<Item = (&str, &str)> {
        let is_first = |index: usize, name: &str| !self.0[..index].iter().any(|it| it.0.eq_ignore_ascii_case(name));
        self.iter().enumerate().filter(move |(index, (name, _))| is_first(*index, name)).map(|(_, header)| header)
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.iter().filter(move |(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    /// Whether a header that is a list has this member.
    pub fn lists(&self, name: &str, member: &str) -> bool {
        self.all(name).flat_map(|list| list.split(',')).any(|it| it.trim().eq_ignore_ascii_case(member))
    }

    pub fn add(&mut self, name: impl IntoText, value: impl IntoText) {
        self.0.push((name.into_text(), value.into_text()));
    }

    pub fn set(&mut self, name: &str, value: impl IntoText) {
        self.remove(name);
        self.add(name, value);
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|(known, _)| !known.eq_ignore_ascii_case(name));
    }

    /// Refuses what could end a header early. The message has no value in it, since that may be a secret.
    pub fn check(&self) -> io::Result<()> {
        let in_name = |byte: u8| byte.is_ascii_graphic() && byte != b':';
        let in_value = |byte: u8| byte == b'\t' || (b' '..=b'~').contains(&byte);
        for (name, value) in self.iter() {
            let problem = match (!name.is_empty() && name.bytes().all(in_name), value.bytes().all(in_value)) {
                (false, _) => format!("{name:?} cannot be a header's name"),
                (_, false) => format!("the value of the header {name} has a character that is not printable ASCII"),
                _ => continue,
            };
            return Err(io::Error::new(ErrorKind::InvalidInput, problem));
        }
        Ok(())
    }

    /// A whole head: the first line, the headers and the blank line.
    pub fn head(&self, first_line: std::fmt::Arguments) -> Vec<u8> {
        let mut head = format!("{first_line}\r\n");
        self.iter().for_each(|(name, value)| head.extend([name, ": ", value.trim(), "\r\n"]));
        (head + "\r\n").into_bytes()
    }
}

impl<N: IntoText, V: IntoText> FromIterator<(N, V)> for Headers {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(headers: I) -> Self {
        Self(headers.into_iter().map(|(name, value)| (name.into_text(), value.into_text())).collect())
    }
}

/// One parameter of a value such as `form-data; name="a"` or `realm="r", nonce="n"`, without its quotes.
pub fn parameter(value: &str, separator: char, name: &str) -> Option<String> {
    let (mut parts, mut quoted, mut characters) = (vec![String::new()], false, value.chars().peekable());
    while let Some(character) = characters.next() {
        match character {
            '"' => quoted = !quoted,
            // Any other backslash stays, since browsers send Windows paths as they are.
            '\\' if quoted => parts.last_mut()?.push(characters.next_if(|next| "\"\\".contains(*next)).unwrap_or('\\')),
            _ if character == separator && !quoted => parts.push(String::new()),
            _ => parts.last_mut()?.push(character),
        }
    }
    let mut pairs = parts.iter().filter_map(|part| part.split_once('='));
    pairs.find(|(key, _)| key.trim().eq_ignore_ascii_case(name)).map(|(_, value)| value.trim().into())
}

/// The character set that a message's `Content-Type` names.
pub fn charset(headers: &Headers) -> Option<Charset> {
    Charset::for_name(&parameter(headers.get("Content-Type")?, ';', "charset")?).ok()
}

pub fn date(moment: Timestamp) -> String {
    moment.strftime("%a, %d %b %Y %H:%M:%S GMT").to_string()
}
