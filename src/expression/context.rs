//! What an expression can see while it is evaluated.

use std::cell::Cell;
use std::env;

use indexmap::IndexSet;

use super::Bindings;
use crate::flowfile::{Attributes, FlowFile, IntoText, Text};
use crate::java::text;

/// Looks a name up.
pub type Lookup<'a> = &'a dyn Fn(&str) -> Option<Text>;

/// The input of one evaluation. The default sees only the group's variables and the environment.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    /// Names that hide the attributes, such as `$1` in ReplaceText.
    pub variables: Option<&'a Attributes>,
    pub attributes: Option<&'a Attributes>,
    /// Whose `fileSize`, `entryDate` and `lineageStartDate` are meant.
    pub file: Option<&'a FlowFile>,
    /// What `getStateValue` reads.
    pub state: Option<Lookup<'a>>,
    /// Rewrites the result of each `${}`, but not the text around them.
    pub decorator: Option<&'a dyn Fn(Text) -> Text>,
}

impl<'a> From<&'a Attributes> for Context<'a> {
    fn from(attributes: &'a Attributes) -> Self {
        Self { attributes: Some(attributes), ..Self::default() }
    }
}

impl<'a> From<&'a FlowFile> for Context<'a> {
    fn from(file: &'a FlowFile) -> Self {
        Self { file: Some(file), ..file.attributes().into() }
    }
}

impl<'a> From<Option<&'a FlowFile>> for Context<'a> {
    fn from(file: Option<&'a FlowFile>) -> Self {
        file.map(Self::from).unwrap_or_default()
    }
}

const FILE_SIZE: &str = "fileSize";
const ENTRY_DATE: &str = "entryDate";
const LINEAGE_START_DATE: &str = "lineageStartDate";

/// What NiFi knows of a FlowFile, and Headrace does not.
pub(super) const UNTRACKED: [&str; 3] = ["lastQueueDate", "queueDateIndex", "flowFileId"];

/// One evaluation in progress.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub context: &'a Context<'a>,
    /// The group's variables, and no parameters.
    pub bindings: &'a Bindings,
    /// How many calls of `evaluateELString` are under way, and how many there have been.
    pub depth: usize,
    pub evaluations: &'a Cell<usize>,
    /// How often the selections around this part may evaluate it.
    pub repeats: usize,
}

impl Scope<'_> {
    pub fn look_up(&self, name: &str) -> Option<Text> {
        self.context.get(name).or_else(|| surroundings(name, self.bindings))
    }

    /// The names that a regular expression can select, in NiFi's order. The environment's are not among them.
    pub fn names(&self) -> Vec<&str> {
        let maps = [self.context.variables, self.context.attributes].into_iter().flatten();
        let names = maps.flat_map(Attributes::iter).map(|(name, _)| name.as_str());
        let properties =
            [FILE_SIZE, ENTRY_DATE, LINEAGE_START_DATE].into_iter().filter(|_| self.context.file.is_some());
        let names: IndexSet<&str> = names.chain(properties).collect();
        let mut names = Vec::from_iter(names);
        text::hash_order(&mut names, |name| name);
        names
    }
}

impl Context<'_> {
    #[inline]
    fn get(&self, name: &str) -> Option<Text> {
        match (self.variables.and_then(|variables| variables.text(name)), self.file) {
            (Some(value), _) => Some(value.clone()),
            (None, Some(file)) if name == FILE_SIZE => Some(file.size().into_text()),
            (None, Some(file)) if name == ENTRY_DATE => Some(file.dates().entered.into_text()),
            (None, Some(file)) if name == LINEAGE_START_DATE => Some(file.dates().began.into_text()),
            (None, _) => self.attributes?.text(name).cloned(),
        }
    }
}

/// A name that is known in advance, with the value that it has when no attribute hides it.
pub(super) struct Attribute {
    name: Text,
    fallback: Option<Text>,
}

impl Attribute {
    pub fn new(name: Text, bindings: &Bindings) -> Self {
        Self { fallback: surroundings(&name, bindings), name }
    }

    #[inline]
    pub fn read(&self, scope: &Scope) -> Option<Text> {
        scope.context.get(&self.name).or_else(|| self.fallback.clone())
    }
}

/// A group's variable, one of the Java system properties that make sense without Java, or an environment variable.
fn surroundings(name: &str, bindings: &Bindings) -> Option<Text> {
    if let Some(value) = bindings.variables.get(name) {
        return Some(value.into());
    }
    let value = match name {
        "line.separator" => if cfg!(windows) { "\r\n" } else { "\n" }.into(),
        "path.separator" => if cfg!(windows) { ";" } else { ":" }.into(),
        "file.separator" => std::path::MAIN_SEPARATOR_STR.into(),
        "java.io.tmpdir" => env::temp_dir().into_os_string(),
        "user.dir" => env::current_dir().ok()?.into_os_string(),
        "user.home" => env::home_dir()?.into_os_string(),
        "user.name" => env::var_os(if cfg!(windows) { "USERNAME" } else { "USER" })?,
        _ => env::var_os(name)?,
    };
    Some(value.to_string_lossy().into())
}
