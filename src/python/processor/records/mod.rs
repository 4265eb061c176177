//! Runs a processor that works on records. The flow's reader and writer stay in the engine.
//!
//! Records cross in batches. Each travels as a FlowFile with its parent's attributes, so that the dispatcher spreads
//! batches and survives crashes as it does for any other processor. Many small FlowFiles share a request, and a large
//! one takes as many as it needs, so memory does not follow its size.

mod arrow;
mod groups;
mod json;

use std::sync::Arc;

use serde::Deserialize;

use super::dispatch::Dispatcher;
use super::protocol::{Exception, Outcome};
use super::proxy::{MOST_FILES, ORIGINAL, fail};
use crate::component::records::RecordIo;
use crate::component::{Error, Result, Session};
use crate::flowfile::{Content, FlowFile, Text};
use crate::record::{RecordReader, Schema};
use groups::Groups;

/// Reading stops when there is this much for each lane to work on.
const READ_AHEAD: u64 = 1 << 20;

/// The form in which a processor takes and gives records.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    Dicts,
    /// With the most rows in a batch.
    Arrow(u64),
}

pub struct Records {
    pub io: RecordIo,
    pub form: Form,
}

/// One FlowFile on its way through.
struct Job {
    file: FlowFile,
    /// Until its last record has been read.
    reader: Option<Box<dyn RecordReader>>,
    schema: Arc<Schema>,
    read: u64,
    groups: Groups,
    fault: Option<Fault>,
}

enum Fault {
    Engine(Error),
    Processor(String, Exception),
}

/// The batches that have been read and not transformed, each with the index of its job.
#[derive(Default)]
struct Backlog {
    batches: Vec<FlowFile>,
    jobs: Vec<usize>,
    room: u64,
}

impl Records {
    pub fn trigger(&self, dispatcher: &Dispatcher, session: &mut Session) -> Result<()> {
        let room = READ_AHEAD * dispatcher.lanes() as u64;
        let (mut jobs, mut backlog) = (Vec::new(), Backlog { room, ..Backlog::default() });
        while backlog.room > 0
            && jobs.len() < session.batch_size().min(MOST_FILES)
            && let Some(file) = session.take()
        {
            let mut job = self.open(file);
            self.read(&mut job, jobs.len(), &mut backlog);
            jobs.push(job);
        }

        while !backlog.batches.is_empty() {
            let outcomes = dispatcher.run(&backlog.batches, None, None)?.outcomes;
            backlog.batches.drain(..outcomes.len());
            let mut latest = 0;
            for (at, outcome) in backlog.jobs.drain(..outcomes.len()).zip(outcomes) {
                self.write(&mut jobs[at], outcome, session);
                latest = at;
            }
            if !backlog.jobs.is_empty() {
                // Time is up. What has been begun is finished, and the rest waits for another trigger.
                jobs.drain(latest + 1..).rev().for_each(|job| session.put_back(job.file));
                backlog.jobs.retain(|&at| at == latest && jobs[at].fault.is_none());
                backlog.batches.truncate(backlog.jobs.len());
            }
            if backlog.jobs.is_empty() {
                let last = jobs.len() - 1;
                backlog.room = room;
                self.read(&mut jobs[last], last, &mut backlog);
            }
        }
        jobs.into_iter().try_for_each(|job| job.route(session))
    }

    fn open(&self, file: FlowFile) -> Job {
        let (reader, fault) = match self.io.reader.open(&file) {
            Ok(reader) => (Some(reader), None),
            Err(error) => (None, Some(Fault::Engine(error))),
        };
        let schema = reader.as_ref().map_or_else(Schema::empty, |reader| reader.schema().clone());
        Job { file, reader, schema, read: 0, groups: Groups::default(), fault }
    }

    /// Reads batches for as long as the job has records and the backlog has room.
    fn read(&self, job: &mut Job, at: usize, backlog: &mut Backlog) {
        while backlog.room > 0
            && let Some(reader) = &mut job.reader
        {
            let batch = match self.form {
                Form::Dicts => json::batch(&mut **reader),
                Form::Arrow(rows) => arrow::batch(&mut **reader, rows),
            };
            match batch {
                Ok(Some(Batch { content, count })) => {
                    backlog.room = backlog.room.saturating_sub(content.len());
                    job.read += count;
                    let mut batch = job.file.snapshot();
                    batch.set_content(content);
                    backlog.batches.push(batch);
                    backlog.jobs.push(at);
                }
                Ok(None) => job.reader = None,
                Err(error) => job.abandon(Fault::Engine(error.into())),
            }
        }
    }

    fn write(&self, job: &mut Job, outcome: Outcome, session: &Session) {
        match outcome {
            _ if job.fault.is_some() => {}
            Outcome::Done(outputs) => {
                let written = outputs.into_iter().try_for_each(|mut output| {
                    let content = output.content.take().unwrap_or_default();
                    let mut records = match self.form {
                        Form::Dicts => json::results(&content, &job.schema)?,
                        Form::Arrow(_) => arrow::results(&content)?,
                    };
                    job.groups.write(output, &mut *records, &*self.io.writer, &job.file, session)
                });
                if let Err(error) = written {
                    job.abandon(Fault::Engine(error));
                }
            }
            Outcome::Raised { traceback, exception } => job.abandon(Fault::Processor(traceback, exception)),
        }
    }
}

/// Some records, as they cross.
struct Batch {
    content: Content,
    count: u64,
}

impl Job {
    fn abandon(&mut self, fault: Fault) {
        (self.reader, self.groups, self.fault) = (None, Groups::default(), Some(fault));
    }

    fn route(self, session: &mut Session) -> Result<()> {
        let Self { mut file, read, groups, fault, .. } = self;
        file.share();
        match fault.map_or_else(|| groups.finish(&file).map_err(Fault::Engine), Err) {
            Ok((children, written)) => {
                children.into_iter().for_each(|(child, relationship)| session.route(child, relationship));
                session.route(file, ORIGINAL);
                session.count(Text::new_static("Records Read"), read as i64);
                session.count(Text::new_static("Record Written"), written as i64);
            }
            Err(Fault::Engine(error)) => session.fail_unless_cancelled(file, error)?,
            Err(Fault::Processor(traceback, exception)) => fail(session, file, &traceback, exception),
        }
        Ok(())
    }
}
