//! Rewrites large text on every core, a part at a time.
//!
//! Where a record begins cannot be known without reading all that comes before it, so each cut is a guess. The guess is
//! proved by the part before it, which reads without fault only if it ends where a record does.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::sync_channel;
use std::thread;

use super::{Record, RecordReader, RecordWriter, Result, TextOutput, Warning};
use crate::flowfile::Content;

/// Small enough that a part and what is made of it stay in the processor's cache.
const PART: u64 = 512 << 10;
/// A cut lies within this distance of the place that is wanted.
const REACH: u64 = 16 << 10;
/// What is made of a part is held in memory, so it may not outgrow this.
const LONGEST_OUTPUT: usize = 16 << 20;

/// Content whose records can be read from several places at once.
pub trait Divisible: Sync {
    fn content(&self) -> &Content;

    /// The first place in these bytes at which a record seems to end.
    fn guess_cut(&self, bytes: &[u8]) -> Option<usize>;

    /// Reads from the start or a true cut. The reader fails unless a record ends where the range does.
    fn open(&self, range: Range<u64>, warning: Warning) -> Result<Box<dyn RecordReader>>;
}

/// A writer whose text can be made in pieces.
pub trait TextWriter: RecordWriter {
    /// A writer for records that come after this one's, with a [held](TextOutput::held) output.
    fn sequel(&self) -> Box<dyn TextWriter>;

    fn output(&mut self) -> &mut TextOutput;
}

/// How far [`rewrite_in_parts`] came.
pub struct Progress {
    pub records: u64,
    pub is_complete: bool,
}

/// Writes the records after the first, which the writer has had, each as `change` leaves it.
///
/// It stops before a part with a wrong cut, an error, a warning or a record that `change` refuses. Reading on in order
/// then gives the exact message.
pub fn rewrite_in_parts(
    source: &dyn Divisible,
    writer: &mut dyn TextWriter,
    change: impl FnMut(&mut Record) -> bool + Clone + Send,
) -> Result<Progress> {
    let parts = source.content().len() / PART;
    let cores = thread::available_parallelism().map_or(1, usize::from).min(parts as usize);
    thread::scope(|scope| {
        let mut lanes = Vec::new();
        for lane in 0..cores as u64 {
            let (mut sequel, mut change, (sender, receiver)) = (writer.sequel(), change.clone(), sync_channel(2));
            let rewrite = move || {
                let mut own = (lane..parts).step_by(cores);
                own.try_for_each(|part| sender.send(rewrite_part(source, part, &mut *sequel, &mut change)?).ok())
            };
            let thread = thread::Builder::new().name("headrace-part".into()).stack_size(crate::STACK_SIZE);
            thread.spawn_scoped(scope, rewrite)?;
            lanes.push(receiver);
        }
        let mut records = 0;
        for lane in lanes.iter().cycle().take(parts as usize) {
            let Ok((text, count)) = lane.recv() else { return Ok(Progress { records, is_complete: false }) };
            writer.output().append(&text)?;
            records += count;
        }
        Ok(Progress { records, is_complete: parts > 0 })
    })
}

/// The part's text, and how many records that has.
fn rewrite_part(
    source: &dyn Divisible,
    part: u64,
    writer: &mut dyn TextWriter,
    mut change: impl FnMut(&mut Record) -> bool,
) -> Option<(String, u64)> {
    let doubted = Arc::new(AtomicBool::new(false));
    let warning = Warning::new({
        let doubted = doubted.clone();
        move |_| doubted.store(true, Ordering::Relaxed)
    });
    let mut reader = source.open(cut(source, part)?..cut(source, part + 1)?, warning).ok()?;
    let (mut record, mut count) = (Record::default(), 0);
    if part == 0 && !reader.read(&mut record).ok()? {
        return None;
    }
    while reader.read(&mut record).ok()? {
        if !change(&mut record) || writer.write(&record).is_err() || writer.output().text.len() > LONGEST_OUTPUT {
            return None;
        }
        count += 1;
    }
    let text = &mut writer.output().text;
    let text = std::mem::replace(text, String::with_capacity(text.capacity()));
    (!doubted.load(Ordering::Relaxed)).then_some((text, count))
}

/// Where a part begins. The last takes in what is left over.
fn cut(source: &dyn Divisible, part: u64) -> Option<u64> {
    let (content, wanted) = (source.content(), part * PART);
    match part {
        0 => Some(0),
        _ if wanted + PART > content.len() => Some(content.len()),
        _ => Some(wanted + source.guess_cut(&content.slice(wanted..wanted + REACH).bytes().ok()?)? as u64),
    }
}
