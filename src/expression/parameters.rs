//! References to parameters, `#{name}`, which are replaced before any expression is parsed.

use std::collections::HashMap;
use std::fmt;

use super::ParseError;

/// The names that are fixed when a component is scheduled.
#[derive(Default, Clone, Debug)]
pub struct Bindings {
    pub parameters: HashMap<String, Parameter>,
    /// The group variables of NiFi 1.x. They are looked up after attributes and before the environment.
    pub variables: HashMap<String, String>,
}

#[derive(Default, Clone)]
pub struct Parameter {
    pub value: Option<String>,
    pub sensitive: bool,
}

impl fmt::Debug for Parameter {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if self.sensitive { formatter.write_str("(sensitive)") } else { self.value.fmt(formatter) }
    }
}

impl Bindings {
    /// Replaces each `#{name}` in the value of a property that has no Expression Language.
    pub fn substitute(&self, text: &str) -> Result<String, ParseError> {
        Ok(self.replace(text, Reach::Everywhere)?.0)
    }

    /// The text with its references replaced, and whether any of them was sensitive.
    pub(super) fn replace(&self, text: &str, reach: Reach) -> Result<(String, bool), ParseError> {
        let (mut replaced, mut sensitive) = (String::new(), false);
        for piece in pieces(text, reach) {
            match piece {
                Piece::Literal(literal) => replaced.push_str(literal),
                Piece::Reference(name) => {
                    let parameter = self.parameter(name)?;
                    let value = parameter.value.as_ref();
                    replaced.push_str(value.ok_or_else(|| ParseError::UnsetParameter { name: name.to_owned() })?);
                    sensitive |= parameter.sensitive;
                }
            }
        }
        Ok((replaced, sensitive))
    }

    pub(super) fn parameter(&self, name: &str) -> Result<&Parameter, ParseError> {
        self.parameters.get(name).ok_or_else(|| ParseError::UnknownParameter { name: name.to_owned() })
    }
}

/// The parameters that a property's value refers to, inside expressions or not, each once.
pub fn parameter_references(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    for piece in pieces(text, Reach::Everywhere) {
        if let Piece::Reference(name) = piece
            && !names.iter().any(|known| known == name)
        {
            names.push(name.to_owned());
        }
    }
    names
}

/// The text without the references that lie outside its expressions.
pub(super) fn without_references(text: &str) -> String {
    let pieces = pieces(text, Reach::OutsideExpressions).into_iter();
    pieces.map(|piece| if let Piece::Literal(literal) = piece { literal } else { "" }).collect()
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Everywhere,
    OutsideExpressions,
}

enum Piece<'a> {
    Literal(&'a str),
    Reference(&'a str),
}

/// Cuts text at its references. Before a brace, each `##` stands for one `#`.
fn pieces(text: &str, reach: Reach) -> Vec<Piece<'_>> {
    let bytes = text.as_bytes();
    let mut pieces = Vec::new();
    let (mut done, mut depth, mut odd_dollars) = (0, 0_usize, false);
    let last_close = text.rfind('}').unwrap_or(0);
    for (at, &byte) in bytes[..last_close].iter().enumerate() {
        match byte {
            _ if at < done => {}
            b'$' if reach == Reach::OutsideExpressions => odd_dollars = !odd_dollars,
            b'{' if depth > 0 || (odd_dollars && bytes[at - 1] == b'$') => depth += 1,
            b'}' if depth > 0 => {
                depth -= 1;
                odd_dollars &= depth > 0;
            }
            b'{' if at > 0 && bytes[at - 1] == b'#' => {
                let hashes = bytes[..at].iter().rev().take_while(|&&byte| byte == b'#').count();
                let close = text[at..].find('}').map_or(last_close, |offset| at + offset);
                let piece = match hashes % 2 {
                    0 => Some(Piece::Literal(&text[at..=close])),
                    _ => unquoted(&text[at + 1..close]).map(Piece::Reference),
                };
                if let Some(piece) = piece {
                    pieces.extend([Piece::Literal(&text[done..at - hashes.div_ceil(2)]), piece]);
                    done = close + 1;
                }
            }
            _ => {}
        }
    }
    pieces.push(Piece::Literal(&text[done..]));
    pieces
}

/// A name may stand in single quotes. With a quote anywhere else it is no reference.
fn unquoted(name: &str) -> Option<&str> {
    let bare = name.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).unwrap_or(name);
    (!bare.contains('\'')).then_some(bare)
}
