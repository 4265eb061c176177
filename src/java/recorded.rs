//! Compares regular expressions, dates and character sets with answers that were recorded from Java 25.
//!
//! Each line of `tests/jdk/answers.jsonl` is an operation, its arguments and the answer, which is `error` if Java threw.

use std::error::Error;

use jiff::civil::{Date, Time};

use super::charset::Charset;
use super::datetime::{DatePattern, Moment, Zone};
use super::regex::Regex;

type Answer = Result<String, Box<dyn Error>>;

fn answer(question: &[&str]) -> Answer {
    Ok(match *question {
        ["find", pattern, text] => find(&Regex::new(pattern)?, text)?,
        ["split", pattern, text, limit] => Regex::new(pattern)?.split(text, limit.parse()?)?.join("|"),
        ["replace", pattern, text, replacement] => Regex::new(pattern)?.replace_all(text, replacement)?.into(),
        ["format", pattern, millis, zone] => {
            DatePattern::new(pattern)?.format(&Moment::from_millis(millis.parse()?, &Zone::of(zone)?))?
        }
        ["parse", pattern, text] => parse(pattern, text)?,
        ["toDate", pattern, text, zone] => {
            DatePattern::lenient(pattern)?.parse(text)?.millis_with_defaults(&Zone::of(zone)?)?.to_string()
        }
        ["encode", charset, text] => hex::encode(Charset::for_name(charset)?.encode(text)),
        ["decode", charset, bytes] => Charset::for_name(charset)?.decode(&hex::decode(bytes)?).into(),
        _ => panic!("{question:?} is no operation"),
    })
}

/// Whether all of the text matches, then the text with the groups of each match in angle brackets.
fn find(regex: &Regex, text: &str) -> Answer {
    let marked = regex.replace_all_with(text, |captures, output| {
        let groups: Vec<_> = (0..=regex.group_count()).map(|group| captures.get(group).unwrap_or("~")).collect();
        output.extend(["<", &groups.join("|"), ">"]);
        Ok::<_, Box<dyn Error>>(())
    })?;
    Ok(format!("{} {marked}", regex.matches(text)?))
}

/// The day since 1970, the nanosecond of the day and the second since 1970, as far as the text gives them.
fn parse(pattern: &str, text: &str) -> Answer {
    let parsed = DatePattern::new(pattern)?.parse(text)?;
    let parts = [
        parsed.date().ok().map(|date| date.duration_since(Date::constant(1970, 1, 1)).as_secs() / 86_400),
        parsed.time().ok().map(|time| time.duration_since(Time::midnight()).as_nanos() as i64),
        parsed
            .instant(&Zone::UTC)
            .ok()
            .filter(|_| parsed.has_zone())
            .map(|at| at.as_nanosecond().div_euclid(1_000_000_000) as i64),
    ];
    Ok(parts.map(|part| part.map_or("-".into(), |part| part.to_string())).join(" "))
}

#[test]
fn agrees_with_java() {
    let recorded = std::fs::read_to_string("tests/jdk/answers.jsonl").unwrap();
    let differences: Vec<_> = recorded
        .lines()
        .filter_map(|line| {
            let row: Vec<String> = serde_json::from_str(line).unwrap();
            let (expected, question) = row.split_last().unwrap();
            let ours = answer(&question.iter().map(String::as_str).collect::<Vec<_>>());
            (ours.as_deref().unwrap_or("error") != expected).then(|| format!("{line} => {ours:?}"))
        })
        .collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
