//! Processors that search, edit, divide and encode content as text or as bytes.

mod extract_text;
mod replace_text;
mod route_on_content;
mod split_text;

use std::io;
use std::ops::Deref;

use crate::expression;
use crate::java::regex::{self, Regex};
use crate::prelude::*;

#[rustfmt::skip]
pub const TYPES: &[crate::component::ProcessorType] = &[
    extract_text::ExtractText::TYPE,
    replace_text::ReplaceText::TYPE,
    route_on_content::RouteOnContent::TYPE,
    split_text::SplitText::TYPE,
];

/// The content's first bytes, up to `limit`.
fn head(file: &FlowFile, limit: DataSize) -> io::Result<bytes::Bytes> {
    file.content().slice(0..file.size().min(limit.0)).bytes()
}

/// All of the content, if it fits in the "Maximum Buffer Size".
fn whole(file: &FlowFile, limit: DataSize) -> Result<bytes::Bytes> {
    if file.size() > limit.0 {
        return Err(Error::Data(format!("the content is larger than the Maximum Buffer Size of {} bytes", limit.0)));
    }
    Ok(file.content().bytes()?)
}

/// The regular expression for one FlowFile. What its expressions give is matched literally.
fn pattern_for<'a>(pattern: &'a Expr<Regex>, file: &FlowFile) -> Result<impl Deref<Target = Regex> + use<'a>> {
    pattern.eval_with(expression::Context { decorator: Some(&regex::quote), ..file.into() })
}
