//! A `COPY ... FROM STDIN` in the text format.

use super::Postgres;
use crate::component::database::{Loader, SqlResult, push_text};
use crate::record::Value;

const COPY_CHUNK: usize = 64 << 10;

pub(super) struct Copying<'a> {
    connection: &'a mut Postgres,
    chunk: String,
}

impl<'a> Copying<'a> {
    pub fn new(connection: &'a mut Postgres) -> Self {
        Self { connection, chunk: String::new() }
    }

    fn put_chunk(&mut self) {
        self.connection.wire.put(b'd', |out| out.extend(self.chunk.as_bytes()));
        self.chunk.clear();
    }
}

impl Loader for Copying<'_> {
    fn value(&mut self, value: &Value) {
        if value.is_null() {
            return self.chunk.push_str("\\N\t");
        }
        let start = self.chunk.len();
        push_text(value, &mut self.chunk);
        if self.chunk.as_bytes()[start..].iter().any(|byte| matches!(byte, b'\\' | b'\t' | b'\n' | b'\r')) {
            let text = self.chunk.split_off(start).replace('\\', "\\\\");
            self.chunk.push_str(&text.replace('\t', "\\t").replace('\n', "\\n").replace('\r', "\\r"));
        }
        self.chunk.push('\t');
    }

    fn end_row(&mut self) -> SqlResult<()> {
        self.chunk.pop();
        self.chunk.push('\n');
        if self.chunk.len() < COPY_CHUNK {
            return Ok(());
        }
        self.put_chunk();
        self.connection.wire.send()
    }

    fn finish(mut self: Box<Self>) -> SqlResult<()> {
        self.put_chunk();
        self.connection.wire.put(b'c', |_| {});
        self.connection.drain(&mut ())
    }
}
