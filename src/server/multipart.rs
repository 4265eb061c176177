//! Reads `multipart/form-data` (RFC 7578).

use std::collections::HashMap;

use mailparse::{MailHeaderMap, parse_content_disposition, parse_content_type, parse_headers};
use memchr::memmem;

/// Each field's bytes by its name, or `None` if the body is not whole.
pub fn fields<'a>(content_type: &str, body: &'a [u8]) -> Option<HashMap<String, &'a [u8]>> {
    let delimiter = format!("\r\n--{}", parse_content_type(content_type).params.get("boundary")?);
    let first = &delimiter.as_bytes()[2..];
    let (mut rest, mut fields) = (&body[memmem::find(body, first)? + first.len()..], HashMap::new());
    while !rest.starts_with(b"--") {
        let end = memmem::find(rest, delimiter.as_bytes())?;
        let part = rest[..end].strip_prefix(b"\r\n")?;
        let (headers, start) = parse_headers(part).ok()?;
        let name = parse_content_disposition(&headers.get_first_value("Content-Disposition")?).params.remove("name")?;
        fields.insert(name, part.get(start..)?);
        rest = &rest[end + delimiter.len()..];
    }
    Some(fields)
}
