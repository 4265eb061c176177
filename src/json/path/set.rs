//! Answers several paths in one pass over the text.

use std::borrow::Cow;

use super::walk::Key;
use super::{JsonPath, PathError, Step};
use crate::json::parse::{self, Reader};
use crate::json::{ParseError, Syntax, Value};

/// Paths that are read from the same document.
///
/// When each is a plain chain of names and indexes, the text is checked in full but only the matches are built.
#[derive(Debug, Clone, Default)]
pub struct PathSet {
    paths: Vec<JsonPath>,
    plain: Option<Node>,
}

type Answer = Result<Value, PathError>;

impl PathSet {
    pub fn new(paths: impl IntoIterator<Item = JsonPath>) -> Self {
        let paths: Vec<_> = paths.into_iter().collect();
        let plain = paths
            .iter()
            .enumerate()
            .try_fold(Node::default(), |mut root, (slot, path)| root.insert(&path.path.steps, slot).map(|()| root));
        Self { paths, plain }
    }

    /// What [`JsonPath::read`] gives for each path on the first value in `text`, and the text after that value.
    pub fn read<'a>(&self, text: &'a str, syntax: Syntax) -> Result<(Vec<Answer>, &'a str), ParseError> {
        let Some(root) = &self.plain else {
            let (document, rest) = syntax.parse_first(text)?;
            return Ok((self.paths.iter().map(|path| path.read(&document).map(Cow::into_owned)).collect(), rest));
        };
        let mut answers: Vec<_> = self.paths.iter().map(|_| Err(PathError::NotFound)).collect();
        let ((), rest) = syntax.read(text, |reader| root.read(reader, &mut answers))?;
        Ok((answers, rest))
    }
}

/// A place in the document that some path passes through.
#[derive(Debug, Clone, Default)]
struct Node {
    children: Vec<(Key, Node)>,
    /// The paths that end here.
    ending: Vec<usize>,
    /// The paths that go on from here.
    passing: Vec<usize>,
}

impl Node {
    /// Returns `None` for a path that is not plain.
    fn insert(&mut self, steps: &[Step], slot: usize) -> Option<()> {
        let key = match steps.first() {
            None => {
                self.ending.push(slot);
                return Some(());
            }
            Some(Step::Names(names)) if names.len() == 1 => Key::Name(names[0].clone()),
            Some(Step::Indexes(indexes)) if indexes.len() == 1 => Key::Index(indexes[0].try_into().ok()?),
            Some(_) => return None,
        };
        self.passing.push(slot);
        let at = self.children.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
            self.children.push((key, Self::default()));
            self.children.len() - 1
        });
        self.children[at].1.insert(&steps[1..], slot)
    }

    fn read(&self, reader: &mut Reader<'_>, answers: &mut [Answer]) -> parse::Step {
        if let Some((&first, others)) = self.ending.split_first() {
            let start = reader.clone();
            answers[first] = Ok(reader.value()?);
            others.iter().for_each(|&slot| answers[slot] = answers[first].clone());
            if self.passing.is_empty() {
                return Ok(());
            }
            *reader = start;
        }
        // Of a name that is written twice, the last counts, so what an earlier one gave is forgotten.
        self.passing.iter().for_each(|&slot| answers[slot] = Err(PathError::NotFound));
        match reader.peek() {
            b'{' => reader.object(|reader, name| {
                self.read_child(|key| matches!(key, Key::Name(wanted) if wanted == name), reader, answers)
            }),
            b'[' => {
                let mut count = 0;
                reader.array(|reader| {
                    count += 1;
                    self.read_child(|key| *key == Key::Index(count - 1), reader, answers)
                })
            }
            _ => reader.skip(),
        }
    }

    #[inline]
    fn read_child(&self, is: impl Fn(&Key) -> bool, reader: &mut Reader<'_>, answers: &mut [Answer]) -> parse::Step {
        match self.children.iter().find(|(key, _)| is(key)) {
            Some((_, child)) => child.read(reader, answers),
            None => reader.skip(),
        }
    }
}
