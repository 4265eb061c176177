use std::io::{BufReader, ErrorKind, Write};

use rstest::rstest;

use super::*;

#[rstest]
fn streams_give_the_same_however_they_are_cut(
    #[values("UTF-8", "UTF-16", "UTF-32LE", "Shift_JIS", "ISO-2022-JP")] name: &str,
    #[values(1, 2, 3, 100)] piece: usize,
) {
    let expected = ["日本\r\n", "\r", "a\r", "\r\n", "\n", "語"];
    let (charset, text) = (Charset::for_name(name).unwrap(), expected.concat());
    let mut writer = charset.writer(Vec::new());
    text.as_bytes().chunks(piece).for_each(|bytes| writer.write_all(bytes).unwrap());
    let bytes = writer.finish().unwrap();
    assert_eq!(bytes, *charset.encode(&text));

    let mut lines = charset.lines(BufReader::with_capacity(piece, &bytes[..]));
    for (index, expected) in expected.into_iter().enumerate() {
        let line = lines.next_line().unwrap().unwrap();
        assert_eq!((&*line.text(), line.is_last), (expected, index == 5));
    }
    assert!(lines.next_line().unwrap().is_none());
}

#[test]
fn the_limit_on_a_line_counts_characters() {
    let mut lines = Charset::UTF_8.lines("éé\nabc\n".as_bytes()).limited_to(3);
    assert_eq!(lines.next_line().unwrap().unwrap().body(), "éé");
    assert_eq!(lines.next_line().err().unwrap().kind(), ErrorKind::InvalidData);
}

#[test]
fn every_name_of_java_is_usable_or_refused_as_unsupported() {
    for known in KNOWN.iter() {
        match Charset::for_name(known.name) {
            Ok(charset) => assert!(!charset.encode("1").is_empty()),
            Err(error) => assert!(matches!(error, super::Error::Unsupported(_))),
        }
    }
}
