//! Divides a property into a program's arguments. No shell is involved.

use crate::prelude::*;

/// Makes the next character an ordinary one. No argument can hold it, so it is free for this.
const ESCAPE: char = '\0';

#[derive(Clone, Copy)]
pub struct Delimiter(char);

impl Value for Delimiter {
    fn parse(text: &str) -> Result<Self, Cause> {
        text.parse().map(Self).map_err(|_| Cause::malformed(text, "one character"))
    }
}

impl Delimiter {
    /// Splits at the delimiter, tabs and line breaks, except between double quotes, which are dropped.
    pub fn split(self, text: &str) -> Vec<String> {
        let (mut arguments, mut argument, mut quoted) = (Vec::new(), String::new(), false);
        let mut letters = text.chars();
        while let Some(letter) = letters.next() {
            match letter {
                ESCAPE => argument.extend(letters.next()),
                _ if self.divides(letter) && !quoted => arguments.push(std::mem::take(&mut argument)),
                '"' => quoted = !quoted,
                _ => argument.push(letter),
            }
        }
        arguments.push(argument);
        arguments
    }

    /// The text in a form that [`Delimiter::split`] leaves as it is.
    pub fn protect(self, text: &str) -> String {
        let escape = |letter| (self.divides(letter) || letter == '"' || letter == ESCAPE).then_some(ESCAPE);
        text.chars().flat_map(|letter| escape(letter).into_iter().chain([letter])).collect()
    }

    fn divides(self, letter: char) -> bool {
        [self.0, '\t', '\r', '\n'].contains(&letter)
    }
}

/// Protected text as it was.
pub fn unprotect(text: &str) -> String {
    text.replace(ESCAPE, "")
}
