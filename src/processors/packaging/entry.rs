//! A file inside a package.

use std::path::Path;

use crate::java::regex::Regex;
use crate::prelude::*;

const MOST_ENTRIES: usize = 1_000_000;

pub struct Entry {
    pub attributes: Attributes,
    pub content: Content,
}

/// Refuses a package that has too many entries to take one more.
pub fn check_count(count: usize) -> Result<()> {
    if count < MOST_ENTRIES { Ok(()) } else { Err(Error::Data(format!("it has more than {MOST_ENTRIES} entries"))) }
}

/// An entry's name, divided. The folder is relative, even if the name is not.
pub struct Name {
    pub folder: Option<String>,
    pub file: String,
}

impl Name {
    /// The name, if the filter finds something in it.
    pub fn select(name: &str, filter: &Regex) -> Result<Option<Self>> {
        if !filter.is_found_in(name)? {
            return Ok(None);
        }
        check_enclosed(name)?;
        let mut steps: Vec<_> = name.split('/').filter(|step| !step.is_empty()).collect();
        let file = steps.pop().unwrap_or_default().to_owned();
        let folder = Some(steps.join("/")).filter(|folder| !folder.is_empty());
        Ok(Some(Self { folder, file }))
    }
}

/// The name under which a FlowFile goes into an archive.
pub fn name_of(file: &FlowFile, keep_path: bool) -> Result<String> {
    let folder = Path::new(file.get(PATH).filter(|_| keep_path).unwrap_or_default());
    let steps = folder.strip_prefix(".").unwrap_or(folder).iter().filter(|step| *step != "/");
    let mut name: String = steps.map(|step| format!("{}/", step.display())).collect();
    name.push_str(file.get(FILENAME).unwrap_or_default().trim_start_matches('/'));
    check_enclosed(&name)?;
    Ok(name)
}

fn check_enclosed(name: &str) -> Result<()> {
    if name.split(['/', '\\']).any(|step| step == "..") {
        return Err(Error::Data(format!("the entry {name:?} leads out of the archive's folder")));
    }
    Ok(())
}
