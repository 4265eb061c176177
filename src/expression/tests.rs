use std::fs;
use std::path::Path;

use rstest::rstest;
use serde_json::Value as Json;

use super::*;
use crate::flowfile::{Attributes, FlowFile};

fn evaluate(text: &str, attributes: &Attributes, bindings: &Bindings) -> Result<Text, String> {
    let expression = Expression::parse(text, bindings).map_err(|error| error.to_string())?;
    expression.evaluate(attributes).map_err(|error| error.to_string())
}

fn plain(text: &str) -> Result<Text, String> {
    let attributes = [("a", "x"), ("list", ",a,,b,a,"), ("again", "${again:evaluateELString()}")];
    evaluate(text, &attributes.into_iter().collect(), &Bindings::default())
}

fn recorded(name: &str) -> Vec<Json> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(name);
    fs::read_to_string(path).unwrap().lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

/// The oracle's NiFi is older than these functions. The values follow from the rules in the source of NiFi 2.11.
#[rstest]
#[case("${list:unique(',')}", ",a,b")]
#[case("${list:compactDelimitedList(',')}", "a,b,a")]
#[case("${list:trimDelimitedList(',')}", "a,,b,a")]
#[case("${literal('2024-01-31T00:00:00.5Z'):plusInstantDuration('1 month')}", "2024-02-29T00:00:00.500Z")]
#[case("${literal(0):minusInstantDuration('1 NANOSECOND')}", "1969-12-31T23:59:59.999999999Z")]
#[case("${literal(1711800000000):plusDuration('1 day', 'Europe/Paris'):format('dd HH', 'UTC')}", "31 11")]
#[case("${literal(1711800000000):plusDuration('24 hours', 'Europe/Paris'):format('dd HH', 'UTC')}", "31 12")]
#[case("${literal(1711800000000):minusDuration('2 weeks', 'UTC'):format('dd HH', 'UTC')}", "16 12")]
#[case("${literal('2023-02-29'):isValidDate('yyyy-MM-dd')}", "false")]
#[case("${literal(' 02-29 '):isValidDate('MM-dd')}", "true")]
#[case("${literal('2024-03-31 02:30'):isValidDate('yyyy-MM-dd HH:mm', 'Europe/Paris')}", "false")]
#[case("${literal('2024-03-31 02:30'):isValidDate('yyyy-MM-dd HH:mm')}", "true")]
#[case("${literal('Tue, 3 Jun 2008 11:05:30 GMT'):isValidInstant()}", "true")]
#[case("${literal('1700000000000'):isValidInstant()}", "false")]
fn has_the_newest_functions(#[case] text: &str, #[case] expected: &str) {
    assert_eq!(plain(text).as_deref(), Ok(expected));
}

#[rstest]
#[case("${'a'}${'a'}", "xx")]
#[case("before ##{name}", "before #{name}")]
#[case(r"${a:append('\d\\')}", r"x\d\")]
#[case("${allAttributes(${literal('a')}):join('')}", "x")]
fn does_what_was_meant_where_nifi_has_a_fault(#[case] text: &str, #[case] expected: &str) {
    assert_eq!(plain(text).as_deref(), Ok(expected));
}

#[rstest]
#[case("${filename:endswith('.csv')}", "unknown function \"endswith\" at column 12", "did you mean \"endsWith\"?")]
#[case(
    "é ${count}",
    "\"count\" at column 5 cannot stand bare as an attribute's name",
    "put it in quotes, as in ${'count'}"
)]
#[case("${a:substring()}", "substring at column 5 takes 1 to 2 arguments, not 0", "give it 1 to 2 arguments")]
#[case("${a:now()}", "now at column 5 takes no subject", "start an expression with it: ${now(...)}")]
#[case("#{nope}", "there is no parameter \"nope\"", "give \"nope\" a value")]
fn explains_what_is_wrong(#[case] text: &str, #[case] message: &str, #[case] remedy: &str) {
    let error = Expression::parse(text, &Bindings::default()).unwrap_err();
    assert_eq!((error.to_string().as_str(), error.remedy().as_str()), (message, remedy));
}

#[rstest]
#[case("${a:append(${a:length():divide(0)})}", "divide at column 25: division by zero")]
#[case("${a:repeat(2000000000)}", "larger than 256 MiB")]
#[case("${a:padLeft(2000000000)}", "larger than 256 MiB")]
#[case("${again:evaluateELString()}", "nested more than 10 deep")]
#[case::nested(&("${".repeat(100_000) + &"}".repeat(100_000)), "nested more than 100 deep")]
fn refuses_what_passes_a_limit(#[case] text: &str, #[case] message: &str) {
    assert!(plain(text).unwrap_err().contains(message), "{:?}", plain(text));
}

#[test]
fn takes_deep_nesting_and_any_length_of_chain() {
    let nested = "${a:replaceAll('x', ".repeat(MAX_NESTING) + "'y'" + &")}".repeat(MAX_NESTING);
    assert_eq!(plain(&nested).as_deref(), Ok("y"));
    assert_eq!(plain(&format!("${{a{}}}", ":trim()".repeat(20_000))).as_deref(), Ok("x"));
}

#[rstest]
#[case("#{secret}", "${hunter2:}")]
#[case("#{secret}", "${literal('hunter2'):fromRadix(2)}")]
#[case("${#{secret}:replaceNull('x'):fromRadix(2)}", "hunter2")]
fn never_shows_a_sensitive_value(#[case] text: &str, #[case] secret: &str) {
    let parameters = [("secret".to_owned(), Parameter { value: Some(secret.to_owned()), sensitive: true })].into();
    let bindings = Bindings { parameters, ..Bindings::default() };
    let error = evaluate(text, &Attributes::default(), &bindings).unwrap_err();
    assert!(!format!("{error} {bindings:?} {:?}", Expression::parse(text, &bindings)).contains("hunter2"));
}

#[test]
fn looks_names_up_from_the_nearest_scope_outwards() {
    let variables = ["a", "b", "c", "HOME"].map(|name| (name.to_owned(), "group".to_owned())).into();
    let text = "${a} ${b} ${${literal('c')}} ${HOME} ${PATH:notNull()} ${fileSize} ${getStateValue('n')}";
    let expression = Expression::parse(text, &Bindings { variables, ..Bindings::default() }).unwrap();
    let (file, extra) =
        (FlowFile::new("abc").with("a", "file").with("b", "file"), [("a", "extra")].into_iter().collect());
    let context = Context {
        variables: Some(&extra),
        state: Some(&|key| Some(key.into())),
        decorator: Some(&|text| format!("<{text}>").into()),
        ..(&file).into()
    };
    assert_eq!(expression.evaluate(context).unwrap(), "<extra> <file> <group> <group> <true> <3> <n>");
}

#[test]
fn no_mutation_of_a_real_expression_panics() {
    let cases = recorded("el.jsonl");
    let texts: Vec<Vec<char>> =
        cases.iter().map(|case| case["expression"].as_str().unwrap().chars().collect()).collect();
    let signs: Vec<char> = "${}#():,'\"\\ \n.-e0é😀".chars().collect();
    let mut random = fastrand::Rng::with_seed(3);
    let mut accepted = 0;
    for _ in 0..10_000 {
        let mut text = texts[random.usize(..texts.len())].clone();
        for _ in 0..random.usize(1..4) {
            let (at, other) = (random.usize(..=text.len()), &texts[random.usize(..texts.len())]);
            match random.u8(..3) {
                0 => text.insert(at, signs[random.usize(..signs.len())]),
                1 => drop(text.drain(at..text.len().min(at + random.usize(..4)))),
                _ => drop(text.splice(at.., other[random.usize(..=other.len())..].iter().copied())),
            }
        }
        accepted += usize::from(plain(&String::from_iter(text)).is_ok());
    }
    assert!((1000..9000).contains(&accepted), "{accepted} mutations were accepted");
}
