//! What one node says to another about a queue: a head with its length before it, and then each FlowFile's content.

use std::io::{self, BufRead, Cursor, Read};
use std::slice;
use std::sync::Arc;

use super::frames::{Framer, Unframer};
use crate::engine::durable::{
    Compression, Engine, Entry, Errand, Error, Id, Member, Passport, Request, Result, Verdict,
};
use crate::flowfile::ContentReader;

pub(super) fn compose(Errand { request, entries, compression, .. }: &Errand) -> Framer<'_> {
    let entries = if matches!(request, Request::Deliver(_)) { &entries[..] } else { &[] };
    let passports: Vec<_> = entries.iter().map(|entry| Passport::of(entry)).collect();
    let mut head = postcard::to_extend(&(request, passports), vec![0; 8]).expect("a head has only plain data");
    let length = head.len() as u64 - 8;
    head[..8].copy_from_slice(&length.to_le_bytes());
    let contents = Contents { entries: entries.iter(), current: None };
    Framer::new(vec![
        (Box::new(Cursor::new(head)), *compression != Compression::Nothing),
        (Box::new(contents), *compression == Compression::AttributesAndContent),
    ])
}

/// Acts on a peer's message as it comes, and gives the answer once that is on disk.
pub fn answer(engine: &Engine, sender: &Member, connection: &Id, body: &mut dyn Read) -> Result<Verdict> {
    let (mut stream, mut length, mut head) = (Unframer::new(body), [0; 8], Vec::new());
    stream.read_exact(&mut length).map_err(unreadable)?;
    stream.by_ref().take(u64::from_le_bytes(length)).read_to_end(&mut head).map_err(unreadable)?;
    match postcard::from_bytes::<(Request, Vec<Passport>)>(&head).map_err(unreadable)? {
        (Request::Deliver(ticket), passports) => {
            engine.receive_from_peer((sender, connection), ticket, passports, &mut stream)
        }
        (Request::Ask(number), _) => {
            stream.fill_buf().map_err(unreadable)?;
            engine.answer_peer((&sender.id, connection), number)
        }
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("the message cannot be read: {cause}"))
}

/// It has one file open at a time.
struct Contents<'a> {
    entries: slice::Iter<'a, Arc<Entry>>,
    current: Option<ContentReader>,
}

impl Read for Contents<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.current.as_mut().map_or(Ok(0), |reader| reader.read(buffer))?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let Some(entry) = self.entries.next() else { return Ok(0) };
            self.current = Some(entry.file.content().reader()?);
        }
    }
}
