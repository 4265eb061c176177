use crate::java::number::{Double, parse_double};
use crate::prelude::*;

const SUM: &str = "rolling_window_value";
const COUNT: &str = "rolling_window_count";
const MEAN: &str = "rolling_window_mean";
const VARIANCE: &str = "rolling_window_variance";
const DEVIATION: &str = "rolling_window_stddev";

/// The state is read and written once for this many FlowFiles.
const BATCH: usize = 1000;

processor! {
    /// Gives each FlowFile the statistics of a number over the FlowFiles that passed recently, itself included.
    ///
    /// Unlike NiFi, it keeps every value when several arrive in the same millisecond.
    AttributeRollingWindow = spec("org.apache.nifi.processors.stateful.analysis")
        .bundle("nifi-stateful-analysis-nar")
        .needs_input()
        .keeps_state(StateScope::Local, "The values in the window, or the sum and count of each subwindow.")
        .writes(SUM, "The sum of the values.")
        .writes(COUNT, "How many there are.")
        .writes(MEAN, "Their mean.")
        .writes(VARIANCE, "Their sample variance or, with subwindows, that of the subwindows' sums.")
        .writes(DEVIATION, "The square root of the variance.");
    properties {
        /// The number that a FlowFile contributes.
        value: Expr<Text> = key("Value to Track").formerly("Value to track"),
        /// How long a value counts.
        window: Duration = key("Time Window").formerly("Time window"),
        /// Values that arrive within this time are added up and expire together, which keeps the state small.
        subwindow: Option<Duration> = key("Subwindow Length").formerly("Sub-window length"),
    }
    relationships {
        /// FlowFiles with the statistics.
        SUCCESS = "success",
        /// Nothing takes it, because state commits together with the FlowFile.
        STATE_FAILURE = "set state fail",
        /// The value is not a number.
        FAILURE = "failure",
    }
}

impl Processor for AttributeRollingWindow {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let files = session.take_up_to(BATCH);
        if files.is_empty() {
            return Ok(());
        }
        let now = session.now().as_millisecond();
        let within = |bucket: &Bucket, span: Duration| i128::from(now - bucket.start) <= span.as_millis() as i128;
        let subwindow = self.subwindow.filter(|length| !length.is_zero());
        let mut buckets = load(&session.state(StateScope::Local));
        buckets.retain(|bucket| within(bucket, self.window));
        let mut open = buckets.pop_if(|last| subwindow.is_some_and(|length| within(last, length)));
        let mut closed = buckets.iter().fold(Statistics::default(), Statistics::with);

        for mut file in files {
            let number =
                |text: Text| parse_double(&text).ok_or_else(|| Error::data("the value to track is not a number"));
            let outcome = self.value.eval(&file).and_then(number).map(|value| {
                let bucket = open.get_or_insert(Bucket { start: now, sum: 0.0, count: 0 });
                (bucket.sum, bucket.count) = (bucket.sum + value, bucket.count + 1);
                let statistics = closed.with(bucket);
                statistics.write(&mut file);
                if subwindow.is_none() {
                    closed = statistics;
                    buckets.extend(open.take());
                }
                SUCCESS
            });
            session.route_or_fail(file, outcome);
        }
        buckets.extend(open);
        session.set_state(StateScope::Local, save(&buckets, subwindow.is_some()));
        Ok(())
    }
}

/// One value, or one subwindow.
struct Bucket {
    start: i64,
    sum: f64,
    count: i64,
}

/// The keys are NiFi's: `MILLIS` for a value, and `MILLIS_batch` with `MILLIS_count` for a subwindow. A further value
/// of the same millisecond is under `MILLIS_N`.
fn load(state: &StateMap) -> Vec<Bucket> {
    let bucket = |(key, sum): (&String, &String)| {
        let (start, suffix) = key.split_once('_').unwrap_or((key, ""));
        let count = match suffix {
            "count" => return None,
            "batch" => state.get(&format!("{start}_count"))?.parse().ok()?,
            _ => 1,
        };
        Some(Bucket { start: start.parse().ok()?, sum: parse_double(sum)?, count })
    };
    state.iter().filter_map(bucket).collect()
}

fn save(buckets: &[Bucket], subwindows: bool) -> StateMap {
    let mut state = StateMap::new();
    for (index, Bucket { start, sum, count }) in buckets.iter().enumerate() {
        let key = if subwindows {
            state.insert(format!("{start}_count"), count.to_string());
            state.insert("start_curr_batch_ts".to_owned(), start.to_string());
            format!("{start}_batch")
        } else if state.contains_key(&start.to_string()) {
            format!("{start}_{index:09}")
        } else {
            start.to_string()
        };
        state.insert(key, Double(*sum).to_string());
    }
    if !subwindows {
        state.insert("count".to_owned(), buckets.len().to_string());
    }
    state
}

#[derive(Clone, Copy, Default)]
struct Statistics {
    sum: f64,
    count: i64,
    /// Welford's running figures for the buckets' sums.
    buckets: f64,
    mean: f64,
    squares: f64,
}

impl Statistics {
    fn with(self, bucket: &Bucket) -> Self {
        let deviation = bucket.sum - self.mean;
        let step = deviation / (self.buckets + 1.0);
        Self {
            sum: self.sum + bucket.sum,
            count: self.count + bucket.count,
            buckets: self.buckets + 1.0,
            mean: self.mean + step,
            squares: self.squares + self.buckets * deviation * step,
        }
    }

    fn write(&self, file: &mut FlowFile) {
        let variance = if self.buckets > 1.0 { self.squares / (self.buckets - 1.0) } else { 0.0 };
        let mean = self.sum / self.count as f64;
        file.set(COUNT, self.count);
        for (name, figure) in [(SUM, self.sum), (MEAN, mean), (VARIANCE, variance), (DEVIATION, variance.sqrt())] {
            file.set(name, Double(figure).to_string());
        }
    }
}
