//! Names with `*` in them.

use std::cmp::Reverse;

use smol_str::SmolStr;

/// A name in which each `*` stands for one character or more. A lone `*` matches the empty name too.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Pattern {
    /// The text around the stars.
    parts: Vec<SmolStr>,
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        Self { parts: text.split('*').map(SmolStr::new).collect() }
    }

    pub fn is_literal(&self) -> bool {
        self.parts.len() == 1
    }

    pub fn is_any(&self) -> bool {
        matches!(&self.parts[..], [before, after] if before.is_empty() && after.is_empty())
    }

    pub fn matches(&self, name: &str) -> bool {
        self.scan(name, |_| {}).is_some()
    }

    /// What each star matched. A lone `*` has no groups.
    pub fn captures(&self, name: &str) -> Option<Vec<SmolStr>> {
        let mut groups = Vec::new();
        self.scan(name, |group| groups.push(group.into())).map(|()| groups)
    }

    /// Each star but the last takes as little as it can.
    fn scan(&self, name: &str, mut capture: impl FnMut(&str)) -> Option<()> {
        let [prefix, middle @ .., suffix] = &self.parts[..] else {
            return (self.parts[0] == name).then_some(());
        };
        if self.is_any() {
            return Some(());
        }
        let mut rest = name.strip_prefix(prefix.as_str())?.strip_suffix(suffix.as_str())?;
        for part in middle {
            let first = rest.chars().next()?.len_utf8();
            let end = first + rest[first..].find(part.as_str())?;
            capture(&rest[..end]);
            rest = &rest[end + part.len()..];
        }
        (!rest.is_empty()).then(|| capture(rest))
    }

    /// Patterns are tried in this order: more stars first (counting up to three), then longer ones, and `*` last.
    pub fn precedence(&self) -> (Reverse<usize>, Reverse<usize>, String) {
        let text = self.parts.join("*");
        (Reverse(self.parts.len().min(4)), Reverse(text.chars().count()), text)
    }
}
