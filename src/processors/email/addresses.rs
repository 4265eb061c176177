//! A header's addresses, each as Jakarta Mail prints it. An encoded name stays encoded, and a group stays whole.

const SPECIALS: &str = "()<>@,;:\\\".[]";

/// One entry of the list, as far as it has been read.
#[derive(Default)]
struct Entry {
    written: String,
    /// What is outside comments and angle brackets.
    phrase: String,
    comment: String,
    bracketed: Option<String>,
    is_group: bool,
}

/// `None` if an address is malformed and `strict` holds.
pub fn parse(header: &str, strict: bool) -> Option<Vec<String>> {
    let (mut entries, mut entry, mut in_group) = (Vec::new(), Entry::default(), false);
    let mut rest = header;
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' | '(' | '<' | '[' => enclosed(rest).or((!strict).then_some(1))?,
            _ => first.len_utf8(),
        };
        let token;
        (token, rest) = rest.split_at(length);
        let inner = || token[1..length - 1].to_owned();
        match first {
            ',' if !in_group => {
                entries.push(std::mem::take(&mut entry));
                continue;
            }
            ';' if !in_group && strict => return None,
            ';' if !in_group => {
                entries.push(std::mem::take(&mut entry));
                continue;
            }
            ':' | ';' => (in_group, entry.is_group) = (first == ':', true),
            '(' if length > 1 => entry.comment = inner(),
            '<' if length > 1 => entry.bracketed = Some(inner()),
            _ => entry.phrase.push_str(token),
        }
        entry.written.push_str(token);
    }
    entries.push(entry);
    entries.iter().filter(|entry| !entry.written.trim().is_empty()).map(|entry| entry.print(strict)).collect()
}

/// The length of the quotation, comment or bracket that the text starts with.
fn enclosed(text: &str) -> Option<usize> {
    let open = text.bytes().next()?;
    let close = b"\")>]"[b"\"(<[".iter().position(|&known| known == open)?];
    let (mut depth, mut bytes) = (1, text.bytes().enumerate().skip(1));
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            _ if byte == close && depth == 1 => return Some(at + 1),
            _ if byte == close => depth -= 1,
            b'(' if open == b'(' => depth += 1,
            _ => {}
        }
    }
    None
}

impl Entry {
    fn print(&self, strict: bool) -> Option<String> {
        if self.is_group {
            return Some(self.written.trim().into());
        }
        let (name, address) = match &self.bracketed {
            Some(address) => (self.phrase.trim(), address.trim()),
            None => (self.comment.trim(), self.phrase.trim()),
        };
        if strict && !is_valid(address) {
            return None;
        }
        let name = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).map_or(name.into(), unescape);
        Some(if name.is_empty() {
            address.into()
        } else if name.contains(|letter: char| SPECIALS.contains(letter) || !letter.is_ascii()) {
            format!("\"{}\" <{address}>", name.replace('\\', "\\\\").replace('"', "\\\""))
        } else {
            format!("{name} <{address}>")
        })
    }
}

fn unescape(text: &str) -> String {
    text.split("\\\\").map(|piece| piece.replace('\\', "")).collect::<Vec<_>>().join("\\")
}

/// A local part alone counts.
fn is_valid(address: &str) -> bool {
    let dotted = |text: &str, allowed: fn(char) -> bool| {
        text.split('.').all(|atom| !atom.is_empty() && atom.chars().all(allowed))
    };
    let (local, domain) = address.rsplit_once('@').unwrap_or((address, "localhost"));
    let is_quoted = local.starts_with('"') && enclosed(local) == Some(local.len());
    (is_quoted || dotted(local, |letter| letter > ' ' && !SPECIALS.contains(letter)))
        && (domain.starts_with('[') || dotted(domain, |letter| letter.is_alphanumeric() || letter == '-'))
}
