//! What validation reports.

use std::fmt::{self, Display};

use super::Choice;
use crate::expression::ParseError;
use crate::flowfile::Text;

/// One reason that a flow cannot run. Validation reports all of them together.
#[derive(Debug, Clone)]
pub struct Problem {
    pub component: ComponentRef,
    pub property: Option<Text>,
    pub cause: Box<Cause>,
}

impl Problem {
    pub fn new(component: &ComponentRef, cause: Cause) -> Self {
        Self { component: component.clone(), property: None, cause: Box::new(cause) }
    }

    pub fn kind(&self) -> ProblemKind {
        self.cause.kind()
    }
}

impl Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", self.component)?;
        if let Some(property) = &self.property {
            write!(formatter, ", property {property:?}")?;
        }
        write!(formatter, ": {}\n  fix: {}", self.cause, self.cause.remedy())
    }
}

/// A component as messages name it: `RouteOnAttribute "Pick CSV" (7f3a91c2)`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ComponentRef {
    /// A simple type name, or a word such as `connection`.
    pub type_name: Text,
    pub name: Text,
    pub id: Text,
}

impl ComponentRef {
    /// `class` is a type, in full or not, or a word such as `funnel`.
    pub fn of_class(class: &str, name: &str, id: &str) -> Self {
        Self { type_name: class.rsplit('.').next().unwrap_or(class).into(), name: name.into(), id: id.into() }
    }

    /// The name or, where there is none, the type.
    pub fn label(&self) -> &str {
        if self.name.is_empty() { &self.type_name } else { &self.name }
    }
}

impl Display for ComponentRef {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", self.type_name)?;
        if !self.name.is_empty() && self.name != self.type_name {
            write!(formatter, " {:?}", self.name)?;
        }
        match uuid::Uuid::try_parse(&self.id) {
            Ok(_) => write!(formatter, " ({:.8})", self.id.as_str()),
            Err(_) if self.id.is_empty() || self.id == self.name => Ok(()),
            Err(_) => write!(formatter, " ({})", self.id),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ProblemKind {
    /// It is not a flow.
    Unreadable,
    /// Headrace lacks a type, value or function.
    Unsupported,
    /// This machine lacks a secret, parameter value, file, Python type or outside service.
    Environment,
    /// NiFi would refuse it too.
    Invalid,
}

impl ProblemKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unreadable => "unreadable",
            Self::Unsupported => "unsupported",
            Self::Environment => "environment",
            Self::Invalid => "invalid",
        }
    }
}

/// What is wrong. The code that finds it states the cause, and its caller adds the place.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Cause {
    #[error("a value is required")]
    Required,
    #[error("a secret is required, and an exported flow holds none")]
    MissingSecret,
    #[error("the value is empty")]
    Empty,
    #[error("there is no such property")]
    UnknownProperty { suggestion: Option<Text> },
    #[error("{value:?} is not one of the choices")]
    NotAChoice { value: Text, choices: Vec<Choice> },
    #[error("{value:.80?} is not {expected}")]
    Malformed { value: Text, expected: &'static str },
    #[error(transparent)]
    Expression(#[from] ParseError),
    /// A cause that is particular to one component or one check.
    #[error("{problem}")]
    Stated { kind: ProblemKind, problem: String, fix: String },
    /// Something that this depends on has a problem of its own, which is reported there.
    #[error("something that it uses has a problem")]
    Reported,
}

impl Cause {
    pub fn invalid(problem: impl Display, fix: impl Display) -> Self {
        Self::stated(ProblemKind::Invalid, problem, fix)
    }

    pub fn unsupported(problem: impl Display, fix: impl Display) -> Self {
        Self::stated(ProblemKind::Unsupported, problem, fix)
    }

    pub fn environment(problem: impl Display, fix: impl Display) -> Self {
        Self::stated(ProblemKind::Environment, problem, fix)
    }

    pub fn stated(kind: ProblemKind, problem: impl Display, fix: impl Display) -> Self {
        Self::Stated { kind, problem: problem.to_string(), fix: fix.to_string() }
    }

    /// `expected` completes the sentence "x is not ...".
    pub fn malformed(value: &str, expected: &'static str) -> Self {
        Self::Malformed { value: value.into(), expected }
    }

    pub fn kind(&self) -> ProblemKind {
        match self {
            Self::Stated { kind, .. } => *kind,
            Self::MissingSecret
            | Self::Expression(ParseError::UnknownParameter { .. } | ParseError::UnsetParameter { .. }) => {
                ProblemKind::Environment
            }
            Self::Expression(error) if error.is_unsupported() => ProblemKind::Unsupported,
            _ => ProblemKind::Invalid,
        }
    }

    pub fn remedy(&self) -> String {
        match self {
            Self::Required => "set the property".into(),
            Self::MissingSecret => "set the property to a sensitive parameter, and pass that parameter's value".into(),
            Self::Empty => "give it a value, or unset it".into(),
            Self::UnknownProperty { suggestion: Some(name) } => format!("did you mean {name:?}?"),
            Self::UnknownProperty { suggestion: None } => {
                "remove it; `headrace components TYPE` lists the properties".into()
            }
            Self::NotAChoice { value, choices } => match choices.iter().find(|choice| choice.shown == *value) {
                Some(choice) => format!("that is what the canvas shows; a flow stores it as {:?}", choice.value),
                None => format!("use one of {:?}", choices.iter().map(|choice| &choice.value).collect::<Vec<_>>()),
            },
            Self::Malformed { expected, .. } => format!("give {expected}"),
            Self::Expression(error) => error.remedy(),
            Self::Stated { fix, .. } => fix.clone(),
            Self::Reported => "fix that one first".into(),
        }
    }
}

/// The candidate that a misspelt word most likely meant.
pub fn closest<C: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = C>) -> Option<C> {
    // A comparison takes time and memory for each pair of letters.
    let is_typed = |text: &str| text.len() <= 256;
    let word = is_typed(word).then(|| word.to_lowercase())?;
    let likeness = |candidate: &C| strsim::normalized_damerau_levenshtein(&word, &candidate.as_ref().to_lowercase());
    let scored =
        candidates.into_iter().filter(|it| is_typed(it.as_ref())).map(|candidate| (likeness(&candidate), candidate));
    scored.filter(|(score, _)| *score >= 0.6).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}
