//! Turns what a task's sessions did into entries for the queues, fates for its input, and provenance.

use std::sync::Arc;

use indexmap::IndexMap;

use super::entry::{Entry, Lineage};
use super::provenance::{EventKind, Particulars, Recorder};
use super::shared::Shared;
use super::store::Shelf;
use super::task::{Fate, Outcome, Sessions, Task};
use super::{Error, Id, Moment, Result};
use crate::component::{Routed, StateWrite, Transit, TransitKind, Work};
use crate::flowfile::{FlowFile, Origin, Text};

pub struct Routing<'a> {
    task: &'a Task,
    recorder: Recorder<'a>,
    /// By `uuid`.
    fates: IndexMap<&'a str, (&'a Arc<Entry>, Fate), foldhash::fast::RandomState>,
    outcome: &'a mut Outcome,
}

impl<'a> Routing<'a> {
    pub fn route(shared: &'a Shared, task: &'a Task, mut sessions: Sessions, outcome: &'a mut Outcome) -> Result<()> {
        let station = &task.active.station;
        let routed = sessions.finished.routed.iter_mut();
        let queued = routed.filter(|routed| !task.exits[routed.relationship].is_empty()).map(|routed| &mut routed.file);
        let retried = sessions.retries.iter_mut().map(|(file, _)| file);
        let file = shared.vault.keep(queued.chain(retried).chain(&mut sessions.left))?;

        let recorder = Recorder::new(shared, station.recipe.context.component(), file).expecting(task.input.len());
        let fates = task.input.iter().map(|entry| (entry.file.uuid_str(), (entry, Fate::Returned(Moment::default()))));
        let mut routing = Self { task, recorder, fates: fates.collect(), outcome };
        routing.finished(sessions.finished, &sessions.uuids)?;

        let now = routing.recorder.now;
        for uuid in &sessions.failed {
            routing.decide(uuid, Fate::Returned(now + station.settings.penalty))?;
        }
        for (file, pause) in sessions.retries {
            routing.put_back(file, now + pause)?;
        }
        sessions.left.into_iter().try_for_each(|file| routing.put_back(file, Moment::default()))?;

        routing.outcome.fates = routing.fates.into_values().map(|(entry, fate)| (entry.clone(), fate)).collect();
        routing.outcome.provenance = routing.recorder.finish();
        // Here it holds up this processor alone, and in the commit it would hold up every source.
        Shelf::fill(&shared.vault, &routing.outcome.provenance);
        Ok(())
    }

    fn finished(&mut self, work: Work, taken: &[Text]) -> Result<()> {
        taken.iter().try_for_each(|uuid| self.decide(uuid, Fate::Held).map(drop))?;
        self.record_forks(&work.routed);
        let ended = work.removed.len() + work.routed.iter().filter(|routed| routed.origin.is_none()).count();
        if work.held > taken.len().saturating_sub(ended) {
            return Err(Error::Invalid("it holds a FlowFile that was never queued".into()));
        }
        let transits = Transits::new(work.transits);
        work.routed.into_iter().try_for_each(|routed| self.transfer(routed, &transits))?;
        for uuid in &work.removed {
            let entry = self.decide(uuid, Fate::Done)?;
            self.record_sends(&entry.file, entry.lineage, Some(entry), transits.of(uuid));
            self.recorder.note(EventKind::Drop, self.source(entry), Particulars::because("The processor removed it"));
        }
        let context = &self.task.active.station.recipe.context;
        let own = work.state.into_iter().map(|(scope, state)| StateWrite { context: context.clone(), scope, state });
        self.outcome.states.extend(own.chain(work.inner_state));
        self.outcome.inner_progress |= work.inner_progress;
        self.outcome.counters.extend(work.counters);
        self.outcome.receipts.extend(work.acknowledgements);
        Ok(())
    }

    fn record_forks(&mut self, routed: &[Routed]) {
        let mut families = IndexMap::<_, Vec<_>, foldhash::fast::FixedState>::default();
        for Routed { file, origin, .. } in routed {
            match origin {
                Some(Origin::Forked(parent)) => families.entry((parent, false)).or_default().push(file.uuid()),
                Some(Origin::Cloned(parent)) => families.entry((parent, true)).or_default().push(file.uuid()),
                _ => {}
            }
        }
        for ((parent, cloned), children) in families {
            if let Some(parent) = self.entry(parent) {
                let kind = if cloned { EventKind::Clone } else { EventKind::Fork };
                self.recorder.note(kind, self.source(parent), Particulars::family(&[parent.file.uuid()], &children));
            }
        }
    }

    fn transfer(
        &mut self,
        Routed { file, relationship, origin, penalized }: Routed,
        transits: &Transits,
    ) -> Result<()> {
        let (task, uuid) = (self.task, file.uuid_str());
        let transits = transits.of(uuid);
        let (station, exits) = (&task.active.station, &task.exits[relationship]);
        let before = origin.is_none().then(|| self.decide(uuid, Fate::Done)).transpose()?;
        let parents = match &origin {
            Some(Origin::Forked(parent) | Origin::Cloned(parent)) => std::slice::from_ref(parent),
            Some(Origin::Joined(parents)) => parents,
            Some(Origin::Created) | None => &[],
        };
        let lineage = match before {
            Some(before) => self.recorder.carry(&file, before),
            None => {
                let parents: Vec<_> = parents.iter().filter_map(|parent| self.entry(parent)).collect();
                self.recorder.descend(&file, parents.iter().map(|parent| &***parent))
            }
        };

        let inbound = transits.iter().find(|transit| transit.kind != TransitKind::Send);
        let kind = match (inbound.map(|transit| transit.kind), &origin, before) {
            (_, Some(Origin::Joined(_)), _) => Some(EventKind::Join),
            (Some(TransitKind::Receive), ..) => Some(EventKind::Receive),
            (Some(_), ..) => Some(EventKind::Fetch),
            (None, Some(Origin::Created), _) => Some(EventKind::Create),
            (None, _, Some(before)) if !before.file.content().is(file.content()) => Some(EventKind::ContentModified),
            (None, _, Some(before)) if before.file.attributes() != file.attributes() => {
                Some(EventKind::AttributesModified)
            }
            (None, _, Some(_)) if station.relationships.len() > 1 && !exits.is_empty() => Some(EventKind::Route),
            _ => None,
        };
        let (source, name) = (before.map(|before| self.source(before)), station.relationships[relationship].name());
        if let Some(kind) = kind {
            let joined = (kind == EventKind::Join).then(|| [file.uuid()]);
            let family = joined.as_ref().map(|joined| Particulars::family(parents, joined)).unwrap_or_default();
            let transit_uri = inbound.map(|transit| transit.uri.as_str());
            let particulars = Particulars { relationship: Some(name), transit_uri, ..family };
            self.recorder.record((kind, &file, lineage), source, particulars);
        }
        self.record_sends(&file, lineage, before, transits);

        let Some((first, others)) = exits.split_first() else {
            let particulars = Particulars { relationship: Some(name), ..Particulars::because("Auto-terminated") };
            self.recorder.record((EventKind::Drop, &file, lineage), source, particulars);
            return Ok(());
        };
        let now = self.recorder.now;
        let penalized_until = if penalized { now + station.settings.penalty } else { Moment::default() };
        let mut send = |queue, file| {
            let entry = Entry { penalized_until, ..Entry::arriving(file, lineage, now) };
            self.outcome.arrivals.entry(queue).or_insert_with(|| Vec::with_capacity(task.input.len())).push(entry);
        };
        for queue in others {
            send(*queue, self.recorder.clone_of(&file, lineage, source));
        }
        send(*first, file);
        Ok(())
    }

    fn record_sends(
        &mut self,
        file: &FlowFile,
        lineage: Lineage,
        before: Option<&'a Arc<Entry>>,
        transits: &[Transit],
    ) {
        for transit in transits.iter().filter(|transit| transit.kind == TransitKind::Send) {
            let source = before.map(|before| self.source(before));
            self.recorder.record((EventKind::Send, file, lineage), source, Particulars::transit(&transit.uri));
        }
    }

    /// Returns a FlowFile to its place in its queue, with whatever has been changed about it.
    fn put_back(&mut self, file: FlowFile, penalized_until: Moment) -> Result<()> {
        let uuid = file.uuid();
        let before = self.decide(&uuid, Fate::Returned(penalized_until))?;
        if before.file.attributes() != file.attributes() || !before.file.content().is(file.content()) {
            let lineage = self.recorder.carry(&file, before);
            let entry = Entry { penalized_until, ..Entry::arriving(file, lineage, before.queued) };
            self.decide(&uuid, Fate::Replaced(Box::new(entry)))?;
        }
        Ok(())
    }

    /// The entry that a FlowFile was lent or held as.
    fn entry(&self, uuid: &str) -> Option<&'a Arc<Entry>> {
        self.fates.get(uuid).map(|(entry, _)| *entry).or_else(|| self.task.held.get(uuid))
    }

    fn decide(&mut self, uuid: &str, fate: Fate) -> Result<&'a Arc<Entry>> {
        if let Some((entry, decided)) = self.fates.get_mut(uuid) {
            *decided = fate;
            return Ok(entry);
        }
        let never_taken = || Error::Invalid("it gave back a FlowFile that it never took".into());
        let entry = self.task.held.get(uuid).ok_or_else(never_taken)?;
        self.fates.insert(entry.file.uuid_str(), (entry, fate));
        Ok(entry)
    }

    fn source(&self, entry: &'a Entry) -> (&'a Id, &'a Entry) {
        (&self.task.sources[&entry.key.queue()], entry)
    }
}

/// A task's transits, in the order of their FlowFiles' `uuid`. A source may report thousands.
struct Transits(Vec<Transit>);

impl Transits {
    fn new(mut all: Vec<Transit>) -> Self {
        all.sort_by(|one, other| one.flowfile.cmp(&other.flowfile));
        Self(all)
    }

    fn of(&self, uuid: &str) -> &[Transit] {
        let rest = &self.0[self.0.partition_point(|transit| transit.flowfile.as_str() < uuid)..];
        &rest[..rest.iter().take_while(|transit| transit.flowfile == uuid).count()]
    }
}
