//! Reads the rows of a table that may have damaged pages, and steps over those.

use rusqlite::{Connection, Row, Statement};

use crate::engine::durable::Result;

/// Past damage, each probe goes further by this part of the distance so far. So it takes few to cross any gap.
const STRIDE: i64 = 256;

/// Visits the rows in the order of their keys, and says whether it came to all of them.
///
/// Column 0 is the key. `starts` are the keys, in order, at which a run of rows may begin after a wide gap.
pub fn scan(
    database: &Connection,
    (table, columns): (&str, &str),
    starts: &[i64],
    mut visit: impl FnMut(&Row) -> Result<()>,
) -> Result<bool> {
    let query = format!("SELECT rowid, {columns} FROM {table} WHERE rowid BETWEEN ?1 AND ?2 ORDER BY rowid");
    let Ok(mut statement) = database.prepare(&query) else { return Ok(false) };
    let firsts = [0].into_iter().chain(starts.iter().copied());
    let lasts = starts.iter().map(|start| start - 1).chain([i64::MAX - 1]);
    let mut whole = true;
    for (first, last) in firsts.zip(lasts) {
        let mut from = Some(first);
        while let Some(failed) = from.map(|from| read(&mut statement, from, last, &mut visit)).transpose()?.flatten() {
            whole = false;
            from = resume(&mut statement, failed, last);
        }
    }
    Ok(whole)
}

/// Gives the key from which it could not read on, if there is one.
fn read(
    statement: &mut Statement,
    mut from: i64,
    last: i64,
    visit: &mut dyn FnMut(&Row) -> Result<()>,
) -> Result<Option<i64>> {
    let mut rows = statement.query([from, last])?;
    loop {
        match rows.next().map(|row| row.map(|row| (row, row.get::<_, i64>(0)))) {
            Ok(None) => return Ok(None),
            Ok(Some((row, Ok(key)))) if (from..=last).contains(&key) => {
                visit(row)?;
                from = key + 1;
            }
            _ => return Ok(Some(from)),
        }
    }
}

/// The first key after `failed` from which reading works again.
fn resume(statement: &mut Statement, failed: i64, last: i64) -> Option<i64> {
    let mut works = |from: i64| match statement.query_row([from, last], |row| row.get::<_, i64>(0)) {
        Ok(key) => (from..=last).contains(&key),
        Err(error) => matches!(error, rusqlite::Error::QueryReturnedNoRows),
    };
    let (mut bad, mut good) = (failed, failed);
    while good == failed || !works(good) {
        if good >= last {
            return None;
        }
        (bad, good) = (good, good.saturating_add(1 + (good - failed) / STRIDE).min(last));
    }
    while good - bad > 1 {
        let middle = bad + (good - bad) / 2;
        (bad, good) = if works(middle) { (bad, middle) } else { (middle, good) };
    }
    Some(good)
}
