//! A short cut for the commonest paths that compute a value: they join string fields and literals, or change their case.

use super::evaluate::Node;
use super::{MAX_TEXT_SIZE, RecordPath};
use crate::record::{DataType, Record, Value};

impl RecordPath {
    /// The one string that the path gives, made in `buffer`. `None` if that takes a selection to find out.
    #[inline]
    pub fn plain_text<'b>(&self, record: &Record, buffer: &'b mut String) -> Option<&'b str> {
        buffer.clear();
        append(&self.0.0, record, buffer).map(|()| &**buffer)
    }
}

fn append(node: &Node, record: &Record, out: &mut String) -> Option<()> {
    let Node::Call(function, arguments) = node else {
        return text(node, record)
            .filter(|text| out.len() + text.len() <= MAX_TEXT_SIZE)
            .map(|text| out.push_str(text));
    };
    let (start, recase) = (
        out.len(),
        match function.name {
            "concat" => None,
            "toUpperCase" => Some(str::make_ascii_uppercase as fn(&mut str)),
            "toLowerCase" => Some(str::make_ascii_lowercase as _),
            _ => return None,
        },
    );
    arguments.iter().try_for_each(|argument| append(argument, record, out))?;
    recase.map_or(Some(()), |recase| out[start..].is_ascii().then(|| recase(&mut out[start..])))
}

#[inline]
fn text<'a>(node: &'a Node, record: &'a Record) -> Option<&'a str> {
    let value: &Value = match node {
        Node::Literal(literal) => &literal.value,
        _ => {
            let position = node.child()?.position(record.schema())?;
            matches!(record.schema().fields()[position].data_type, DataType::String).then(|| record.at(position))?
        }
    };
    value.as_str()
}
