use crate::prelude::*;

const START: &str = "inactivityStartMillis";
const DURATION: &str = "inactivityDurationMillis";
const LAST_TRANSFER: &str = "LocalFlowActivityInfo.lastSuccessfulTransfer";
const SCOPE: &str = "Monitoring Scope";
const BATCH: usize = 50;
/// However short the threshold, messages are repeated no faster.
const SHORTEST_PAUSE: Duration = Duration::from_millis(10);

processor! {
    /// Passes FlowFiles on, and makes one of its own when they stop coming and when they come again.
    MonitorActivity = spec(STANDARD)
        .needs_input()
        .watchful()
        .keeps_state(StateScope::Local, "While the flow is inactive, when it was last active.")
        .writes(START, "When the flow was last active, in epoch milliseconds.")
        .writes(DURATION, "For how many milliseconds it has been inactive.");
    properties {
        /// How long a silence may last.
        threshold: Env<Duration> = key("Threshold Duration").default("5 min"),
        /// Whether the message is repeated after each further threshold of silence.
        repeat: bool = key("Continually Send Messages").default("false"),
        /// The content of the FlowFile for `inactive`.
        inactive_message: Expr<Text> = key("Inactivity Message").non_empty().default(
            "Lacking activity as of time: ${now():format('yyyy/MM/dd HH:mm:ss')}; flow has been inactive for \
             ${inactivityDurationMillis:toNumber():divide(60000)} minutes"
        ),
        /// The content of the FlowFile for `activity.restored`.
        restored_message: Expr<Text> = key("Activity Restored Message").non_empty().default(
            "Activity restored at time: ${now():format('yyyy/MM/dd HH:mm:ss')} after being inactive for \
             ${inactivityDurationMillis:toNumber():divide(60000)} minutes"
        ),
        /// Whether silence counts only once a FlowFile has come.
        wait_for_activity: bool = key("Wait for Activity").default("false"),
        /// Whether a start forgets that the flow was inactive.
        reset: bool = key("Reset State on Restart").default("true"),
        /// Whether the FlowFile for `activity.restored` has the attributes of the one that ended the silence.
        copy_attributes: bool = key("Copy Attributes").default("false"),
        /// Whose activity counts.
        scope: Scope = key(SCOPE).default("node"),
        /// Which nodes of a cluster report. It has no effect on a node that watches only itself.
        _reporter: Reporter = key("Reporting Node").depends_on(SCOPE, [Scope::Cluster]).default("all"),
    }
    relationships {
        /// Every FlowFile that comes.
        SUCCESS = "success",
        /// The message that FlowFiles have stopped.
        INACTIVE = "inactive",
        /// The message that they come again.
        RESTORED = "activity.restored",
    }
    state {
        watch: Mutex<Watch>,
    }
}

choices!(Scope {
    /// This node's.
    Node = "node",
    /// This node's too, with a warning, as in a NiFi that is not in a cluster.
    Cluster = "cluster",
});

choices!(Reporter {
    All = "all",
    Primary = "primary",
});

#[derive(Default)]
struct Watch {
    /// When the last FlowFile came or, before any, when the processor started.
    last: Timestamp,
    has_seen_any: bool,
    /// While the flow is inactive, when that was last said.
    reported: Option<Timestamp>,
}

impl Processor for MonitorActivity {
    fn start(&mut self, context: &Context) -> Result<()> {
        if self.scope == Scope::Cluster {
            context.log(Level::Warn, "Monitoring Scope is cluster, but only this node's activity is watched");
        }
        let (state, now) = (context.state().get(StateScope::Local), context.now());
        let stored = state.get(LAST_TRANSFER).and_then(|time| Timestamp::from_millisecond(time.parse().ok()?).ok());
        let stored = stored.filter(|_| !self.reset);
        let reported = stored.filter(|last| self.after_threshold(*last) <= now);
        *self.watch.get_mut() = Watch { last: stored.unwrap_or(now), has_seen_any: stored.is_some(), reported };
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let (mut watch, now, files) = (self.watch.lock(), session.now(), session.take_up_to(BATCH));
        if let Some(first) = files.first() {
            if watch.reported.is_some() {
                let attributes = if self.copy_attributes { first.attributes().clone() } else { Attributes::default() };
                let message = message(&self.restored_message, attributes, watch.last, now)?;
                session.route(message, RESTORED);
                session.set_state(StateScope::Local, StateMap::new());
            }
            *watch = Watch { last: now, has_seen_any: true, reported: None };
        } else if self.next_report(&watch).is_some_and(|due| due <= now) {
            let message = message(&self.inactive_message, Attributes::default(), watch.last, now)?;
            session.route(message, INACTIVE);
            session
                .set_state(StateScope::Local, [(LAST_TRANSFER.into(), watch.last.as_millisecond().to_string())].into());
            watch.reported = Some(now);
        }
        files.into_iter().for_each(|file| session.route(file, SUCCESS));
        if let Some(due) = self.next_report(&watch) {
            session.wake_after(Duration::try_from(due.duration_since(now)).unwrap_or_default().max(SHORTEST_PAUSE));
        }
        Ok(())
    }
}

impl MonitorActivity {
    fn next_report(&self, watch: &Watch) -> Option<Timestamp> {
        match watch.reported {
            Some(reported) => self.repeat.then(|| self.after_threshold(reported)),
            None => (watch.has_seen_any || !self.wait_for_activity).then(|| self.after_threshold(watch.last)),
        }
    }

    fn after_threshold(&self, moment: Timestamp) -> Timestamp {
        moment.saturating_add(*self.threshold).unwrap_or(Timestamp::MAX)
    }
}

fn message(text: &Expr<Text>, attributes: Attributes, last: Timestamp, now: Timestamp) -> Result<FlowFile> {
    let mut file = FlowFile::from_parts(attributes, Content::default())
        .with(START, last.as_millisecond())
        .with(DURATION, now.as_millisecond() - last.as_millisecond());
    let text = text.eval(&file)?;
    file.set_content(text.as_str());
    Ok(file)
}
