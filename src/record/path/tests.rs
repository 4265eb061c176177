use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rstest::rstest;
use serde_json::{Value as Json, json};

use super::*;
use crate::record::{DataType, Value};

fn order() -> Record {
    let order = json!({
        "id": 7, "price": 9.5, "code": "12", "note": null, "tags": ["a", "b", "c"], "raw": "{\"a\":[1]}",
        "lines": [{"sku": "A", "n": 1}, {"sku": "B", "n": 4}], "who": {"name": "Ana", "at": {"zip": 8000}},
    });
    Value::from_json(&order).as_record().unwrap().clone()
}

fn select(path: &str) -> Option<Json> {
    let (path, record) = (RecordPath::parse(path).unwrap(), order());
    Some(path.select(&record).ok()?.iter().map(|found| found.value().to_json()).collect())
}

/// The oracle's NiFi has no arithmetic, so these follow the source of 2.11.
#[rstest]
#[case("add(/id, /code)", Some(json!([19])))]
#[case("subtract(/price, 1)", Some(json!([8.5])))]
#[case("multiply(/id, '1.5')", Some(json!([10.5])))]
#[case("divide(/id, 2)", Some(json!([3])))]
#[case("divide(/price, 0)", None)]
#[case("add(/note, 1)", Some(json!([])))]
#[case("add(/tags[9], 1)", None)]
#[case("toNumber(/code)", Some(json!([12])))]
#[case("toNumber(/note)", Some(json!([null])))]
#[case("toNumber(/who/name)", None)]
fn calculates(#[case] path: &str, #[case] expected: Option<Json>) {
    assert_eq!(select(path), expected);
}

#[rstest]
#[case("/price[. > 9]", json!([9.5]))]
#[case("/lines[*]/sku[../n > 1]", json!(["B"]))]
#[case("/tags[-4]", json!([]))]
fn corrects_faults_of_nifi(#[case] path: &str, #[case] expected: Json) {
    assert_eq!(select(path), Some(expected));
}

#[test]
fn refuses_what_is_past_a_limit() {
    let nested = |depth| RecordPath::parse(&format!("{}/id{}", "trim(".repeat(depth), ")".repeat(depth)));
    assert_eq!(nested(MAX_NESTING).unwrap().select(&order()).unwrap().remove(0).into_value(), "7".into());
    assert!(matches!(nested(MAX_NESTING + 1), Err(SyntaxError::TooLarge)));
    assert!(matches!(RecordPath::parse(&"/a".repeat(MAX_STEPS + 1)), Err(SyntaxError::TooLarge)));
    assert_eq!(select("padLeft(/id, 2000000000)"), None);
    assert_eq!(select(&format!("unescapeJson('{}{}')", "[".repeat(200), "]".repeat(200))), None);
}

fn paths() -> impl Strategy<Value = String> {
    let steps = [
        "/id",
        "/tags",
        "/lines",
        "/who",
        "/at",
        "/sku",
        "/raw",
        "/none",
        "/*",
        "//*",
        "//n",
        "/..",
        "/.",
        "[*]",
        "[0]",
        "[-1]",
        "[1..-1,0]",
        "['k']",
        "[. > 1]",
        "[not(isEmpty(./sku))]",
    ];
    let path = prop::collection::vec(prop::sample::select(steps.to_vec()), 1..5).prop_map(|steps| steps.concat());
    let literals =
        prop::sample::select(vec!["''", "'é😀'", "'UTF-16'", "'yyyy'", "'true'", "'$1'", "-2", "3", ".", "/"]);
    let leaf = prop_oneof![3 => path, 1 => literals.prop_map(String::from)];
    leaf.prop_recursive(3, 12, 3, |inner| {
        let names = prop::sample::select(RecordPath::function_names().collect::<Vec<_>>());
        (names, prop::collection::vec(inner, 1..4))
            .prop_map(|(name, arguments)| format!("{name}({})", arguments.join(",")))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_path_panics(text in prop_oneof![paths(), r#"[/.\[\]()'"\\*,=<!a1é -]{0,12}"#]) {
        let (Ok(path), mut record) = (RecordPath::parse(&text), order()) else { return Ok(()) };
        let places: Vec<_> = path.select(&record).unwrap_or_default().iter().map(Selected::place).collect();
        for place in places {
            let _ = place.rename(&mut record, "new", path.reach());
            let _ = place.set(&mut record, "x".into(), &DataType::String);
        }
        let _ = path.remove(&mut record);
        let _ = path.remove(&mut order());
        prop_assert_eq!(record.values().len(), record.schema().fields().len());
    }
}
