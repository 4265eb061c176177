//! Turns text into [`Node`]s, and checks all that NiFi checks before it runs an expression.

use super::call::{Action, Call, Function};
use super::context::{self, Attribute};
use super::lexer::{Lexer, Token};
use super::node::{Chain, Node};
use super::selection::{self, Selection, Selector};
use super::value::Value;
use super::{Bindings, MAX_NESTING, ParseError, ResultType, functions, scan};
use crate::flowfile::Text;

type Result<T> = std::result::Result<T, ParseError>;

#[derive(Clone, Copy)]
pub struct Parser<'a> {
    pub bindings: &'a Bindings,
    pub depth: usize,
    /// Whether the text came from a FlowFile, to which every parameter is null.
    pub is_data: bool,
}

/// A piece of a property's value.
pub enum Part {
    Literal(Text),
    Expression(Node),
}

impl Parser<'_> {
    /// A property's whole value.
    pub fn property(self, text: &str) -> Result<Vec<Part>> {
        let parts = self.parts(text, 1, |literal, before_attribute| {
            let literal = scan::halve_leading_dollars(literal);
            let halve_again = before_attribute && literal.contains(|letter| letter != '$');
            if halve_again { scan::halve_trailing_dollars(&literal).into() } else { literal.into() }
        })?;
        if !parts.is_empty() {
            return Ok(parts);
        }
        let text = match scan::escapes(text).as_slice() {
            [] => text.into(),
            escapes => scan::rewrite(text, escapes, scan::halve_leading_dollars, scan::halve_leading_dollars).into(),
        };
        Ok(vec![Part::Literal(text)])
    }

    /// The expressions of a text and the literals around them; nothing, if it has no expressions.
    fn parts(self, text: &str, mut column: usize, literal: fn(&str, bool) -> Text) -> Result<Vec<Part>> {
        let (mut parts, mut done) = (Vec::new(), 0);
        for range in scan::expressions(text) {
            let (before, source) = (&text[done..range.start], &text[range.clone()]);
            column += before.chars().count();
            let node = self.whole_expression(&mut Lexer::new(source, column)?)?;
            if !before.is_empty() {
                parts.push(Part::Literal(literal(before, matches!(node, Node::Attribute(_) | Node::Indirect(_)))));
            }
            parts.push(Part::Expression(node));
            (column, done) = (column + source.chars().count(), range.end);
        }
        if done > 0 && done < text.len() {
            parts.push(Part::Literal(literal(&text[done..], false)));
        }
        Ok(parts)
    }

    /// A string in quotes, which may hold expressions of its own.
    fn string(self, text: &str, column: usize) -> Result<Node> {
        fn plain(text: &str) -> Text {
            let unescape = |escape: &str| scan::resolve_backslashes(&scan::halve_dollars_before_braces(escape));
            scan::rewrite(text, &scan::escapes(text), unescape, scan::resolve_backslashes).into()
        }
        let parts = self.parts(text, column + 1, |literal, before_attribute| {
            plain(if before_attribute { scan::halve_trailing_dollars(literal) } else { literal })
        })?;
        Ok(if parts.is_empty() { Node::Constant(plain(text).into()) } else { Node::Text(parts) })
    }

    fn whole_expression(self, lexer: &mut Lexer) -> Result<Node> {
        let node = self.expression(lexer)?;
        if lexer.token != Token::End {
            return Err(lexer.unexpected("the end of the expression"));
        }
        // NiFi makes this check only where an expression is not an argument.
        if let Node::Chain(chain) = &node
            && !(matches!(chain.subject, Node::Selection(_)) && chain.calls.last().is_some_and(Call::reduces))
            && let Some(pair) = chain.calls.windows(2).find(|pair| pair[0].reduces())
        {
            return Err(ParseError::AfterReduction { function: pair[1].function.name, column: pair[1].column });
        }
        Ok(node)
    }

    fn expression(mut self, lexer: &mut Lexer) -> Result<Node> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(ParseError::TooDeep { column: lexer.column });
        }
        lexer.expect('$', "\"${\"")?;
        lexer.expect('{', "\"{\"")?;
        let mut calls = Vec::new();
        let subject = self.subject(lexer, &mut calls)?;
        while lexer.accept(':')? {
            let column = lexer.column;
            let Token::Word(name) = lexer.token else {
                return Err(lexer.unexpected("a function"));
            };
            lexer.advance()?;
            let function = find_function(name, column, true)?;
            let input = calls.last().map_or(ResultType::String, |call: &Call| call.function.result);
            let call = Call::new(function, column, input, self.arguments(lexer)?)?;
            // A conversion that changes nothing is no call to NiFi, so that it may follow `count`.
            if name != "toNumber" || input != ResultType::WholeNumber {
                calls.push(call);
            }
        }
        lexer.expect('}', "\":\" or \"}\"")?;
        if let Node::Selection(selection) = &subject {
            selection.check(&calls)?;
        }
        Ok(if calls.is_empty() { subject } else { Node::Chain(Box::new(Chain { subject, calls })) })
    }

    /// What an expression starts with. A function that needs no subject is the first call on a null one.
    fn subject(self, lexer: &mut Lexer, calls: &mut Vec<Call>) -> Result<Node> {
        let column = lexer.column;
        let name = match lexer.token {
            Token::Sign('$') => self.expression(lexer)?,
            Token::Parameter(_) => return self.argument(lexer),
            Token::Quoted(ref name) if !name.is_empty() => self.argument(lexer)?,
            Token::Word(word) | Token::Number(word) => {
                let is_number = matches!(lexer.advance()?, Token::Number(_));
                if lexer.token == Token::Sign('(') {
                    if let Some(selector) = Selector::find(word) {
                        return Ok(Node::Selection(Selection::new(selector, column, self.arguments(lexer)?)?));
                    }
                    let function = find_function(word, column, false)?;
                    calls.push(Call::new(function, column, ResultType::String, self.arguments(lexer)?)?);
                    return Ok(Node::Constant(Value::Null));
                }
                if is_number || is_reserved(word) {
                    return Err(ParseError::ReservedName { name: word.to_owned(), column });
                }
                Node::Constant(scan::resolve_backslashes(word).into())
            }
            _ => return Err(lexer.unexpected("an attribute's name or a function")),
        };
        match name {
            Node::Constant(Value::Text(name)) if context::UNTRACKED.contains(&name.as_str()) => {
                Err(ParseError::Unsupported { what: format!("the FlowFile property {name}"), column })
            }
            Node::Constant(Value::Text(name)) => Ok(Node::Attribute(Attribute::new(name, self.bindings))),
            computed => Ok(Node::Indirect(Box::new(computed))),
        }
    }

    fn arguments(self, lexer: &mut Lexer) -> Result<Vec<Node>> {
        lexer.expect('(', "\"(\"")?;
        let mut arguments = Vec::new();
        while !lexer.accept(')')? {
            if !arguments.is_empty() {
                lexer.expect(',', "\",\" or \")\"")?;
            }
            arguments.push(self.argument(lexer)?);
        }
        Ok(arguments)
    }

    fn argument(self, lexer: &mut Lexer) -> Result<Node> {
        let node = match &lexer.token {
            Token::Sign('$') => return self.expression(lexer),
            Token::Quoted(text) => self.string(text, lexer.column)?,
            Token::Word("true") => Node::Constant(true.into()),
            Token::Word("false") => Node::Constant(false.into()),
            Token::Word("null") => Node::Constant(Value::Null),
            Token::Number(digits) => Node::Constant(match digits.contains(['.', 'e', 'E']) {
                true => digits.parse::<f64>().ok().into(),
                false => digits.parse::<i64>().map_err(|_| lexer.unexpected("a number that fits in 64 bits"))?.into(),
            }),
            Token::Parameter(_) if self.is_data => Node::Constant(Value::Null),
            Token::Parameter(name) => {
                let parameter = self.bindings.parameter(name)?;
                // As in NiFi, no function gets to see a sensitive value.
                Node::Constant(parameter.value.as_deref().filter(|_| !parameter.sensitive).into())
            }
            _ => return Err(lexer.unexpected("a string in quotes, a number or ${...}")),
        };
        lexer.advance()?;
        Ok(node)
    }
}

fn find_function(name: &str, column: usize, has_subject: bool) -> Result<&'static Function> {
    let named = || functions::all().filter(|function| function.name == name);
    if let Some(function) = named().find(|function| matches!(function.action, Action::Produce(_)) != has_subject) {
        return Ok(function);
    }
    Err(match names().find(|&known| known == name) {
        Some(function) => ParseError::Misplaced { function, column, needs_subject: !has_subject },
        None => {
            let typed: String = name.to_lowercase().chars().take(40).collect();
            let likeness = |known: &str| strsim::jaro_winkler(&known.to_lowercase(), &typed);
            let nearest = names().max_by(|left, right| likeness(left).total_cmp(&likeness(right)));
            ParseError::UnknownFunction {
                name: name.to_owned(),
                column,
                similar: nearest.filter(|n| likeness(n) > 0.8),
            }
        }
    })
}

fn names() -> impl Iterator<Item = &'static str> {
    functions::all().map(|function| function.name).chain(selection::SELECTORS.iter().map(|selector| selector.name))
}

fn is_reserved(word: &str) -> bool {
    // Flows from before NiFi had a function called `unique` may have an attribute of that name.
    word.starts_with(|first: char| first.is_ascii_digit())
        || matches!(word, "true" | "false" | "null")
        || (word != "unique" && names().any(|name| name == word))
}
