//! Properties that hold for any data: formats round-trip, wherever the window falls, and no input panics.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::csv::{self, CsvReader, CsvWriter, Dialect, Header, Quoting};
use super::json::{self, JsonReader, JsonWriter, Reading, Writing};
use super::*;
use crate::flowfile::Content;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() }
}

fn input(content: impl Into<Content>) -> Input {
    Input { content: content.into(), ..Input::default() }
}

fn read_all(mut reader: impl RecordReader) -> Result<Vec<Record>> {
    std::iter::from_fn(|| reader.next_record().transpose()).collect()
}

fn write_all(mut writer: impl RecordWriter, records: &[Record]) -> Result<Content> {
    records.iter().try_for_each(|record| writer.write(record))?;
    Ok(Box::new(writer).finish()?.content)
}

fn read_json(input: Input, reading: &Reading) -> Result<Vec<Record>> {
    read_all(JsonReader::new(input.clone(), reading, json::infer(&input, reading)?)?)
}

fn read_csv(input: Input, dialect: &Dialect) -> Result<Vec<Record>> {
    read_all(CsvReader::new(input.clone(), dialect, Header::Names, csv::infer(&input, dialect)?)?)
}

fn flat_schema() -> Arc<Schema> {
    use DataType::*;
    let types = [Long, String, Double, Float, Boolean, Decimal { precision: 20, scale: 19 }, Date, String];
    Schema::new(types.into_iter().enumerate().map(|(at, data_type)| Field::new(format!("f{at}"), data_type))).unwrap()
}

fn flat_records() -> impl Strategy<Value = Vec<Record>> {
    use proptest::{num, option};
    let text = || option::of("[a-c,;|§\"'\\\\#\n\r\t é😀]{1,30}");
    let row = (
        any::<i64>(),
        text(),
        num::f64::NORMAL,
        num::f32::NORMAL,
        any::<Option<bool>>(),
        "[1-9]\\.[0-9]{18}[1-9]",
        1..9999_i16,
        text(),
    );
    let record = row.prop_map(|(long, first, double, float, flag, digits, year, last)| {
        let (exact, date) = (decimal::parse(&digits), jiff::civil::date(year, 2, 28));
        let values = vec![
            long.into(),
            first.into(),
            double.into(),
            float.into(),
            flag.into(),
            exact.into(),
            date.into(),
            last.into(),
        ];
        Record::new(flat_schema(), values)
    });
    proptest::collection::vec(record, 0..5)
}

fn dialects() -> impl Strategy<Value = Dialect> {
    let exact = Dialect { trim: false, ..Dialect::custom() };
    let all = [
        Dialect { separator: '§', ..exact.clone() },
        Dialect { quoting: Quoting::All, quote: Some('\''), comment: Some('#'), ..exact.clone() },
        Dialect { quoting: Quoting::NonNumeric, separator: ';', line_end: "\r".into(), ..exact },
        Dialect::rfc_4180(),
        Dialect::excel(),
        Dialect::tab_delimited(),
        Dialect::mysql(),
        Dialect::informix(),
    ];
    proptest::sample::select(all.map(|dialect| Dialect { strip_quotes: false, ..dialect }).to_vec())
}

/// Objects whose values of one name may be of any mix of kinds.
fn objects() -> impl Strategy<Value = serde_json::Value> {
    use serde_json::Value as Json;
    let members = |inner| proptest::collection::btree_map("[a-c]", inner, 0..4).prop_map(Json::from_iter);
    let leaf = prop_oneof![
        any::<bool>().prop_map(Json::from),
        any::<i64>().prop_map(Json::from),
        "[x\"\\\\/\n\u{1}é😀]{0,20}".prop_map(Json::from)
    ];
    let value = leaf.prop_recursive(3, 20, 4, move |inner| {
        prop_oneof![proptest::collection::vec(inner.clone(), 0..4).prop_map(Json::from), members(inner)]
    });
    members(value.boxed())
}

fn parsed(content: &Content) -> serde_json::Value {
    serde_json::from_slice(&content.bytes().unwrap()).unwrap()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn csv_round_trips(records in flat_records(), dialect in dialects()) {
        let content = write_all(CsvWriter::new(flat_schema(), dialect.clone(), true, Formats::default())?, &records)?;
        prop_assert_eq!(read_all(CsvReader::new(input(content), &dialect, Header::Names, flat_schema())?)?, records);
    }

    #[test]
    fn json_round_trips(records in flat_records(), (pretty, lines, scientific) in any::<(bool, bool, bool)>()) {
        let writing = Writing { pretty, lines: lines && !pretty, scientific, ..Writing::default() };
        let content = write_all(JsonWriter::new(flat_schema(), writing), &records)?;
        prop_assert_eq!(read_all(JsonReader::new(input(content), &Reading::default(), flat_schema())?)?, records);
    }

    #[test]
    fn an_inferred_schema_loses_nothing(objects in proptest::collection::vec(objects(), 1..4), verbatim: bool, lenient: bool) {
        let records = read_json(input(serde_json::to_string_pretty(&objects)?), &Reading { lenient, ..Reading::default() })?;
        let writing = Writing { verbatim, nulls: json::Nulls::None, ..Writing::default() };
        let content = write_all(JsonWriter::new(records[0].schema().clone(), writing), &records)?;
        prop_assert_eq!(parsed(&content), serde_json::Value::from(objects));
        Schema::from_avro(&records[0].schema().to_avro_text())?;
    }

    #[test]
    fn members_beyond_the_schema_are_cut_from_kept_text(mut object in objects(), name in "[a-c]") {
        let text = serde_json::to_string_pretty(&object)?;
        let inferred = json::infer(&input(text.clone()), &Reading::default())?;
        let schema = Schema::new(inferred.fields().iter().filter(|field| field.name == name).cloned())?;
        let records = read_all(JsonReader::new(input(text), &Reading::default(), schema)?)?;
        object.as_object_mut().unwrap().retain(|key, _| *key == name);
        prop_assert_eq!(serde_json::from_str::<serde_json::Value>(records[0].json().unwrap())?, object);
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn no_csv_panics(text in "[a1.,;§\"'\\\\#\n\r\t -]{0,30}", dialect in dialects()) {
        if let Ok(records) = read_csv(input(text.clone()), &dialect) {
            prop_assert!(records.len() <= text.len());
        }
    }

    #[test]
    fn json_is_accepted_only_if_it_is_json(text in r#"\{"a":([\[\]{}:, ]|"a"|"a":|"\\u00|é|1|-|\.5|e9|null|'|/\*|\*/){0,10}\}"#) {
        let is_json = serde_json::Deserializer::from_str(&text).into_iter::<serde::de::IgnoredAny>().all(|value| value.is_ok());
        prop_assert!(read_json(input(text.clone()), &Reading::default()).is_err() || is_json);
        drop(read_json(input(text), &Reading { lenient: true, start: Some("a".into()), ..Reading::default() }));
    }

    #[test]
    fn no_avro_schema_panics(kind in r#"([\[\]{},]|"(type|name|items|fields|symbols|default)":|"(r|int|null|record|array|enum|a\.)"|1){1,9}"#) {
        let text = format!(r#"{{"type": "record", "name": "r", "fields": [{{"name": "f", "type": {kind}}}]}}"#);
        if let Ok(schema) = Schema::from_avro(&text) {
            prop_assert_eq!(Schema::from_avro(&schema.to_avro_text())?, schema);
        }
    }
}

#[test]
fn a_record_may_be_cut_anywhere_by_the_window() {
    let row = "\"a\"\"\r\né\",x\\,😀,12.5\r\n";
    let object = r#"{"a":"\ud83d\ude00é","b":[-12.5e1,true,null]}, 17 ,"#;
    let whole_csv = read_csv(input(format!("a,b,c\n{row}{row}")), &Dialect::custom()).unwrap();
    let whole_json = read_json(input(format!("[{object}{{}}]")), &Reading::default()).unwrap();
    for cut in 0..object.len() {
        let padding = " ".repeat(text::WINDOW - cut - 6);
        assert_eq!(read_csv(input(format!("a,b,c{padding}\n{row}{row}")), &Dialect::custom()).unwrap(), whole_csv);
        assert_eq!(read_json(input(format!("[     {padding}{object}{{}}]")), &Reading::default()).unwrap(), whole_json);
    }
}

#[rstest::rstest]
#[case("{\"a\":", "}")]
#[case("[", "]")]
fn nesting_is_handled_up_to_its_limit_and_refused_beyond(#[case] open: &str, #[case] close: &str) {
    let nested = |depth: usize| format!("{{\"a\":{}1{}}}", open.repeat(depth - 1), close.repeat(depth - 1));
    let text = format!("[{},{{\"a\":true}}]", nested(json::MAX_DEPTH));
    let records = read_json(input(text.clone()), &Reading::default()).unwrap();
    let written = write_all(JsonWriter::new(records[0].schema().clone(), Writing::default()), &records).unwrap();
    assert_eq!(written.bytes().unwrap(), text);
    assert!(read_json(input(nested(100_000)), &Reading::default()).unwrap_err().to_string().contains("128 levels"));
}
