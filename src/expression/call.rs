//! How a function is declared, checked and called.

use std::any::Any;
use std::borrow::Cow;
use std::ops::Deref;
use std::sync::Arc;

use parking_lot::Mutex;

use super::context::Scope;
use super::node::Node;
use super::value::{Builder, Number, Value, check_size};
use super::{EvalError, ParseError, Result, ResultType};
use crate::flowfile::Text;

pub struct Function {
    pub name: &'static str,
    pub result: ResultType,
    pub action: Action,
    subject: Kind,
    parameters: &'static [Kind],
    counts: Counts,
}

pub enum Action {
    /// Starts an expression.
    Produce(fn(&Arguments) -> Result<Value>),
    Apply(fn(Value, &Arguments) -> Result<Value>),
    Count,
    Join,
}

/// How many arguments a function takes.
enum Counts {
    AtLeast(usize),
    NoneOrAll,
    OneOrMore,
}

type Compiled = Arc<dyn Any + Send + Sync>;

/// What a subject or an argument has to be.
#[derive(Clone, Copy)]
pub enum Kind {
    Any,
    Only(&'static [ResultType]),
    Except(&'static [ResultType]),
    /// Text that is compiled: once, if it is constant. With `strict`, a constant must compile for the call to parse.
    Source {
        compile: fn(&str) -> Result<Compiled, Refusal>,
        strict: bool,
    },
}

pub const ANY: Kind = Kind::Any;
pub const NUMBER: Kind = Kind::Except(&[ResultType::Boolean]);
pub const BOOLEAN: Kind = Kind::Only(&[ResultType::Boolean, ResultType::String]);

/// What an argument's text is compiled to.
pub trait Compile: Any + Send + Sync + Sized {
    /// An argument that NiFi checks as it parses.
    const CHECKED: Kind = Kind::Source { compile: |text| Ok(Arc::new(Self::compile(text)?)), strict: true };
    /// An argument that fails only when it is used.
    const UNCHECKED: Kind = Kind::Source { compile: |text| Ok(Arc::new(Self::compile(text)?)), strict: false };

    fn compile(text: &str) -> Result<Self, Refusal>;
}

/// Why an argument's text does not compile.
pub enum Refusal {
    Invalid(String),
    Unsupported(String),
}

impl Refusal {
    pub fn new(cause: impl ToString, unsupported: bool) -> Self {
        if unsupported { Self::Unsupported(cause.to_string()) } else { Self::Invalid(cause.to_string()) }
    }

    pub fn expected(what: &str, text: &str) -> Self {
        Self::new(EvalError::expected(what, text), false)
    }
}

impl Function {
    pub const fn new(
        name: &'static str,
        parameters: &'static [Kind],
        result: ResultType,
        apply: fn(Value, &Arguments) -> Result<Value>,
    ) -> Self {
        Self::with_action(name, parameters, result, Action::Apply(apply))
    }

    pub const fn subjectless(
        name: &'static str,
        parameters: &'static [Kind],
        result: ResultType,
        produce: fn(&Arguments) -> Result<Value>,
    ) -> Self {
        Self::with_action(name, parameters, result, Action::Produce(produce))
    }

    pub const fn with_action(
        name: &'static str,
        parameters: &'static [Kind],
        result: ResultType,
        action: Action,
    ) -> Self {
        Self { name, result, action, subject: ANY, parameters, counts: Counts::AtLeast(parameters.len()) }
    }

    pub const fn on(self, subject: Kind) -> Self {
        Self { subject, ..self }
    }

    /// Makes the arguments after the first few optional.
    pub const fn needs(self, count: usize) -> Self {
        Self { counts: Counts::AtLeast(count), ..self }
    }

    pub const fn needs_none_or_all(self) -> Self {
        Self { counts: Counts::NoneOrAll, ..self }
    }

    pub const fn variadic(self) -> Self {
        Self { counts: Counts::OneOrMore, ..self }
    }

    fn check_count(&self, given: usize, column: usize) -> Result<(), ParseError> {
        let most = self.parameters.len();
        let expected = match self.counts {
            Counts::AtLeast(least) if (least..=most).contains(&given) => return Ok(()),
            Counts::NoneOrAll if given == 0 || given == most => return Ok(()),
            Counts::OneOrMore if given > 0 => return Ok(()),
            Counts::AtLeast(1) if most == 1 => "1 argument".to_owned(),
            Counts::AtLeast(least) if least == most => format!("{most} arguments"),
            Counts::AtLeast(least) => format!("{least} to {most} arguments"),
            Counts::NoneOrAll => format!("0 or {most} arguments"),
            Counts::OneOrMore => "1 or more arguments".to_owned(),
        };
        Err(ParseError::ArgumentCount { function: self.name, column, expected, given })
    }
}

impl Kind {
    fn check(self, found: ResultType, function: &'static str, column: usize) -> Result<(), ParseError> {
        match self {
            Self::Only(types) if !types.contains(&found) => Err(ParseError::WrongType { function, column, found }),
            Self::Except(types) if types.contains(&found) => Err(ParseError::WrongType { function, column, found }),
            _ => Ok(()),
        }
    }
}

pub struct Argument {
    node: Node,
    constant: Option<Compiled>,
    /// A computed argument is often the same from one FlowFile to the next.
    latest: Mutex<Option<(Text, Compiled)>>,
}

impl Argument {
    pub fn new(node: Node, kind: Kind, function: &'static str, column: usize) -> Result<Self, ParseError> {
        kind.check(node.result_type(), function, column)?;
        let constant = match (kind, &node) {
            (Kind::Source { compile, strict }, Node::Constant(Value::Text(text))) => match compile(text) {
                Err(Refusal::Unsupported(cause)) => {
                    return Err(ParseError::Unsupported {
                        what: format!("the argument ({cause}) of {function}"),
                        column,
                    });
                }
                Err(Refusal::Invalid(cause)) if strict => {
                    return Err(ParseError::BadArgument { function, column, cause });
                }
                compiled => compiled.ok(),
            },
            _ => None,
        };
        Ok(Self { node, constant, latest: Mutex::default() })
    }
}

/// A function with its arguments.
pub struct Call {
    pub function: &'static Function,
    pub column: usize,
    arguments: Vec<Argument>,
}

/// What `count` or `join` has gathered so far.
#[derive(Default, Clone)]
pub struct Tally {
    count: i64,
    joined: Builder,
}

impl Call {
    pub fn new(
        function: &'static Function,
        column: usize,
        subject: ResultType,
        arguments: Vec<Node>,
    ) -> Result<Self, ParseError> {
        function.check_count(arguments.len(), column)?;
        function.subject.check(subject, function.name, column)?;
        let arguments = arguments.into_iter().zip(function.parameters.iter().cycle());
        let arguments = arguments.map(|(node, &kind)| Argument::new(node, kind, function.name, column));
        Ok(Self { function, column, arguments: arguments.collect::<Result<_, _>>()? })
    }

    pub fn reduces(&self) -> bool {
        matches!(self.function.action, Action::Count | Action::Join)
    }

    #[inline]
    pub fn apply(&self, subject: Value, scope: &Scope) -> Result<Value> {
        let arguments = Arguments { list: &self.arguments, scope };
        let result = match self.function.action {
            Action::Apply(apply) => apply(subject, &arguments),
            Action::Produce(produce) => produce(&arguments),
            Action::Count | Action::Join => self.reduce_one(subject, scope),
        };
        let checked = match &result {
            Ok(Value::Text(text)) => check_size(text.len()).and(result),
            _ => result,
        };
        checked.map_err(|error| error.at(self.function.name, self.column))
    }

    fn reduce_one(&self, subject: Value, scope: &Scope) -> Result<Value> {
        let mut tally = Tally::default();
        self.gather(&mut tally, subject, scope)?;
        Ok(self.total(&tally))
    }

    pub fn gather(&self, tally: &mut Tally, value: Value, scope: &Scope) -> Result<()> {
        if let Action::Count = self.function.action {
            tally.count += i64::from(!matches!(value, Value::Null | Value::Boolean(false)));
            return Ok(());
        }
        if tally.count > 0 {
            let separator = Arguments { list: &self.arguments, scope }.text(0)?;
            tally.joined.push(separator.as_deref().map_or("null", Text::as_str))?;
        }
        tally.count += 1;
        tally.joined.push(&value.text().unwrap_or_default())
    }

    pub fn total(&self, tally: &Tally) -> Value {
        if let Action::Count = self.function.action { tally.count.into() } else { tally.joined.clone().finish().into() }
    }
}

/// A call's arguments. Each is evaluated when it is asked for, and one that was left out is null.
pub struct Arguments<'a> {
    pub list: &'a [Argument],
    pub scope: &'a Scope<'a>,
}

impl<'a> Arguments<'a> {
    pub fn count(&self) -> usize {
        self.list.len()
    }

    pub fn value(&self, index: usize) -> Result<Value> {
        self.list.get(index).map_or(Ok(Value::Null), |argument| argument.node.evaluate(self.scope))
    }

    #[inline]
    pub fn text(&self, index: usize) -> Result<Option<Cow<'a, Text>>> {
        match self.list.get(index) {
            Some(Argument { node: Node::Constant(Value::Text(text)), .. }) => Ok(Some(Cow::Borrowed(text))),
            _ => Ok(self.value(index)?.text().map(Cow::Owned)),
        }
    }

    pub fn number(&self, index: usize) -> Result<Option<Number>> {
        self.value(index)?.number()
    }

    pub fn whole(&self, index: usize) -> Result<Option<i64>> {
        self.value(index)?.whole()
    }

    /// An argument that must not be null, read with one of the other methods.
    #[inline]
    pub fn required<T>(&self, index: usize, read: impl FnOnce(&Self, usize) -> Result<Option<T>>) -> Result<T> {
        read(self, index)?.ok_or_else(|| EvalError::new(format_args!("argument {} is missing or of no use", index + 1)))
    }

    pub fn compiled<T: Compile>(&self, index: usize) -> Result<Option<Held<'a, T>>> {
        let Some(argument) = self.list.get(index) else {
            return Ok(None);
        };
        if let Some(constant) = argument.constant.as_deref().and_then(|constant| constant.downcast_ref()) {
            return Ok(Some(Held::Constant(constant)));
        }
        let Some(text) = self.value(index)?.text() else {
            return Ok(None);
        };
        let latest = argument.latest.lock().clone().filter(|(source, _)| *source == text);
        if let Some(compiled) = latest.and_then(|(_, compiled)| compiled.downcast().ok()) {
            return Ok(Some(Held::Computed(compiled)));
        }
        let compiled = match T::compile(&text) {
            Ok(compiled) => Arc::new(compiled),
            Err(Refusal::Invalid(cause) | Refusal::Unsupported(cause)) => return Err(EvalError::new(cause)),
        };
        *argument.latest.lock() = Some((text, compiled.clone()));
        Ok(Some(Held::Computed(compiled)))
    }
}

/// A compiled argument. A constant is borrowed, so that threads do not contend for its reference count.
pub enum Held<'a, T> {
    Constant(&'a T),
    Computed(Arc<T>),
}

impl<T> Deref for Held<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        match self {
            Self::Constant(constant) => constant,
            Self::Computed(computed) => computed,
        }
    }
}
