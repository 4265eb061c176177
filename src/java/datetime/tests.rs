use proptest::prelude::*;
use rstest::rstest;

use super::*;

#[rstest]
#[case("2023-07-01 12:00 BST", "2023-07-01T11:00:00Z")]
#[case("2023-07-01 12:00 IST", "2023-07-01T06:30:00Z")]
fn reads_the_names_that_java_mistakes_for_abidjan(#[case] text: &str, #[case] instant: &str) {
    let parsed = DatePattern::new("yyyy-MM-dd HH:mm z").unwrap().parse(text).unwrap();
    assert_eq!(parsed.instant(&Zone::UTC).unwrap().to_string(), instant);
}

#[test]
fn a_local_date_skips_an_optional_time_and_refuses_a_required_one() {
    let date = Moment::from(jiff::civil::date(2024, 2, 29));
    assert_eq!(DatePattern::new("d MMM[ HH:mm]").unwrap().format(&date).unwrap(), "29 Feb");
    assert_eq!(DatePattern::new("d MMM HH:mm").unwrap().format(&date), Err(Error::Lacks("time of day")));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn nothing_panics(pattern in r"[yYuMdDgeEwWFaBhHmsSnANzXOp'\[\] é]{0,6}", text in "[-+0-9 :éZ]{0,20}", millis: i64) {
        for pattern in [DatePattern::new(&pattern), DatePattern::lenient(&pattern)].into_iter().flatten() {
            let formatted = pattern.format(&Moment::from_millis(millis, &Zone::UTC)).unwrap_or_default();
            for text in [&text, &formatted] {
                let _ = pattern.parse(text).and_then(|parsed| parsed.millis_with_defaults(&Zone::UTC));
            }
        }
    }
}
