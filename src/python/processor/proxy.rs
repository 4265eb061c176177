//! A Python processor as the engine sees it: it takes FlowFiles, and routes them by their outcomes.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::dispatch::Dispatcher;
use super::protocol::{Delivery, Exception, Outcome, Output};
use super::records::Records;
use super::script::Script;
use crate::component::{Context, Level, Processor, Relationship, Result, Session, StateMap, StateScope, TransitKind};
use crate::flowfile::{Attributes, Content, FILENAME, FlowFile};

const FAILURE: Relationship = Relationship::fixed("failure");
pub const ORIGINAL: Relationship = Relationship::fixed("original");

/// The most FlowFiles in one trigger.
pub const MOST_FILES: usize = 256;
/// A trigger takes no more FlowFiles once their content adds up to this.
const MOST_BYTES: u64 = 64 << 20;

pub struct Proxy {
    dispatcher: Dispatcher,
    subject: Subject,
    relationships: Vec<Relationship>,
    started: bool,
}

/// What the processor works on.
pub enum Subject {
    FlowFiles,
    Records(Records),
    Session(Script),
}

impl Proxy {
    pub fn new(dispatcher: Dispatcher, subject: Subject, relationships: Vec<Relationship>) -> Self {
        Self { dispatcher, subject, relationships, started: false }
    }

    fn take(&self, session: &mut Session) -> Vec<FlowFile> {
        let wanted = session.batch_size().min(MOST_FILES);
        let most = self.dispatcher.manner.batch_size.map_or(wanted, |size| size * (wanted / size).max(1));
        let (mut files, mut bytes) = (Vec::with_capacity(most.min(session.waiting())), 0);
        while files.len() < most
            && (bytes < MOST_BYTES || files.len() < self.dispatcher.lanes())
            && let Some(file) = session.take()
        {
            bytes += file.size();
            files.push(file);
        }
        files
    }

    fn halt(&mut self) {
        if std::mem::take(&mut self.started) {
            self.dispatcher.instance.stop();
        }
    }
}

impl Processor for Proxy {
    fn relationships(&self, _declared: Vec<Relationship>) -> Vec<Relationship> {
        self.relationships.clone()
    }

    fn start(&mut self, _context: &Context) -> Result<()> {
        self.halt();
        self.dispatcher.instance.start(&self.dispatcher.settings)?;
        self.started = true;
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        match &self.subject {
            Subject::FlowFiles => self.transform(session)?,
            Subject::Records(records) => records.trigger(&self.dispatcher, session)?,
            Subject::Session(script) => script.trigger(&self.dispatcher, session)?,
        }
        if self.dispatcher.instance.site.backed_off.swap(false, Ordering::Relaxed) {
            session.back_off();
        }
        Ok(())
    }

    fn stop(&mut self, _context: &Context) {
        self.halt();
    }
}

impl Proxy {
    fn transform(&self, session: &mut Session) -> Result<()> {
        let manner = &self.dispatcher.manner;
        let files = if manner.source { Vec::new() } else { self.take(session) };
        if files.is_empty() && !manner.source {
            return Ok(());
        }
        check_unchanged(&files)?;

        let shipped = &self.dispatcher.instance.python_type.declaration.shipped;
        let scope = shipped.as_ref().and_then(|spec| spec.state.as_ref()).map_or(StateScope::Local, |it| it.scope);
        let state = manner.stateful.then(|| StateMap::clone(&session.state(scope)));
        let done = self.dispatcher.run(&files, state, session.overlap())?;
        session.reserve(2 * files.len());
        let mut files = files.into_iter();
        for outcome in done.outcomes {
            match files.next() {
                Some(file) => route(session, file, outcome, self.relationships.contains(&ORIGINAL)),
                None => create(session, outcome),
            }
        }
        files.rev().for_each(|file| session.put_back(file));

        if let Some(state) = done.state {
            session.set_state(scope, state);
        }
        if done.has_more {
            session.has_more();
        }
        for receipt in done.receipts {
            session.on_commit(move || receipt.commit());
        }
        Ok(())
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.halt();
    }
}

/// Only a shipped type can be without `original`.
fn route(session: &mut Session, mut file: FlowFile, outcome: Outcome, has_original: bool) {
    match outcome {
        Outcome::Raised { traceback, exception } => fail(session, file, &traceback, exception),
        Outcome::Done(outputs) => match <[Output; 1]>::try_from(outputs) {
            Ok([output]) if !has_original || output.remarks.failed || output.relationship == FAILURE.name() => {
                emit(session, file, output, TransitKind::Fetch);
            }
            Ok([output]) => {
                let original = if session.is_seen(ORIGINAL) { file.copy() } else { file.blank() };
                emit(session, file, output, TransitKind::Fetch);
                session.route(original, ORIGINAL);
            }
            Err(outputs) => {
                file.share();
                for output in outputs {
                    emit(session, file.child(file.content().clone()), output, TransitKind::Fetch);
                }
                if has_original { session.route(file, ORIGINAL) } else { session.remove(file) }
            }
        },
    }
}

/// Only this side knows what a borrowed file was like, and so whether it has changed.
pub fn check_unchanged(files: &[FlowFile]) -> Result<()> {
    let mut borrowed = files.iter().map(FlowFile::content).filter(|content| content.as_file().is_some());
    Ok(borrowed.try_for_each(|content| content.reader().map(drop))?)
}

pub fn fail(session: &mut Session, file: FlowFile, traceback: &str, exception: Exception) {
    let message = format_args!("FlowFile {:?}: {traceback}", file.get(FILENAME).unwrap_or_default());
    session.context().log_about(Level::Error, message, Some(file.uuid()), exception);
    session.route(file, FAILURE);
}

fn create(session: &mut Session, outcome: Outcome) {
    match outcome {
        Outcome::Raised { traceback, exception } => {
            session.context().log_about(Level::Error, traceback, None, exception);
        }
        Outcome::Done(outputs) => {
            for mut output in outputs {
                match output.remarks.messages.take() {
                    Some(messages) => deliver(session, Arc::unwrap_or_clone(messages), output),
                    None => emit(session, FlowFile::new(Content::default()), output, TransitKind::Receive),
                }
            }
        }
    }
}

fn deliver(session: &mut Session, messages: Vec<Delivery>, output: Output) {
    let mut shared: Attributes = output.attributes.into_iter().collect();
    shared.share();
    for message in messages {
        let file = message.into_file(&shared);
        if !output.remarks.uri.is_empty() {
            session.report(TransitKind::Receive, &file, &output.remarks.uri);
        }
        session.route(file, Relationship::named(output.relationship.clone()));
    }
}

/// `arrival` is what it is called if the content came from outside.
fn emit(session: &mut Session, mut file: FlowFile, output: Output, arrival: TransitKind) {
    let Output { relationship, attributes, content, remarks } = output;
    attributes.into_iter().for_each(|(name, value)| file.set(name, value));
    if let Some(content) = content {
        file.set_content(content);
    }
    if !remarks.uri.is_empty() {
        session.report(if remarks.sent { TransitKind::Send } else { arrival }, &file, remarks.uri);
    }
    let relationship = Relationship::named(relationship);
    if remarks.penalized { session.route_penalized(file, relationship) } else { session.route(file, relationship) }
}
