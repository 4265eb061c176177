//! Records as XML elements.

mod infer;
mod reader;
mod windows_events;
mod writer;

pub use infer::infer;
pub use reader::{Reading, XmlReader};
pub use windows_events::WindowsEventReader;
pub use writer::{Arrays, Writing, XmlWriter};

use super::Error;

impl From<crate::xml::Error> for Error {
    fn from(error: crate::xml::Error) -> Self {
        match error {
            crate::xml::Error::Io(error) => Self::Io(error),
            malformed => Self::data(malformed),
        }
    }
}
