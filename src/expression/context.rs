//! What an expression can see while it is evaluated.

use crate::flowfile::{Attributes, FlowFile};

/// Looks a name up.
pub type Lookup<'a> = &'a dyn Fn(&str) -> Option<crate::flowfile::Text>;

/// The input of one evaluation. The default sees only the group's variables and the environment.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    /// Names that hide the attributes, such as `$1` in ReplaceText.
    pub variables: Option<&'a Attributes>,
    pub attributes: Option<&'a Attributes>,
    /// The value of `fileSize`.
    pub size: Option<u64>,
    /// What `getStateValue` reads.
    pub state: Option<Lookup<'a>>,
    /// Rewrites the result of each `${}`, but not the text around them.
    pub decorator: Option<&'a dyn Fn(&str) -> String>,
}

impl<'a> From<&'a Attributes> for Context<'a> {
    fn from(attributes: &'a Attributes) -> Self {
        Self { attributes: Some(attributes), ..Self::default() }
    }
}

impl<'a> From<&'a FlowFile> for Context<'a> {
    fn from(file: &'a FlowFile) -> Self {
        Self { size: Some(file.size()), ..file.attributes().into() }
    }
}
