//! The grammar of a RecordPath.

use super::evaluate::{Literal, Node, Start};
use super::filter::{Filter, Operator, Test};
use super::lexer::{self, Token};
use super::step::{Child, Step};
use super::{MAX_NESTING, MAX_STEPS, SyntaxError, functions};
use crate::flowfile::Text;
use crate::java::regex::Regex;
use crate::record::Value;

type Result<T> = std::result::Result<T, SyntaxError>;

pub fn parse(text: &str) -> Result<Node> {
    let mut parser = Parser { text, tokens: lexer::tokens(text)?, at: 0, depth: 0 };
    match parser.filter_or_expression()? {
        Node::Literal(_) => Err(lexer::malformed(text, 0, "expected a path or a function, not a bare value,")),
        node if *parser.peek(0) == Token::End => Ok(node),
        _ => Err(parser.expected("the end")),
    }
}

struct Parser<'t> {
    text: &'t str,
    tokens: Vec<(Token<'t>, usize)>,
    at: usize,
    depth: usize,
}

impl<'t> Parser<'t> {
    fn filter_or_expression(&mut self) -> Result<Node> {
        if self.at_filter_function() {
            return self.filter_function();
        }
        let subject = self.expression()?;
        let Some(operator) = self.symbol().and_then(Operator::of) else {
            return Ok(subject);
        };
        self.at += 1;
        Ok(Filter { subject, test: Test::Compare(operator, self.expression()?), negated: false }.into())
    }

    fn filter(&mut self) -> Result<Filter> {
        match self.filter_or_expression()? {
            Node::Filter(filter) => Ok(*filter),
            _ => Err(self.expected("a comparison")),
        }
    }

    fn at_filter_function(&self) -> bool {
        matches!(self.peek(0), Token::Name(name) if is_keyword(name))
    }

    fn filter_function(&mut self) -> Result<Node> {
        let start = self.at;
        let name = self.function_name()?;
        if name == "not" {
            if *self.peek(0) == Token::Name("not") {
                return Err(self.expected("a filter other than `not`"));
            }
            let filter = self.nested(")", Self::filter)?;
            return Ok(Filter { negated: !filter.negated, ..filter }.into());
        }
        let mut arguments =
            self.arguments(
                |parser| if parser.at_filter_function() { parser.filter_function() } else { parser.expression() },
            )?;
        if name.ends_with("Regex") {
            check_regex(&arguments)?;
        }
        let operand = if arguments.len() == 2 { arguments.pop() } else { None };
        match (<[Node; 1]>::try_from(arguments), Test::function(name, operand)) {
            (Ok([subject]), Some(test)) => Ok(Filter { subject, test, negated: false }.into()),
            _ => Err(self.wrong_arguments(start, name)),
        }
    }

    fn expression(&mut self) -> Result<Node> {
        let literal: Value = match self.peek(0) {
            Token::Number(number) => i32::try_from(*number).map_or(Value::Long(*number), Value::Int),
            Token::Quoted(text) => text.clone().into(),
            Token::Name(_) if *self.peek(1) == Token::Symbol("(") => return self.call(),
            _ => return self.path(),
        };
        self.at += 1;
        Ok(Node::Literal(Literal::new(literal)))
    }

    fn call(&mut self) -> Result<Node> {
        if self.at_filter_function() {
            return Err(self.expected("a value, not a filter,"));
        }
        let start = self.at;
        let name = self.function_name()?;
        let function = functions::all().find(|function| function.name == name);
        let function = function.ok_or_else(|| SyntaxError::UnknownFunction(name.into()))?;
        let arguments = self.arguments(Self::expression)?;
        if !(function.takes)(arguments.len()) {
            return Err(self.wrong_arguments(start, name));
        }
        if name.ends_with("Regex") {
            check_regex(&arguments)?;
        }
        Ok(Node::Call(function, arguments))
    }

    /// A name and the parenthesis after it.
    fn function_name(&mut self) -> Result<&'t str> {
        let &Token::Name(name) = self.peek(0) else {
            return Err(self.expected("a function"));
        };
        self.at += 1;
        self.require("(").map(|()| name)
    }

    fn arguments(&mut self, argument: impl FnMut(&mut Self) -> Result<Node>) -> Result<Vec<Node>> {
        self.nested(")", |parser| parser.list(argument))
    }

    fn path(&mut self) -> Result<Node> {
        let mut steps = Vec::new();
        let start = match self.symbol() {
            Some("/")
                if !matches!(self.peek(1), Token::Name(_) | Token::Quoted(_) | Token::Symbol("*" | "." | "..")) =>
            {
                self.at += 1;
                return Ok(Node::Path(Start::Root, steps));
            }
            Some("/" | "//" | "[") => Start::Root,
            Some(dots @ ("." | "..")) => {
                self.at += 1;
                steps.extend((dots == "..").then_some(Step::Parent));
                Start::Current
            }
            _ => return Err(self.expected("a path that starts with `/` or `.`, a function or a quoted text")),
        };
        if self.symbol() == Some("[") && !self.at_index() {
            return Err(self.expected("a step before the predicate"));
        }
        while let Some(symbol @ ("/" | "//" | "[" | ".")) = self.symbol() {
            steps.extend(self.step(symbol)?);
            if steps.len() > MAX_STEPS {
                return Err(SyntaxError::TooLarge);
            }
        }
        Ok(Node::Path(start, steps))
    }

    /// `None` for a step that stays where it is.
    fn step(&mut self, symbol: &str) -> Result<Option<Step>> {
        let is_index = self.at_index();
        self.at += 1;
        Ok(Some(match symbol {
            "." => return Ok(None),
            "/" if self.accept(".") => return Ok(None),
            "/" if self.accept("..") => Step::Parent,
            "/" if self.accept("*") => Step::Children,
            "/" => Step::Child(Child::new(self.field_name()?)),
            "//" if self.accept("*") => Step::Descendants(None),
            "//" => Step::Descendants(Some(self.field_name()?)),
            _ if is_index => self.nested("]", Self::index)?,
            _ => Step::Where(self.nested("]", Self::filter)?),
        }))
    }

    /// Whether the bracket here opens an index, as opposed to a predicate.
    fn at_index(&self) -> bool {
        match self.peek(1) {
            Token::Number(_) | Token::Quoted(_) => matches!(self.peek(2), Token::Symbol("]" | "," | "..")),
            next => *next == Token::Symbol("*"),
        }
    }

    fn index(&mut self) -> Result<Step> {
        if self.accept("*") {
            return Ok(Step::Elements);
        }
        if matches!(self.peek(0), Token::Quoted(_)) {
            return self.list(Self::quoted).map(Step::Keys);
        }
        if *self.peek(1) == Token::Symbol("]") {
            return self.integer().map(Step::Index);
        }
        let range = |parser: &mut Self| {
            let first = parser.integer()?;
            Ok((first, if parser.accept("..") { parser.integer()? } else { first }))
        };
        self.list(range).map(Step::Ranges)
    }

    fn field_name(&mut self) -> Result<Text> {
        match *self.peek(0) {
            Token::Name(name) if is_keyword(name) => Err(self.expected("quotes around a name that a filter has too")),
            Token::Name(name) => {
                self.at += 1;
                Ok(name.into())
            }
            _ => self.quoted().map_err(|_| self.expected("a field's name")),
        }
    }

    fn quoted(&mut self) -> Result<Text> {
        let Token::Quoted(text) = self.peek(0).clone() else {
            return Err(self.expected("a quoted text"));
        };
        self.at += 1;
        Ok(text)
    }

    fn integer(&mut self) -> Result<i64> {
        match *self.peek(0) {
            Token::Number(number) if i32::try_from(number).is_ok() => {
                self.at += 1;
                Ok(number)
            }
            _ => Err(self.expected("an index")),
        }
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.accept(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// What lies between an opening bracket, which has been read, and the one that closes it.
    fn nested<T>(&mut self, close: &str, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(SyntaxError::TooLarge);
        }
        self.depth += 1;
        let inner = inner(self)?;
        self.depth -= 1;
        self.require(close).map(|()| inner)
    }

    fn peek(&self, ahead: usize) -> &Token<'t> {
        self.tokens.get(self.at + ahead).map_or(&Token::End, |(token, _)| token)
    }

    fn symbol(&self) -> Option<&'static str> {
        if let Token::Symbol(symbol) = self.peek(0) { Some(symbol) } else { None }
    }

    fn accept(&mut self, symbol: &str) -> bool {
        let is_there = self.symbol() == Some(symbol);
        self.at += usize::from(is_there);
        is_there
    }

    fn require(&mut self, symbol: &str) -> Result<()> {
        if self.accept(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    fn expected(&self, what: &str) -> SyntaxError {
        lexer::malformed(self.text, self.tokens[self.at].1, format!("expected {what}"))
    }

    fn wrong_arguments(&self, token: usize, name: &str) -> SyntaxError {
        lexer::malformed(self.text, self.tokens[token].1, format!("the wrong number of arguments for {name}"))
    }
}

fn is_keyword(name: &str) -> bool {
    matches!(
        name,
        "not" | "contains" | "containsRegex" | "matchesRegex" | "startsWith" | "endsWith" | "isEmpty" | "isBlank"
    )
}

/// A pattern that is written out is compiled with the path, so that validation finds its mistakes.
fn check_regex(arguments: &[Node]) -> Result<()> {
    if let Some(Node::Literal(pattern)) = arguments.get(1) {
        pattern.compiled(Regex::new)?;
    }
    Ok(())
}
