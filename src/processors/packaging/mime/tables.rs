//! Reads the built-in tables. Each says at its top how it is laid out.

use std::iter::Peekable;

use super::magic::{Magic, Rule, Test};
use super::{Root, Types};
use crate::prelude::*;

pub fn add_to(types: &mut Types) -> Option<()> {
    for row in rows(include_str!("names.tsv")) {
        let [mime_type, ending, parent, names, roots] = cells(row);
        if !ending.is_empty() {
            types.endings.entry(mime_type.into()).or_insert(ending.into());
        }
        if !parent.is_empty() {
            types.parents.insert(mime_type.into(), parent.into());
        }
        for name in names.split_whitespace() {
            types.add_glob(name, mime_type.into()).ok()?;
        }
        for root in roots.split_whitespace() {
            let (namespace, name) = root.trim_start_matches('{').split_once('}').unwrap_or(("", root));
            types.by_root.push(Root { namespace: namespace.into(), name: name.into(), mime_type: mime_type.into() });
        }
    }

    let mut signatures = rows(include_str!("signatures.tsv")).peekable();
    while let Some(row) = signatures.next() {
        let [mime_type, priority] = cells(row);
        let priority = priority.parse().ok()?;
        let magic = |rule| Magic { mime_type: Text::new_static(mime_type), priority, rule };
        types.magics.extend(rules(&mut signatures, 1)?.into_iter().map(magic));
    }
    Some(())
}

/// The rules that come next and are indented this deep.
fn rules<'a>(rows: &mut Peekable<impl Iterator<Item = &'a str>>, depth: usize) -> Option<Vec<Rule>> {
    let mut found = Vec::new();
    while let Some(row) = rows.next_if(|row| row.bytes().take_while(|&byte| byte == b'\t').count() == depth) {
        let (test, needed) = match cells(&row[depth..]) {
            ["any", count, _, _] => (None, count.parse().ok()?),
            [offset, "regex", pattern, _] => {
                (Some(Test::new("regex", offset, &pattern.replace('\\', r"\\"), None)?), 0)
            }
            [offset, kind, value, mask] => {
                let kind = if kind == "nocase" { "stringignorecase" } else { "string" };
                (Some(Test::new(kind, offset, value, Some(mask).filter(|mask| !mask.is_empty()))?), 0)
            }
        };
        found.push(Rule { test, further: rules(rows, depth + 1)?, needed });
    }
    Some(found)
}

fn rows(table: &str) -> impl Iterator<Item = &str> {
    table.lines().filter(|line| !line.starts_with('#'))
}

fn cells<const N: usize>(row: &str) -> [&str; N] {
    let mut cells = row.split('\t');
    std::array::from_fn(|_| cells.next().unwrap_or_default())
}
