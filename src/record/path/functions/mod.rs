//! The functions, by subject. Each file lists its own in a table.

mod dates;
mod encodings;
pub mod numbers;
mod strings;
mod structures;

use std::any::Any;
use std::borrow::Cow;

use super::evaluate::{Node, Scope};
use super::selected::Held;
use super::{MAX_TEXT_SIZE, Selected, Selection};
use crate::record::{DataType, Error, Result, Value};

pub fn all() -> impl Iterator<Item = &'static Function> {
    [strings::FUNCTIONS, encodings::FUNCTIONS, dates::FUNCTIONS, numbers::FUNCTIONS, structures::FUNCTIONS]
        .into_iter()
        .flatten()
}

pub struct Function {
    pub name: &'static str,
    /// Whether it takes this many arguments.
    pub takes: fn(usize) -> bool,
    body: Body,
}

type Change = for<'a> fn(&mut Selected<'a>, &Arguments<'_, 'a>) -> Result<()>;

enum Body {
    /// Changes each field that the first argument selects, and drops those that are null.
    Each(Change),
    /// Changes the null ones too.
    EachOrNull(Change),
    /// Makes a selection of its own.
    Whole(for<'a> fn(&Arguments<'_, 'a>, &mut Selection<'a>) -> Result<()>),
}

impl Function {
    const fn new(name: &'static str, takes: fn(usize) -> bool, body: Body) -> Self {
        Self { name, takes, body }
    }

    pub fn call<'a>(&self, nodes: &'a [Node], scope: &Scope<'_, 'a>, out: &mut Selection<'a>) -> Result<()> {
        let arguments = Arguments { nodes, scope, function: self.name };
        let (change, drops_nulls) = match self.body {
            Body::Each(change) => (change, true),
            Body::EachOrNull(change) => (change, false),
            Body::Whole(select) => return select(&arguments, out),
        };
        let from = out.len();
        nodes[0].select(scope, out)?;
        if drops_nulls && out[from..].iter().any(Selected::is_null) {
            let kept: Selection = out.drain(from..).filter(|subject| !subject.is_null()).collect();
            out.extend(kept);
        }
        let arguments = Arguments { scope: &scope.repeated(out.len() - from)?, ..arguments };
        out[from..].iter_mut().try_for_each(|subject| change(subject, &arguments))
    }
}

/// A call's arguments, each evaluated when it is asked for. One that was left out has no value.
struct Arguments<'s, 'a> {
    nodes: &'a [Node],
    scope: &'s Scope<'s, 'a>,
    function: &'static str,
}

impl<'a> Arguments<'_, 'a> {
    fn first(&self, index: usize) -> Result<Option<Selected<'a>>> {
        self.nodes.get(index).map_or(Ok(None), |node| node.first(self.scope))
    }

    fn required(&self, index: usize) -> Result<Selected<'a>> {
        self.first(index)?.ok_or_else(|| self.refuse(format_args!("argument {} selects nothing", index + 1)))
    }

    fn text(&self, index: usize) -> Result<Option<Cow<'a, str>>> {
        self.nodes.get(index).map_or(Ok(None), |node| node.text(self.scope))
    }

    fn non_empty(&self, index: usize) -> Result<Option<Cow<'a, str>>> {
        Ok(self.text(index)?.filter(|text| !text.is_empty()))
    }

    fn integer(&self, index: usize) -> Result<Option<i64>> {
        let integer = self.first(index)?.and_then(|first| {
            let value = first.value();
            value.as_long().or_else(|| value.as_str()?.parse().ok())
        });
        Ok(integer.filter(|integer| i32::try_from(*integer).is_ok()))
    }

    /// What `compile` makes of an argument, which for a literal it does once.
    fn compiled<T: Any + Clone + Send + Sync>(
        &self,
        index: usize,
        compile: impl FnOnce(&str) -> Result<T>,
    ) -> Result<Option<Cow<'a, T>>> {
        self.nodes.get(index).map_or(Ok(None), |node| node.compiled(self.scope, compile)?.transpose())
    }

    /// All that the arguments from this one on select.
    fn rest(&self, index: usize) -> Result<Selection<'a>> {
        let mut selection = Selection::new();
        self.nodes[index..].iter().try_for_each(|node| node.select(self.scope, &mut selection))?;
        Ok(selection)
    }

    fn result(&self, value: impl Into<Value>, data_type: DataType) -> Selected<'a> {
        Selected::computed(self.function, value, data_type)
    }

    fn refuse(&self, cause: impl std::fmt::Display) -> Error {
        Error::data(format_args!("RecordPath function {}: {cause}", self.function))
    }

    fn check_size(&self, size: usize) -> Result<()> {
        if size <= MAX_TEXT_SIZE { Ok(()) } else { Err(self.refuse("the result would be larger than 256 MB")) }
    }
}

impl Selected<'_> {
    /// Changes the value and keeps the field's name, type and place.
    #[inline]
    fn put(&mut self, value: impl Into<Value>) {
        self.held = Held::Computed(value.into());
    }

    fn put_typed(&mut self, value: impl Into<Value>, data_type: DataType) {
        self.put(value);
        self.data_type = Cow::Owned(data_type);
    }

    /// Changes the value to what `change` makes of its text, which is empty for null. `None` leaves it as it is.
    #[inline]
    fn map_text<T: Into<Value>>(&mut self, change: impl FnOnce(&str) -> Result<Option<T>>) -> Result<()> {
        if let Some(changed) = change(&self.text().unwrap_or_default())? {
            self.put(changed);
        }
        Ok(())
    }
}

/// What the files of functions share.
mod prelude {
    pub(super) use super::Body::{Each, EachOrNull, Whole};
    pub(super) use super::{Arguments, Function};
    pub(super) use crate::flowfile::Text;
    pub(super) use crate::record::path::{Selected, Selection};
    pub(super) use crate::record::{DataType, Result, Value};
}
