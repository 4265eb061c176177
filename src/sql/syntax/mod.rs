//! The text of a query as a tree. Operators and special forms become calls, so that the tree stays small.

mod expression;
mod lexer;
mod query;
mod special;

pub use query::parse;
pub use special::CLOCKS;

use super::types::Type;
use crate::flowfile::Text;
use crate::record::Value;

#[derive(Debug, Clone)]
pub struct Query {
    pub with: Vec<(Alias, Query)>,
    pub body: Body,
    pub order: Vec<SortKey>,
    pub limit: Option<u32>,
    pub offset: u32,
}

#[derive(Debug, Clone)]
pub enum Body {
    Select(Box<Select>),
    Values(Vec<Vec<Expr>>),
    /// `UNION` and its like, by the operator's words.
    Set(&'static str, Box<[Query; 2]>),
    Nested(Box<Query>),
}

#[derive(Debug, Clone)]
pub struct Select {
    pub distinct: bool,
    pub items: Vec<Item>,
    pub from: Vec<Join>,
    pub filter: Option<Expr>,
    pub group: Option<Vec<Expr>>,
    pub having: Option<Expr>,
    pub windows: Vec<(Text, Window)>,
}

#[derive(Debug, Clone)]
pub enum Item {
    /// `*`, perhaps of one table.
    All(Option<Text>),
    One(Expr, Option<Text>),
}

#[derive(Debug, Clone, Default)]
pub struct Alias {
    pub name: Text,
    pub columns: Vec<Text>,
}

/// A table and how it joins those before it. The first is an inner join on nothing.
#[derive(Debug, Clone)]
pub struct Join {
    pub kind: &'static str,
    pub table: Table,
    pub alias: Alias,
    pub condition: Condition,
}

#[derive(Debug, Clone)]
pub enum Table {
    Named(Text),
    Derived(Box<Query>),
    Unnest { array: Expr, numbered: bool },
}

#[derive(Debug, Clone)]
pub enum Condition {
    None,
    On(Expr),
    Using(Vec<Text>),
    Natural,
}

#[derive(Debug, Clone)]
pub struct SortKey {
    pub key: Expr,
    pub descending: bool,
    pub nulls_first: bool,
}

#[derive(Debug, Clone)]
pub enum Expr {
    Literal(Value, Type),
    Column(Option<Text>, Text),
    /// A function or an operator, by its name in capitals.
    Call(Text, Vec<Expr>),
    Cast(Box<Expr>, Type),
    /// With a subject, each condition is a call of `IN` that lacks its first operand.
    Case(Option<Box<Expr>>, Vec<(Expr, Expr)>, Box<Expr>),
    /// A function of many rows.
    Aggregate(Box<Aggregate>),
    Scalar(Box<Query>),
    Exists(Box<Query>),
    /// A value, or a row of several, among the rows of a query.
    In(Vec<Expr>, Box<Query>),
}

#[derive(Debug, Clone)]
pub struct Aggregate {
    pub name: Text,
    pub arguments: Vec<Expr>,
    pub distinct: bool,
    pub order: Vec<SortKey>,
    pub filter: Option<Expr>,
    pub over: Option<Window>,
}

#[derive(Debug, Clone, Default)]
pub struct Window {
    pub base: Option<Text>,
    pub partition: Vec<Expr>,
    pub order: Vec<SortKey>,
    /// Keywords and whole numbers, which SQLite reads as they are.
    pub frame: String,
}

impl Expr {
    pub const NULL: Self = Self::Literal(Value::Null, Type::Null);

    fn call(name: &str, arguments: impl Into<Vec<Self>>) -> Self {
        Self::Call(name.into(), arguments.into())
    }

    fn text(text: &str) -> Self {
        Self::Literal(text.into(), Type::Char(crate::java::text::length(text)))
    }

    /// The values of a row, `(a, b)`, or else this one.
    fn row(&self) -> &[Self] {
        match self {
            Self::Call(name, values) if name == "ROW" => values,
            single => std::slice::from_ref(single),
        }
    }

    fn negated_if(self, negated: bool) -> Self {
        if negated { Self::call("NOT", [self]) } else { self }
    }
}
