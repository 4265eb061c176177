//! Virtual tables: the records of a reader, and the elements of an array. A value is converted when SQLite asks for it.

// rusqlite's traits are unsafe because SQLite needs its own struct at the start of each of ours, which `repr(C)` ensures.
#![allow(unsafe_code)]

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_int};
use std::sync::Arc;

use rusqlite::vtab::{Context, Filters, IndexConstraintOp, IndexInfo, Module, VTab, VTabConnection, VTabCursor};
use rusqlite::{Connection, ffi};

use super::Shared;
use crate::record::{Record, RecordReader, Value};
use crate::sql::plan::Plan;
use crate::sql::types::Type;
use crate::sql::{Error, Result};

/// The hidden column through which an array is given, after those of its element and its number.
const ARRAY_COLUMN: c_int = 2;

pub fn register(connection: &Connection, plan: &Plan, shared: &Arc<Shared>) -> Result<()> {
    const MODULE: Module<Table> = Module::eponymous_only_module();
    for (at, (_, schema)) in plan.schemas.iter().enumerate() {
        let kinds = schema.fields().iter().map(|field| Type::of_field(&field.data_type)).collect();
        let layout = Layout { shared: shared.clone(), source: Some(at), kinds };
        connection.create_module(format!("source{at}").as_str(), &MODULE, Some(layout))?;
    }
    for (at, element) in plan.unnested.iter().enumerate() {
        let layout = Layout { shared: shared.clone(), source: None, kinds: vec![element.clone(), Type::INT] };
        connection.create_module(format!("elements{at}").as_str(), &MODULE, Some(layout))?;
    }
    Ok(())
}

#[derive(Clone)]
struct Layout {
    shared: Arc<Shared>,
    /// Which reader gives the rows. With none, an array does.
    source: Option<usize>,
    kinds: Vec<Type>,
}

#[repr(C)]
struct Table {
    base: ffi::sqlite3_vtab,
    layout: Layout,
}

// SAFETY: only SQLite follows the pointers in `base`, and a connection is used by one thread at a time.
unsafe impl Send for Table {}

unsafe impl VTab for Table {
    type Aux = Layout;
    type Cursor<'a> = Cursor<'a>;

    fn connect(
        _: &mut VTabConnection,
        layout: Option<&Layout>,
        _: &str,
        _: &str,
        _: &str,
        _: &[&str],
    ) -> rusqlite::Result<(Cow<'static, CStr>, Self)> {
        let layout = layout.ok_or(rusqlite::Error::InvalidQuery)?.clone();
        let columns: String = (0..layout.kinds.len()).map(|at| format!("c{at}, ")).collect();
        let declaration = CString::new(format!("CREATE TABLE x({columns}argument HIDDEN)"))?;
        Ok((declaration.into(), Self { base: ffi::sqlite3_vtab::default(), layout }))
    }

    fn best_index(&self, index: &mut IndexInfo) -> rusqlite::Result<bool> {
        if self.layout.source.is_some() {
            // A reader cannot tell how many records it has. Taking them for many makes SQLite index a join.
            index.set_estimated_rows(1_000_000);
            index.set_estimated_cost(1e6);
            return Ok(true);
        }
        let array = index.constraints().position(|constraint| {
            let is_equality = constraint.operator() == IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_EQ;
            constraint.column() == ARRAY_COLUMN && constraint.is_usable() && is_equality
        });
        if let Some(mut usage) = array.map(|at| index.constraint_usage(at)) {
            usage.set_argv_index(1);
            usage.set_omit(true);
        }
        index.set_estimated_cost(10.0);
        Ok(array.is_some())
    }

    fn open<'a>(&'a self) -> rusqlite::Result<Cursor<'a>> {
        Ok(Cursor {
            base: Default::default(),
            layout: &self.layout,
            rows: Rows::Elements(Vec::new()),
            place: 0,
            ended: true,
        })
    }
}

enum Rows {
    Records(Box<dyn RecordReader>, Record),
    Elements(Vec<Value>),
}

#[repr(C)]
struct Cursor<'a> {
    base: ffi::sqlite3_vtab_cursor,
    layout: &'a Layout,
    rows: Rows,
    /// The number of the current row, from 1.
    place: usize,
    ended: bool,
}

impl Cursor<'_> {
    fn start(&self, arguments: &Filters) -> Result<Rows> {
        let Layout { shared, source, .. } = self.layout;
        Ok(match (source, arguments.iter().next()) {
            (Some(source), _) => {
                let reader = shared.readers.lock()[*source].take();
                Rows::Records(
                    reader.ok_or_else(|| Error::unsupported("a second pass over a table here"))?,
                    Record::default(),
                )
            }
            (None, array) => {
                let array = array.map(|array| shared.codec.decode(array, &Type::Any)).transpose()?.unwrap_or_default();
                Rows::Elements(array.as_array().unwrap_or_default().into_owned())
            }
        })
    }
}

unsafe impl VTabCursor for Cursor<'_> {
    fn filter(&mut self, _: c_int, _: Option<&CStr>, arguments: &Filters) -> rusqlite::Result<()> {
        (self.rows, self.place) = (self.start(arguments).map_err(|error| self.layout.shared.fail(error))?, 0);
        self.next()
    }

    fn next(&mut self) -> rusqlite::Result<()> {
        self.place += 1;
        self.ended = match &mut self.rows {
            Rows::Records(reader, record) => !reader.read(record).map_err(|error| self.layout.shared.fail(error))?,
            Rows::Elements(items) => self.place > items.len(),
        };
        Ok(())
    }

    fn eof(&self) -> bool {
        self.ended
    }

    fn column(&self, context: &mut Context, column: c_int) -> rusqlite::Result<()> {
        let (Layout { shared, kinds, .. }, at) = (self.layout, column as usize);
        let value = match &self.rows {
            _ if at >= kinds.len() => return Ok(()),
            Rows::Records(reader, record) => record.value_for(at, &reader.schema().fields()[at]),
            Rows::Elements(items) if at == 0 => &items[self.place - 1],
            Rows::Elements(_) => return context.set_result(self.place as i64),
        };
        context.set_result(shared.codec.encode(value, &kinds[at]).map_err(|error| shared.fail(error))?)
    }

    fn rowid(&self) -> rusqlite::Result<i64> {
        Ok(self.place as i64)
    }
}
