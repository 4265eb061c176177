use std::collections::{HashMap, VecDeque};

use crate::prelude::*;

const CRITERIA: &str = "Rate Control Criteria";
const RATE: &str = "Maximum Rate";
const BATCH: usize = 1000;
/// While one group waits, the FlowFiles of others are looked for this often.
const GROUP_POLL: Duration = Duration::from_millis(100);

processor! {
    /// Limits how many FlowFiles or bytes pass in a period.
    ///
    /// A FlowFile passes while the total of the last period is below the limit. If it takes one second's total over the
    /// limit, a pause in proportion follows. Unlike NiFi, it does not count the bytes of a FlowFile that it holds back.
    ControlRate = spec(STANDARD).needs_input();
    properties {
        /// What is counted.
        criteria: Criteria = key(CRITERIA).default("data rate"),
        /// The period, in whole seconds.
        period: Duration = key("Time Duration").default("1 min"),
        /// The limit: a data size, or else a number.
        rate: Option<Text> = key(RATE).depends_on(CRITERIA, [Criteria::Bytes, Criteria::Files, Criteria::Attribute]).required(),
        /// The limit on bytes.
        data_rate: Option<DataSize> = key("Maximum Data Rate").depends_on(CRITERIA, [Criteria::Both]).required(),
        /// The limit on FlowFiles.
        file_rate: Option<Count> = key("Maximum FlowFile Rate").depends_on(CRITERIA, [Criteria::Both]).required(),
        /// What happens to a FlowFile over the limit.
        excess: Excess = key("Rate Exceeded Strategy").default("Hold FlowFile"),
        /// The attribute that holds a FlowFile's amount, a whole number of 1 or more.
        attribute: Option<Text> =
            key("Rate Controlled Attribute").depends_on(CRITERIA, [Criteria::Attribute]).required().non_empty(),
        /// An attribute, each of whose values has a limit of its own.
        grouping: Option<Text> = key("Grouping Attribute").non_empty(),
    }
    relationships {
        /// FlowFiles within the limit.
        SUCCESS = "success",
        /// FlowFiles over the limit, if they are not held.
        EXCEEDED = "rate exceeded",
        /// The attribute holds no amount.
        FAILURE = "failure",
    }
    state {
        /// The limits on bytes and on the count.
        limits: [Option<u64>; 2],
        groups: Mutex<HashMap<Option<Text>, [Window; 2]>>,
    }
}

choices!(Criteria {
    Bytes = "data rate",
    Files = "flowfile count",
    Attribute = "attribute value",
    /// Bytes and FlowFiles, each against its own limit.
    Both = "data rate or flowfile count",
});

choices!(Excess {
    /// It stays in the queue.
    Hold = "Hold FlowFile",
    Route = "Route to 'rate exceeded'",
});

#[derive(Clone, Copy)]
struct Count(u64);

impl Value for Count {
    fn parse(text: &str) -> Result<Self, Cause> {
        let count = text.parse().ok().filter(|count| *count > 0);
        count.map(Self).ok_or_else(|| Cause::malformed(text, "a whole number of 1 or more"))
    }
}

impl Processor for ControlRate {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        let rate = self.rate.as_deref().unwrap_or_default();
        self.limits = match self.criteria {
            Criteria::Bytes => [config.accept(Some(RATE), DataSize::parse(rate)).map(|size| size.0), None],
            Criteria::Both => [self.data_rate.map(|size| size.0), self.file_rate.map(|count| count.0)],
            _ => [None, config.accept(Some(RATE), Count::parse(rate)).map(|count| count.0)],
        };
        if !(1..=i32::MAX as u64).contains(&self.period.as_secs()) {
            return Err(Cause::invalid("Time Duration is out of range", "give a period of 1 sec or more"));
        }
        Ok(())
    }

    fn relationships(&self, mut declared: Vec<Relationship>) -> Vec<Relationship> {
        declared.retain(|relationship| *relationship != EXCEEDED || self.excess == Excess::Route);
        declared
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let (now, period) = (session.now().as_millisecond(), self.period.as_secs() as i64 * 1000);
        let mut groups = self.groups.lock();
        groups.retain(|_, windows| !windows.iter().all(|window| window.is_forgotten(now, period)));
        let (mut held, mut opens, mut routed) = (Vec::new(), i64::MAX, 0);
        while routed < BATCH
            && let Some(file) = session.take()
        {
            routed += 1;
            let Some(count) = self.count(&file) else {
                session.fail(file, "its Rate Controlled Attribute is not a whole number of 1 or more");
                continue;
            };
            let windows =
                groups.entry(self.grouping.as_ref().and_then(|name| file.get(name)).map(Text::from)).or_default();
            let mut limited = windows.iter_mut().zip(self.limits);
            match limited.find_map(|(window, limit)| window.closed_until(limit?, now, period)) {
                None => {
                    for ((window, limit), amount) in windows.iter_mut().zip(self.limits).zip([file.size(), count]) {
                        limit.into_iter().for_each(|limit| window.add(amount, limit, now, period));
                    }
                    session.route(file, SUCCESS);
                }
                Some(_) if self.excess == Excess::Route => session.route(file, EXCEEDED),
                Some(until) => {
                    (opens, routed) = (opens.min(until), routed - 1);
                    held.push(file);
                    if self.grouping.is_none() {
                        break;
                    }
                }
            }
        }
        if !held.is_empty() && routed < BATCH {
            let wait = Duration::from_millis(opens.abs_diff(now));
            session.wake_after(if self.grouping.is_some() { wait.min(GROUP_POLL) } else { wait });
            session.back_off();
        }
        held.into_iter().rev().for_each(|file| session.put_back(file));
        Ok(())
    }
}

impl ControlRate {
    fn count(&self, file: &FlowFile) -> Option<u64> {
        let Some(name) = &self.attribute else {
            return Some(1);
        };
        Count::parse(file.get(name).filter(|text| !text.starts_with('+'))?).ok().map(|count| count.0)
    }
}

/// What has passed in the last period. Times are in milliseconds.
#[derive(Default)]
struct Window {
    /// For each second of the clock, when something last passed, and how much in all.
    seconds: VecDeque<(i64, u64)>,
    total: u128,
    /// A pause that starts once the window has room again.
    debt: i64,
    paused_until: i64,
}

impl Window {
    fn closed_until(&mut self, limit: u64, now: i64, period: i64) -> Option<i64> {
        while let Some(&(time, amount)) = self.seconds.front() {
            if time + period > now {
                if self.total >= limit.into() {
                    return Some(time + period);
                }
                break;
            }
            self.total -= u128::from(amount);
            self.seconds.pop_front();
        }
        if self.debt > 0 {
            self.paused_until = now.saturating_add(std::mem::take(&mut self.debt));
        }
        (self.paused_until > now).then_some(self.paused_until)
    }

    fn add(&mut self, amount: u64, limit: u64, now: i64, period: i64) {
        let earlier = match self.seconds.back() {
            Some((time, _)) if time / 1000 == now / 1000 => self.seconds.pop_back().map_or(0, |(_, amount)| amount),
            _ => 0,
        };
        let sum = earlier.saturating_add(amount);
        self.seconds.push_back((now, sum));
        self.total += u128::from(sum - earlier);
        self.debt = (period as f64 * sum.saturating_sub(limit) as f64 / limit as f64) as i64;
    }

    /// Whether a new window would serve as well.
    fn is_forgotten(&self, now: i64, period: i64) -> bool {
        let ends = self.seconds.back().map_or(0, |(time, _)| (time + period).saturating_add(self.debt));
        ends.max(self.paused_until) <= now
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_times_the_limit_takes_three_periods() {
        let mut window = Window::default();
        window.add(30, 10, 5000, 1000);
        assert_eq!(window.closed_until(10, 5999, 1000), Some(6000));
        assert_eq!(window.closed_until(10, 6000, 1000), Some(8000));
        assert_eq!(window.closed_until(10, 8000, 1000), None);
    }
}
