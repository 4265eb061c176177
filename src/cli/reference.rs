//! The reference: every type's manual page, an index, and a list of the differences from NiFi.

use std::fmt::{self, Display, Formatter};
use std::path::Path;
use std::{fs, io};

use super::manual::{Page, one_line};
use crate::component::{Kind, Spec};

const DIFFERENCE: &str = "Unlike NiFi,";

pub fn write(specs: &[Spec], folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    fs::write(folder.join("README.md"), Index(specs).to_string())?;
    fs::write(folder.join("differences.md"), Differences(specs).to_string())?;
    specs.iter().try_for_each(|spec| fs::write(folder.join(format!("{}.md", spec.name)), Page(spec).to_string()))
}

struct Index<'a>(&'a [Spec]);

impl Display for Index<'_> {
    fn fmt(&self, page: &mut Formatter) -> fmt::Result {
        writeln!(page, "# Components\n")?;
        writeln!(page, "These pages are generated from the types' specs; `headrace components NAME` prints one.")?;
        writeln!(page, "[Differences from NiFi](differences.md) lists where a type departs from NiFi's.")?;
        for (kind, title) in [(Kind::Processor, "Processors"), (Kind::Service, "Controller services")] {
            writeln!(page, "\n## {title}\n\n| Type | What it does |\n|---|---|")?;
            for spec in self.0.iter().filter(|spec| spec.kind == kind) {
                writeln!(page, "| [{0}]({0}.md) | {1} |", spec.name, spec.summary().replace('|', "\\|"))?;
            }
        }
        Ok(())
    }
}

struct Differences<'a>(&'a [Spec]);

impl Display for Differences<'_> {
    fn fmt(&self, page: &mut Formatter) -> fmt::Result {
        writeln!(page, "# Components that differ from NiFi\n\nThis list is generated from the types' specs.")?;
        for spec in self.0 {
            let mut found: Vec<_> = differences(&spec.description).collect();
            for property in &spec.properties {
                let choices = property.choices.iter().map(|choice| &choice.description);
                let texts = [&property.description].into_iter().chain(choices).flat_map(|text| differences(text));
                found.extend(texts.map(|text| format!("**{}**: {}", property.name, one_line(&text))));
            }
            if !found.is_empty() {
                writeln!(page, "\n## [{0}]({0}.md)\n\n{1}", spec.name, found.join("\n\n"))?;
            }
        }
        Ok(())
    }
}

/// Each statement of a difference to the end of its paragraph, with the list that may follow it.
fn differences(description: &str) -> impl Iterator<Item = String> {
    let mut paragraphs = description.split("\n\n").peekable();
    std::iter::from_fn(move || {
        let statement = paragraphs.find_map(|paragraph| paragraph.find(DIFFERENCE).map(|start| &paragraph[start..]))?;
        Some(match paragraphs.next_if(|next| statement.ends_with(':') && next.starts_with("- ")) {
            Some(list) => format!("{statement}\n\n{list}"),
            None => statement.to_owned(),
        })
    })
}
