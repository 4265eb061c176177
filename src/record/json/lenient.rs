//! Rewrites lenient JSON as strict JSON, so that the parser has only one grammar to be quick at.

use std::io::{self, BufReader, BufWriter, Read, Write};
use std::iter::Peekable;

use crate::flowfile::Content;

/// Takes comments, single quotes, bare names, raw control characters, stray commas and numbers such as `+01.`.
/// What it does not know it copies, for the parser to refuse.
pub fn to_strict(text: impl Read) -> io::Result<Content> {
    Content::write(|out| {
        let mut rewriter = Rewriter { input: BufReader::new(text).bytes().peekable(), out: BufWriter::new(out) };
        rewriter.run()?;
        rewriter.out.flush()
    })
}

struct Rewriter<I: Iterator, W> {
    input: Peekable<I>,
    out: W,
}

impl<I: Iterator<Item = io::Result<u8>>, W: Write> Rewriter<I, W> {
    fn run(&mut self) -> io::Result<()> {
        let mut open = Vec::new();
        // The first byte of the last token. A comma is written only once it is known that something follows it.
        let mut last = b' ';
        while let Some(byte) = self.input.next().transpose()? {
            if byte.is_ascii_whitespace() {
                self.out.write_all(&[byte])?;
                continue;
            }
            if self.comment(byte)? {
                continue;
            }
            let starts_item = matches!(last, b',' | b'[' | b'{');
            if last == b',' && !matches!(byte, b']' | b'}') {
                self.out.write_all(b",")?;
            }
            match byte {
                b',' if starts_item && open.last() == Some(&b'[') => self.out.write_all(b"null")?,
                b',' => {}
                b'"' | b'\'' => self.string(byte)?,
                b'[' | b'{' | b']' | b'}' | b':' => self.out.write_all(&[byte])?,
                _ => self.word(byte, starts_item && open.last() == Some(&b'{'))?,
            }
            match byte {
                b'[' | b'{' => open.push(byte),
                b']' | b'}' => drop(open.pop()),
                _ => {}
            }
            last = byte;
        }
        Ok(())
    }

    fn next_if(&mut self, wanted: impl Fn(u8) -> bool) -> Option<u8> {
        self.input.next_if(|byte| byte.as_ref().is_ok_and(|byte| wanted(*byte)))?.ok()
    }

    /// Passes over a comment, if one starts with this byte, and keeps its line breaks.
    fn comment(&mut self, first: u8) -> io::Result<bool> {
        if first == b'#' || first == b'/' && self.next_if(|byte| byte == b'/').is_some() {
            while self.next_if(|byte| !matches!(byte, b'\n' | b'\r')).is_some() {}
            return Ok(true);
        }
        if first != b'/' || self.next_if(|byte| byte == b'*').is_none() {
            return Ok(false);
        }
        while let Some(byte) = self.input.next().transpose()? {
            if byte == b'*' && self.next_if(|byte| byte == b'/').is_some() {
                return self.out.write_all(b" ").map(|()| true);
            }
            if byte == b'\n' {
                self.out.write_all(b"\n")?;
            }
        }
        Ok(false)
    }

    fn string(&mut self, quote: u8) -> io::Result<()> {
        self.out.write_all(b"\"")?;
        while let Some(byte) = self.input.next().transpose()? {
            match byte {
                _ if byte == quote => return self.out.write_all(b"\""),
                b'\\' => match self.input.next().transpose()? {
                    Some(b'\'') => self.out.write_all(b"'")?,
                    escaped => self.out.write_all(&[b'\\', escaped.unwrap_or(b' ')])?,
                },
                b'"' => self.out.write_all(b"\\\"")?,
                ..0x20 => write!(self.out, "\\u{byte:04X}")?,
                _ => self.out.write_all(&[byte])?,
            }
        }
        Ok(())
    }

    fn word(&mut self, first: u8, is_name: bool) -> io::Result<()> {
        let mut word = vec![first];
        word.extend(std::iter::from_fn(|| self.next_if(|byte| byte > b' ' && !b",:[]{}\"'/\\#".contains(&byte))));
        if is_name {
            return self.out.write_all(&[b"\"", &word[..], b"\""].concat());
        }
        let (sign, mut digits) = match &word[..] {
            [b'-', digits @ ..] => ("-", digits),
            [b'+', digits @ ..] if digits.first().is_some_and(u8::is_ascii_digit) => ("", digits),
            digits => ("", digits),
        };
        while let [b'0', b'0'..=b'9', ..] = digits {
            digits = &digits[1..];
        }
        self.out.write_all(&[sign.as_bytes(), digits, if digits.ends_with(b".") { b"0" } else { b"" }].concat())
    }
}

#[cfg(test)]
#[rstest::rstest]
#[case("/* c */{a: 'it\\'s \"x\"', // c\n b: +007, # c\n}", " {\"a\": \"it's \\\"x\\\"\" \n ,\"b\": 7 \n}")]
#[case("[,1.,,-00.5,]", "[null,1.0,null,-0.5]")]
#[case("{\"a\":\"/*\t*/\"}", "{\"a\":\"/*\\u0009*/\"}")]
fn rewrites(#[case] lenient: &str, #[case] strict: &str) {
    assert_eq!(to_strict(lenient.as_bytes()).unwrap().bytes().unwrap(), strict);
}
