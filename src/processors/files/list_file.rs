use std::collections::HashSet;
use std::time::Instant;

use super::accounts::Accounts;
use super::listing::{Claims, Found, Selection};
use super::source::modified;
use crate::component::file_facts::SIZE;
use crate::component::records::RecordSetWriterFactory;
use crate::prelude::*;
use crate::record::{self, DataType, Field, Record, Schema};

const LISTED: &str = "listing.timestamp";
const PROCESSED: &str = "processed.timestamp";
const ID: &str = "id.";
const ENTITY: &str = "entity.";
/// Marks that entities are being tracked, even while there is none.
const TRACKING: &str = "entities.tracked";

processor! {
    /// Makes an empty FlowFile for each file in a folder that it has not listed before, oldest first. FetchFile gets
    /// the content.
    ///
    /// Unlike NiFi, it does not keep the newest files back for a later listing, since it remembers which of them it has
    /// listed. Entities are tracked in the processor's own state, which commits with the FlowFiles, and not in a cache.
    /// State is not cleared when the folder or a filter is changed.
    ListFile = spec(STANDARD)
        .source()
        .ignores("Distributed Cache Service")
        .keeps_state(StateScope::Local, "The latest time listed, and the files that had it. Kept by the cluster for a Remote directory.")
        .writes(FILENAME, "The file's name.")
        .writes(PATH, "Its folder, counted from the Input Directory, with a `/` at the end.")
        .writes("absolute.path", "Its folder in full.")
        .writes("file.*", "Its size and time of change; and its owner, group, permissions and other times, if asked for.");
    properties {
        selection: Selection = group(),
        /// How new files are told from those already listed.
        strategy: Strategy = key("Listing Strategy").formerly("listing-strategy").default("timestamps"),
        /// If set, a listing is one FlowFile, with a record for each file.
        writer: Option<Service<dyn RecordSetWriterFactory>> = key("Record Writer").formerly("record-writer"),
        /// Whether each node has a folder of its own.
        location: Location = key("Input Directory Location").default("Local"),
        /// Whether to add the owner, group, permissions and times of creation and last access.
        include_attributes: bool = key("Include File Attributes").default("true"),
        /// When tracking entities: files older than this are neither remembered nor listed.
        window: Env<Duration> = key("Entity Tracking Time Window").formerly("et-time-window").default("3 hours"),
        /// When tracking entities: what the first listing covers.
        initial: Initial = key("Entity Tracking Initial Listing Target").formerly("et-initial-listing-target").default("all"),
        /// Whether to log, at the debug level, how long each listing took.
        track_performance: bool = key("Track Performance").formerly("track-performance").default("false"),
        /// A listing that takes longer is warned of.
        max_listing_time: Env<Duration> = key("Max Directory Listing Time").formerly("max-listing-time").default("3 mins"),
        /// Has no effect.
        _precision: Precision = key("Target System Timestamp Precision").formerly("target-system-timestamp-precision").default("auto-detect"),
        /// Has no effect.
        _cache: Option<Text> = key("Entity Tracking State Cache").formerly("et-state-cache"),
        /// Has no effect.
        _node: Option<Text> = key("Entity Tracking Node Identifier").formerly("et-node-identifier").default("${hostname()}"),
        /// Has no effect.
        _max_tracked: Env<NonZeroU32> = key("Maximum Number of Files to Track").formerly("max-performance-metrics").default("100000"),
        /// Has no effect.
        _max_operation_time: Env<Duration> = key("Max Disk Operation Time").formerly("max-operation-time").default("10 secs"),
    }
    relationships {
        /// The listing.
        SUCCESS = "success",
    }
    state {
        claims: Claims,
    }
}

choices!(Strategy {
    /// Remember the latest time. A file that arrives with an older one is missed.
    Timestamps = "timestamps" shown "Tracking Timestamps",
    /// Remember the time and size of each recent file.
    Entities = "entities" shown "Tracking Entities",
    /// List every file every time.
    None = "none" shown "No Tracking",
});

choices!(Location {
    /// Each node keeps its own state.
    Local = "Local",
    /// The cluster keeps one state.
    Remote = "Remote",
});

choices!(Initial {
    Window = "window" shown "Tracking Time Window",
    All = "all" shown "All Available",
});

choices!(Precision {
    Auto = "auto-detect" shown "Auto Detect",
    Milliseconds = "millis" shown "Milliseconds",
    Seconds = "seconds" shown "Seconds",
    Minutes = "minutes" shown "Minutes",
});

impl Processor for ListFile {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        self.selection.validate(config);
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let scope = if self.location == Location::Local { StateScope::Local } else { StateScope::Cluster };
        let (mut files, known) = (self.list(session)?, session.state(scope));
        let state = match self.strategy {
            Strategy::Timestamps => keep_later(&mut files, &known),
            Strategy::Entities => self.keep_changed(&mut files, &known, session.now()),
            Strategy::None => {
                let mut claims = Vec::new();
                files.retain(|file| self.claims.claim(&file.path).map(|claim| claims.push(claim)).is_some());
                session.on_commit(move || {
                    drop(claims);
                    Ok(())
                });
                StateMap::new()
            }
        };
        if state != *known {
            session.set_state(scope, state);
        }
        match &self.writer {
            _ if files.is_empty() => session.back_off(),
            Some(writer) => session.route(as_records(&files, &**writer)?, SUCCESS),
            None => {
                let mut accounts = Accounts::default();
                for found in files {
                    let mut file = found.flowfile("./", Content::default()).with(SIZE, found.metadata.len());
                    if self.include_attributes {
                        accounts.describe(&found.metadata, &mut file);
                    }
                    session.route(file, SUCCESS);
                }
            }
        }
        Ok(())
    }
}

impl ListFile {
    fn list(&self, session: &Session) -> Result<Vec<Found>> {
        let start = Instant::now();
        let files = self.selection.list(session)?;
        let slow = start.elapsed() > *self.max_listing_time;
        if slow || self.track_performance {
            let level = if slow { Level::Warn } else { Level::Debug };
            session.log(level, format_args!("listing {} files took {:.1?}", files.len(), start.elapsed()));
        }
        Ok(files)
    }

    /// Keeps the files that are new, newer or of another size, and gives the state that follows.
    fn keep_changed(&self, files: &mut Vec<Found>, known: &StateMap, now: Timestamp) -> StateMap {
        let horizon = now.as_millisecond().saturating_sub(self.window.as_millis() as i64);
        let everything = self.initial == Initial::All && !known.contains_key(TRACKING);
        let read = |entity: &String| {
            let (time, size) = entity.split_once(' ')?;
            Some((time.parse::<i64>().ok()?, size.parse::<u64>().ok()?))
        };
        let mut state = known.clone();
        files.retain(|file| {
            let (key, time, size) = (format!("{ENTITY}{}", file.path.display()), millis(file), file.metadata.len());
            let changed = known.get(&key).and_then(read).is_none_or(|old| time > old.0 || size != old.1);
            state.insert(key, format!("{time} {size}"));
            changed && (everything || time >= horizon)
        });
        state.retain(|_, entity| read(entity).is_some_and(|(time, _)| time >= horizon));
        state.insert(TRACKING.into(), true.to_string());
        state
    }
}

/// Keeps the files that are later than the last listing, and gives the state that follows.
fn keep_later(files: &mut Vec<Found>, known: &StateMap) -> StateMap {
    let time = |key| known.get(key).and_then(|time| time.parse::<i64>().ok());
    let (listed, processed) = (time(LISTED), time(PROCESSED));
    let id = |file: &Found| file.path.display().to_string();
    let mut ids: HashSet<_> = known.iter().filter(|(key, _)| key.starts_with(ID)).map(|(_, id)| id.clone()).collect();
    files.retain(|file| {
        let time = Some(millis(file));
        time >= listed && (time > processed || time == processed && !ids.contains(&id(file)))
    });
    let Some(latest) = files.last().map(millis) else {
        return known.clone();
    };
    if Some(latest) != processed {
        ids.clear();
    }
    ids.extend(files.iter().filter(|file| millis(file) == latest).map(id));
    let ids = ids.into_iter().enumerate().map(|(number, id)| (format!("{ID}{number}"), id));
    ids.chain([LISTED, PROCESSED].map(|key| (key.into(), latest.to_string()))).collect()
}

fn millis(file: &Found) -> i64 {
    modified(&file.metadata).as_millisecond()
}

fn as_records(files: &[Found], writer: &dyn RecordSetWriterFactory) -> Result<FlowFile> {
    let schema = Schema::new([
        Field::required("filename", DataType::String),
        Field::required("path", DataType::String),
        Field::required("directory", DataType::Boolean),
        Field::required("size", DataType::Long),
        Field::required("lastModified", DataType::Timestamp),
        Field::new("permissions", DataType::String),
        Field::new("owner", DataType::String),
        Field::new("group", DataType::String),
    ])?;
    let mut records = writer.create(&Attributes::default(), schema.clone())?;
    for file in files {
        let values = vec![
            record::Value::String(file.name()),
            record::Value::String(file.parent().to_string_lossy().into_text()),
            record::Value::Boolean(false),
            record::Value::Long(file.metadata.len() as i64),
            record::Value::Timestamp(Timestamp::from_millisecond(millis(file)).map_err(Error::data)?),
        ];
        records.write(&Record::new(schema.clone(), values))?;
    }
    let mut listing = FlowFile::new("");
    records.finish_into(&mut listing)?;
    Ok(listing)
}
