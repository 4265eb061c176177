//! Limits and properties. What NiFi answers is in the recorded cases.

use std::borrow::Cow;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use rstest::rstest;

use super::flatten::{Arrays, Flattener};
use super::jolt::{Mode, Operation, Transform};
use super::*;

fn nested(levels: usize) -> String {
    format!("{}1{}", r#"{"a":"#.repeat(levels), "}".repeat(levels))
}

fn flattener(arrays: Arrays) -> Flattener {
    Flattener { arrays, separator: '.', ignore_reserved: false, pretty: true }
}

#[rstest]
#[case("{\n  \"é\": 01\n}", "a malformed number at line 2, column 8")]
#[case("[1,]", "expected a value at line 1, column 4")]
#[case("{'a':1}", "expected a name in double quotes at line 1, column 2")]
#[case("[\"a", "the text ends too soon at line 1, column 4")]
fn an_error_says_what_and_where(#[case] text: &str, #[case] expected: &str) {
    assert_eq!(parse(text).unwrap_err().to_string(), format!("not valid JSON: {expected}"));
}

#[test]
fn the_deepest_document_works_everywhere_and_a_deeper_one_is_refused() {
    let deepest = || parse(&nested(MAX_DEPTH)).unwrap();
    assert_eq!(deepest().to_string(), nested(MAX_DEPTH));
    assert_eq!(JsonPath::compile("$..[?(@.a == 1)].a").unwrap().read(&deepest()).unwrap().to_string(), "[1]");
    assert_eq!(Transform::new(Operation::Sort, "").unwrap().apply(deepest()).unwrap(), deepest());
    let flat = parse(&flattener(Arrays::Kept).flatten(deepest()).unwrap()).unwrap();
    assert_eq!(parse(&flattener(Arrays::Kept).unflatten(flat).unwrap()).unwrap(), deepest());

    for (open, close, times) in [("[", "]", MAX_DEPTH), (r#"{"a":["#, "]}", MAX_DEPTH / 2)] {
        let (text, compact) =
            (open.repeat(times) + &close.repeat(times), Flattener { pretty: false, ..flattener(Arrays::Kept) });
        assert_eq!(compact.flatten(parse(&text).unwrap()).unwrap(), text);
        assert_eq!(compact.unflatten(parse(&text).unwrap()).unwrap(), text);
    }

    let plain = PathSet::new([JsonPath::compile("$.b").unwrap()]);
    assert!(plain.read(&nested(MAX_DEPTH), Syntax::STRICT).is_ok());
    assert!(plain.read(&nested(MAX_DEPTH + 1), Syntax::STRICT).is_err());
    assert!(parse(&"[".repeat(1_000_000)).unwrap_err().to_string().contains("levels of nesting"));
    assert!(Transform::new(Operation::Shift, r#"{"@": "x.y"}"#).unwrap().apply(deepest()).is_err());
}

#[rstest]
#[case("$", ".a")]
#[case("$[?(", "(")]
#[case("$[?(", "!")]
#[case("$[?(@ in ", "[")]
#[case("$", "[?(@")]
fn an_endless_path_is_refused(#[case] start: &str, #[case] repeated: &str) {
    assert!(JsonPath::compile(&format!("{start}{}", repeated.repeat(100_000))).is_err());
}

#[test]
fn an_index_from_the_data_cannot_fill_the_memory() {
    let shift = Transform::new(Operation::Shift, r#"{"a": "[@(1,id)]"}"#).unwrap();
    assert!(shift.apply(parse(r#"{"a": 1, "id": 2000000000}"#).unwrap()).is_err());
    assert!(flattener(Arrays::Bracketed).unflatten(parse(r#"{"a[2000000000]": 1}"#).unwrap()).is_err());
}

/// Jayway gets each of these wrong, or fails on it.
#[rstest]
#[case("$.low.max()", "-1.0")]
#[case("$.one.last()", "7")]
#[case("$..*.id", "[1,2]")]
fn paths_that_jayway_mishandles_mean_what_they_say(#[case] path: &str, #[case] expected: &str) {
    let document = parse(r#"{"low": [-3, -1], "one": [7], "rows": [{"id": 1}, {"id": 2}]}"#).unwrap();
    assert_eq!(JsonPath::compile(path).unwrap().read(&document).unwrap().to_string(), expected);
}

fn values() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::Bool),
        prop_oneof![0..3i64, any::<i64>()].prop_map(Value::Int),
        (-1e6..1e6f64).prop_map(Value::Double),
        prop_oneof!["[ab]", "(?s).{0,12}"].prop_map(Value::from),
    ];
    scalar.prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::Array),
            prop::collection::vec((select(&["a", "b", "é", "a-b", "0"][..]), inner), 0..4)
                .prop_map(|members| Value::Object(members.into_iter().map(|(key, it)| (key.into(), it)).collect())),
        ]
    })
}

/// Texts strung together from the words of a language, which get further into a parser than random characters do.
fn soup(words: &'static str, most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(select(words.split('·').collect::<Vec<_>>()), 0..most).prop_map(|words| words.concat())
}

const JSON_WORDS: &str = r#"{·}·[·]·,·:·"a":·"b":·{"a":·"·\·\u·D83D·00e9·é·1·0·-·.·e·true·null· ·/*·*/·//"#;
const PATH_WORDS: &str = r#".a·.b·..·.·*·[*]·[0]·[-1]·[1:]·[-9:9]·[0,1]·['a','b']·[?(@.a·[?(·)]·)·(·[·]·@·$·'·"·\·é· ·==· in ·<·=~·/·1·!·&&·,·{·:·.length()·.sum(·.index(·.keys()"#;
const JOLT_WORDS: &str = r"a·b·é·*·*·&·&1·&(1,1)·$·#·@·@(1,a)·@0·(·)·[·]·[]·[0]·[#2]·[&1]·.·\·|·,·'·?·~·^·1·=sort·=size·=split(·=join(·=leftPad(·=divideAndRound(·=substring(";

fn specs() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![4 => soup(JOLT_WORDS, 5).prop_map(Value::from), 1 => select(&["", "ONE", "MANY"][..]).prop_map(Value::from)];
    let object = |inner| {
        prop::collection::vec((soup(JOLT_WORDS, 3), inner), 1..3).prop_map(|members: Vec<(String, Value)>| {
            Value::Object(members.into_iter().map(|(key, it)| (key.into(), it)).collect())
        })
    };
    object(leaf.prop_recursive(2, 4, 2, object).boxed())
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn what_is_printed_reads_back(value in values(), pretty: bool) {
        for escapes in [Escapes::Nothing, Escapes::Surrogates, Escapes::NonAscii, Escapes::NonAsciiAndSlash] {
            prop_assert_eq!(parse(&Style { pretty, escapes }.print(&value)), Ok(value.clone()));
        }
    }

    #[test]
    fn the_reader_accepts_whatever_serde_json_accepts(text in soup(JSON_WORDS, 10)) {
        let _ = jolt::SYNTAX.parse(&text);
        prop_assert!(parse(&text).is_ok() || serde_json::from_str::<serde_json::Value>(&text).is_err());
    }

    #[test]
    fn one_pass_agrees_with_the_tree(
        text in prop_oneof![soup(JSON_WORDS, 12), values().prop_map(|value| value.to_string().replace('é', "a"))],
        paths in prop::collection::vec(soup(".a·.b·[0]·[1]", 4), 1..5),
    ) {
        let paths: Vec<_> = paths.iter().map(|path| JsonPath::compile(&format!("${path}")).unwrap()).collect();
        let by_tree = parse(&text).map(|tree| paths.iter().map(|path| path.read(&tree).map(Cow::into_owned)).collect());
        prop_assert_eq!(PathSet::new(paths).read(&text, Syntax::STRICT).map(|(answers, _)| answers), by_tree);
    }

    #[test]
    fn no_path_panics_and_an_indefinite_one_yields_an_array(path in soup(PATH_WORDS, 7), document in values()) {
        if let Ok(path) = JsonPath::compile(&format!("${path}")) {
            prop_assert!(path.is_definite() || path.read(&document).ok().is_none_or(|found| found.as_array().is_some()));
            let _ = path.delete(&mut document.clone());
            let _ = path.set(&mut document.clone(), &Value::Null);
            let _ = path.add(&mut document.clone(), &Value::Null);
            let _ = path.put(&mut document.clone(), "k", &Value::Null);
        }
    }

    #[test]
    fn no_jolt_specification_panics_and_every_result_is_json(spec in specs(), document in values()) {
        use Operation::{Cardinality, Default, Modify, Remove, Shift};
        for operation in [Shift, Default, Remove, Cardinality, Modify(Mode::Overwrite), Modify(Mode::Define)] {
            if let Ok(Ok(result)) = Transform::new(operation, &spec.to_string()).map(|it| it.apply(document.clone())) {
                prop_assert!(parse(&result.to_string()).is_ok());
            }
        }
    }

    #[test]
    fn what_is_flattened_unflattens(document in values()) {
        for arrays in [Arrays::Bracketed, Arrays::Kept, Arrays::KeptIfScalar] {
            let flat = parse(&flattener(arrays).flatten(document.clone()).unwrap()).unwrap();
            prop_assert_eq!(parse(&flattener(arrays).unflatten(flat).unwrap()), Ok(document.clone()));
        }
    }
}
