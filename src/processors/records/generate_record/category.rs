//! The categories of made-up values, under NiFi's names for them.

use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;
use indexmap::IndexMap;

use super::typed::Generator;
use crate::component::{self, Cause, Choice};
use crate::record::{DataType, Value};

/// Each category of text with its template. See [`expand`].
static TEMPLATES: LazyLock<IndexMap<&str, &str>> =
    LazyLock::new(|| include_str!("templates.tsv").lines().filter_map(|line| line.split_once('\t')).collect());

const TYPED: [(&str, Category); 4] = [
    ("Number.Integer", Category::Integer),
    ("DateAndTime.pastDate", Category::Date(-365..0)),
    ("DateAndTime.futureDate", Category::Date(0..365)),
    ("DateAndTime.birthday", Category::Date(-65 * 365..-18 * 366)),
];

pub enum Category {
    Text(&'static str),
    Integer,
    /// Within so many days from now.
    Date(Range<i64>),
}

impl Category {
    pub fn data_type(&self) -> DataType {
        match self {
            Self::Text(_) => DataType::String,
            Self::Integer => DataType::Int,
            Self::Date(_) => DataType::Date,
        }
    }

    pub fn draw(&self, generator: &mut Generator) -> Value {
        match self {
            Self::Text(template) => expand(template, &mut generator.random).into(),
            Self::Integer => generator.random.i32(..).into(),
            Self::Date(days) => generator.moment(days.clone(), &DataType::Date),
        }
    }
}

impl component::Value for Category {
    fn parse(text: &str) -> Result<Self, Cause> {
        let typed = || TYPED.into_iter().find(|(name, _)| *name == text).map(|(_, category)| category);
        TEMPLATES.get(text).map(|template| Self::Text(template)).or_else(typed).ok_or_else(|| {
            match text.contains('.') {
                true => Cause::unsupported(
                    format!("Headrace has no category {text:.80?}"),
                    "pick one of those that `headrace components GenerateRecord` lists",
                ),
                false => Cause::malformed(text, "a category such as Name.firstName"),
            }
        })
    }

    fn choices() -> Vec<Choice> {
        let names = TEMPLATES.keys().copied().chain(TYPED.map(|(name, _)| name));
        names.map(|name| Choice { value: name.into(), shown: name.into(), description: String::new() }).collect()
    }
}

/// Picks one of a template's alternatives, which `|` separates, and fills it in: `#` is a digit, `%` one other than
/// 0, `?` a hexadecimal one, and `{Name}` a value of that category.
pub fn expand(template: &str, random: &mut Rng) -> String {
    let count = template.split('|').count();
    let mut letters = template.split('|').nth(random.usize(..count)).unwrap_or_default().chars();
    let mut text = String::new();
    while let Some(letter) = letters.next() {
        match letter {
            '#' => text.push(random.digit(10)),
            '%' => text.push(random.char('1'..='9')),
            '?' => text.push(random.digit(16)),
            '{' => {
                let name: String = letters.by_ref().take_while(|letter| *letter != '}').collect();
                text += &expand(TEMPLATES[name.as_str()], random);
            }
            other => text.push(other),
        }
    }
    text
}

#[cfg(test)]
#[test]
fn every_template_refers_only_to_categories_that_exist() {
    for template in TEMPLATES.values() {
        let mut references = template.split('{').skip(1).map(|rest| rest.split_once('}').unwrap().0);
        assert!(references.all(|name| TEMPLATES.contains_key(name)), "{template}");
    }
}
