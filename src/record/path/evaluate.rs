//! A compiled path as a tree, and its evaluation.

use std::any::Any;
use std::borrow::Cow;
use std::sync::OnceLock;

use super::filter::Filter;
use super::functions::Function;
use super::selected::text_of;
use super::step::{Child, Step};
use super::{MAX_REPEATS, Selected, Selection};
use crate::record::{DataType, Error, Record, Result, Value};

pub enum Node {
    Path(Start, Vec<Step>),
    Literal(Literal),
    Call(&'static Function, Vec<Node>),
    Filter(Box<Filter>),
}

pub enum Start {
    Root,
    Current,
}

#[derive(Clone, Copy)]
pub struct Scope<'s, 'a> {
    pub record: &'a Record,
    /// What `.` stands for.
    pub current: Option<&'s Selected<'a>>,
    /// See [`RecordPath::probe`](super::RecordPath::probe).
    pub probing: bool,
    /// How often the predicates and functions around this part may evaluate it.
    pub repeats: usize,
}

impl Scope<'_, '_> {
    /// For what is evaluated once for each of so many fields.
    #[inline]
    pub fn repeated(&self, times: usize) -> Result<Self> {
        match self.repeats.saturating_mul(times) {
            repeats @ ..=MAX_REPEATS => Ok(Self { repeats, ..*self }),
            _ => Err(Error::data(format_args!("a RecordPath tries more than {MAX_REPEATS} combinations of fields"))),
        }
    }
}

impl Node {
    /// Appends what this selects.
    pub fn select<'a>(&'a self, scope: &Scope<'_, 'a>, out: &mut Selection<'a>) -> Result<()> {
        match self {
            Self::Path(start, steps) => {
                let from = out.len();
                let (origin, steps) = match (start, steps.as_slice()) {
                    (Start::Root, [Step::Child(child), rest @ ..]) => (child.of_root(scope.record), rest),
                    (Start::Root, steps) => (Selected::root(scope.record), steps),
                    (Start::Current, steps) => (scope.current.ok_or_else(no_current)?.clone(), steps),
                };
                out.push(origin);
                steps.iter().try_for_each(|step| step.advance(scope, out, from))
            }
            Self::Literal(literal) => {
                out.push(Selected::literal(&literal.value, &literal.data_type));
                Ok(())
            }
            Self::Call(function, arguments) => function.call(arguments, scope, out),
            Self::Filter(filter) => filter.select_outcomes(scope, out),
        }
    }

    pub fn all<'a>(&'a self, scope: &Scope<'_, 'a>) -> Result<Selection<'a>> {
        let mut selection = Selection::new();
        self.select(scope, &mut selection)?;
        Ok(selection)
    }

    pub fn first<'a>(&'a self, scope: &Scope<'_, 'a>) -> Result<Option<Selected<'a>>> {
        Ok(self.all(scope)?.into_iter().next())
    }

    /// The value of a literal or of a top-level field, which takes no selection to find.
    #[inline]
    pub fn plain<'a>(&'a self, scope: &Scope<'_, 'a>) -> Option<&'a Value> {
        match self {
            Self::Literal(literal) => Some(&literal.value),
            _ => Some(self.child()?.position(scope.record.schema()).map_or(&Value::Null, |at| scope.record.at(at))),
        }
    }

    /// The one step of a path such as `/name`.
    #[inline]
    pub fn child(&self) -> Option<&Child> {
        let Self::Path(Start::Root, steps) = self else { return None };
        if let [Step::Child(child)] = steps.as_slice() { Some(child) } else { None }
    }

    /// The first value as text. `None` if it is null or there is none.
    pub fn text<'a>(&'a self, scope: &Scope<'_, 'a>) -> Result<Option<Cow<'a, str>>> {
        Ok(match self.plain(scope) {
            Some(value) => text_of(value),
            None => self.first(scope)?.and_then(|first| Some(first.text()?.into_owned().into())),
        })
    }

    /// What `compile` makes of the first value's text.
    pub fn compiled<'a, T: Any + Clone + Send + Sync, E>(
        &'a self,
        scope: &Scope<'_, 'a>,
        compile: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<Result<Cow<'a, T>, E>>> {
        Ok(match self {
            Self::Literal(literal) => Some(literal.compiled(compile)),
            _ => self.text(scope)?.map(|text| compile(&text).map(Cow::Owned)),
        })
    }
}

impl From<Filter> for Node {
    fn from(filter: Filter) -> Self {
        Self::Filter(Box::new(filter))
    }
}

fn no_current() -> Error {
    Error::data("a RecordPath that starts with a dot has no field to start from here").advise("start it with /")
}

pub struct Literal {
    pub value: Value,
    data_type: DataType,
    /// The pattern, zone or character set that the function around it reads it as.
    compiled: OnceLock<Box<dyn Any + Send + Sync>>,
}

impl Literal {
    pub fn new(value: Value) -> Self {
        Self { data_type: value.data_type(), value, compiled: OnceLock::new() }
    }

    pub fn compiled<T: Any + Clone + Send + Sync, E>(
        &self,
        compile: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Cow<'_, T>, E> {
        if let Some(compiled) = self.compiled.get().and_then(|compiled| compiled.downcast_ref()) {
            return Ok(Cow::Borrowed(compiled));
        }
        let compiled = compile(&self.value.to_string())?;
        self.compiled.get_or_init(|| Box::new(compiled.clone()));
        Ok(Cow::Owned(compiled))
    }
}
