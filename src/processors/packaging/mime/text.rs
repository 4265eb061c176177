//! Whether bytes are text, and in which character set.

/// Text has few control characters, and is nearly all ASCII or has the proportions of UTF-8.
pub fn is_text(head: &[u8]) -> bool {
    let mut counts = [0_usize; 256];
    head.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    let count = |range: std::ops::Range<usize>| counts[range].iter().sum::<usize>();
    let harmless: usize = b"\t\n\r\x0c\x1b".iter().map(|&byte| counts[usize::from(byte)]).sum();
    let (controls, ascii) = (count(0..0x20) - harmless, count(0x20..0x80));
    let leading = [count(0xc0..0xe0), count(0xe0..0xf0), count(0xf0..0xf8)];
    let characters = ascii + leading.iter().sum::<usize>();
    // The head may end within a character.
    let missing = (leading[0] + 2 * leading[1] + 3 * leading[2]).checked_sub(count(0x80..0xc0));
    let mostly_ascii = controls * 50 < head.len() && (ascii + harmless) * 10 > head.len() * 9;
    mostly_ascii || missing.is_some_and(|missing| missing <= 3) && count(0xf8..0x100) == 0 && controls * 50 < characters
}

pub fn charset(head: &[u8]) -> &'static str {
    let is_utf8 = || {
        std::str::from_utf8(head)
            .err()
            .is_none_or(|error| error.error_len().is_none() && !head[..error.valid_up_to()].is_ascii())
    };
    match head {
        [0xff, 0xfe, 0, 0, ..] => "UTF-32LE",
        [0, 0, 0xfe, 0xff, ..] => "UTF-32BE",
        [0xff, 0xfe, ..] => "UTF-16LE",
        [0xfe, 0xff, ..] => "UTF-16BE",
        _ if head.is_ascii() && !is_text(head) => "UTF-8",
        _ if !head.is_ascii() && is_utf8() => "UTF-8",
        _ if head.contains(&b'\r') => "windows-1252",
        _ if head.contains(&0xa4) => "ISO-8859-15",
        _ => "ISO-8859-1",
    }
}
