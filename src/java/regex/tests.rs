use proptest::prelude::*;
use rstest::rstest;

use super::*;

#[rstest]
#[case(r"\X")]
#[case(r"\N{DIGIT ONE}")]
#[case(r"\p{InTibetan}")]
#[case(&"(".repeat(100_000))]
#[case(&"[".repeat(100_000))]
#[case("((a{1000}){1000}){1000}")]
fn refuses_what_it_cannot_run(#[case] pattern: &str) {
    assert!(Regex::new(pattern).unwrap_err().is_unsupported());
}

#[test]
fn gives_up_on_runaway_backtracking() {
    let regex = Regex::new(r"(a|aa|b?)+\1(?=c)").unwrap();
    assert_eq!(regex.is_found_in(&"a".repeat(200)), Err(Error::Backtracking));
}

#[rstest]
#[case(r"^(a|aa)+$", "!")]
#[case(r"^(a|aa)+$", "!\r\n")]
#[case(r"^(a|aa)+$", "!\n!\n")]
#[case(r"^(a|aa)+$", "!\r\n!\r\n")]
#[case(r"(?m)\b(a|aa)+\b$", "!\n!\n")]
fn common_anchors_need_no_backtracking(#[case] pattern: &str, #[case] end: &str) {
    let (regex, text) = (Regex::new(pattern).unwrap(), "a".repeat(200) + end);
    assert_eq!((regex.is_found_in(&text), regex.matches(&text)), (Ok(false), Ok(false)));
}

#[rstest]
fn takes_all_of_a_large_text(#[values(r"(?s)^(.*)$", r"(?s)(^.*$)", r"(?s)(.*$)")] pattern: &str) {
    let text = "some words\n".repeat(110_000);
    assert_eq!(Regex::new(pattern).unwrap().find(&text), Ok(Some(0..text.len())));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_pattern_panics(pattern in r"[()\[\]{}\\?*+|^$&<>=!:#, 12abkpuxQEé-]{0,12}", text in "[ab1é\n]{0,6}") {
        if let Ok(regex) = Regex::new(&pattern) {
            let _ = (regex.replace_all(&text, "$0"), regex.split(&text, 0));
        }
    }

    #[test]
    fn a_quoted_text_matches_itself(text in r"[\\EQ$.a1é ]{0,8}") {
        let regex = Regex::new(&format!(r"(?x)\A{}\z", quote(&text))).unwrap();
        prop_assert_eq!(regex.replace_first(&text, &quote_replacement(&text)).unwrap(), text.as_str());
        prop_assert!(regex.matches(&text).unwrap());
    }
}
