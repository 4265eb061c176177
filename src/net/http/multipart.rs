//! `multipart/form-data` (RFC 7578), of any size.

use std::io::{self, ErrorKind, Read, Write};

use memchr::memmem;

use super::wire::read_head;
use super::{Headers, parameter};
use crate::flowfile::{Content, new_uuid};

const MOST_PARTS: usize = 1000;
const LONGEST_HEAD: usize = 16 << 10;

pub struct Part {
    pub headers: Headers,
    pub content: Content,
}

impl Part {
    pub fn new(name: &str, filename: Option<&str>, media_type: Option<&str>, content: Content) -> Self {
        let quoted = |text: &str| text.replace('\n', "%0A").replace('\r', "%0D").replace('"', "%22");
        let filename = filename.map(|name| format!("; filename=\"{}\"", quoted(name))).unwrap_or_default();
        let mut headers = Headers::default();
        headers.add("Content-Disposition", format!("form-data; name=\"{}\"{filename}", quoted(name)));
        media_type.into_iter().for_each(|media_type| headers.add("Content-Type", media_type));
        Self { headers, content }
    }

    /// Its `name` or its `filename`.
    pub fn disposition(&self, name: &str) -> Option<String> {
        parameter(self.headers.get("Content-Disposition")?, ';', name)
    }
}

/// The media type and the body.
pub fn join(parts: &[Part]) -> io::Result<(String, Content)> {
    let boundary = new_uuid();
    let body = Content::write(|body| {
        for part in parts {
            body.write_all(&part.headers.head(format_args!("--{boundary}")))?;
            part.content.copy_to(body)?;
            body.write_all(b"\r\n")?;
        }
        write!(body, "--{boundary}--\r\n")
    })?;
    Ok((format!("multipart/form-data; boundary={boundary}"), body))
}

/// The parts, which are slices of the body.
pub fn split(media_type: &str, body: &Content) -> io::Result<Vec<Part>> {
    let bad = |why: &str| io::Error::new(ErrorKind::InvalidData, format!("the multipart body {why}"));
    let boundary = parameter(media_type, ';', "boundary").ok_or_else(|| bad("has no boundary"))?;
    let delimiter = format!("\r\n--{boundary}");
    // With a line break in front, the first delimiter is like the others.
    let places = places(&mut b"\r\n".as_slice().chain(body.reader()?), delimiter.as_bytes())?;
    let after = |place: u64| place + delimiter.len() as u64 - 2;
    let mut parts = Vec::new();
    for (index, &place) in places.iter().enumerate() {
        let end = places.get(index + 1).map_or(body.len(), |next| next - 2);
        let part = body.slice(after(place)..end);
        if part.slice(0..part.len().min(2)).bytes()? == "--" {
            return Ok(parts);
        }
        let (head, mut slots) = (read_head(&mut part.reader()?, LONGEST_HEAD)?, [httparse::EMPTY_HEADER; 32]);
        let first = memchr::memchr(b'\n', &head).map_or(0, |end| end + 1);
        let Ok(httparse::Status::Complete((_, headers))) = httparse::parse_headers(&head[first..], &mut slots) else {
            return Err(bad("has a part with malformed headers"));
        };
        parts.push(Part { headers: Headers::parsed(headers), content: part.slice(head.len() as u64..part.len()) });
    }
    Err(bad(&format!("is cut off, or has more than {MOST_PARTS} parts")))
}

fn places(reader: &mut impl Read, delimiter: &[u8]) -> io::Result<Vec<u64>> {
    let (mut window, mut start, mut places) = (Vec::new(), 0, Vec::new());
    while places.len() <= MOST_PARTS && reader.take(64 << 10).read_to_end(&mut window)? > 0 {
        places.extend(memmem::find_iter(&window, delimiter).map(|place| start + place as u64));
        let passed = window.len().saturating_sub(delimiter.len() - 1);
        window.drain(..passed);
        start += passed as u64;
    }
    places.truncate(MOST_PARTS + 1);
    Ok(places)
}
