use std::collections::BTreeMap;

use super::laps::Laps;
use crate::java::text::is_blank;
use crate::prelude::*;

const STARTED_AT: &str = "EnforceOrder.startedAt";
const RESULT: &str = "EnforceOrder.result";
const DETAIL: &str = "EnforceOrder.detail";
const EXPECTED: &str = "EnforceOrder.expectedOrder";
const UPDATED_AT: &str = ".updatedAt";

processor! {
    /// Lets the FlowFiles of each group pass in the order of a number. Connect `wait` back to the processor.
    EnforceOrder = spec(STANDARD)
        .needs_input()
        .keeps_state(StateScope::Local, "For each group, `GROUP.target`, `GROUP.max` and `GROUP.updatedAt`.")
        .writes(STARTED_AT, "When the FlowFile first came, in epoch milliseconds.")
        .writes(RESULT, "The relationship taken.")
        .writes(DETAIL, "Why it failed or was skipped.")
        .writes(EXPECTED, "The number that was due, if it was another.");
    properties {
        /// The FlowFile's group.
        group: Expr<Text> = key("Group Identifier").formerly("group-id").default("${filename}").non_blank(),
        /// The attribute that holds its number.
        attribute: Text = key("Order Attribute").formerly("order-attribute").non_blank(),
        /// The first number, as the first FlowFile of a group gives it.
        initial: Expr<u32> = key("Initial Order").formerly("initial-order").default("0"),
        /// The last number, as the first FlowFile of a group gives it.
        maximum: Option<Expr<i32>> = key("Maximum Order").formerly("maximum-order"),
        /// How many FlowFiles are sorted at once.
        batch: NonZeroU32 = key("Batch Count").formerly("batch-count").default("1000"),
        /// How long a FlowFile waits for those before it.
        patience: Duration = key("Wait Timeout").formerly("wait-timeout").default("10 min"),
        /// How long a group that makes no progress is remembered.
        memory: Duration = key("Inactive Timeout").formerly("inactive-timeout").default("30 min"),
    }
    relationships {
        /// FlowFiles whose turn it is.
        SUCCESS = "success",
        /// FlowFiles that are early.
        WAIT = "wait",
        /// FlowFiles that waited too long. The order goes on after them.
        OVERTOOK = "overtook",
        /// FlowFiles whose turn has passed.
        SKIPPED = "skipped",
        /// The group or a number is missing, or the number is above the maximum.
        FAILURE = "failure",
    }
    state {
        laps: Mutex<Laps>,
    }
}

impl Processor for EnforceOrder {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        if let Some(maximum @ ..1) = self.maximum.as_ref().and_then(Expr::constant) {
            return Err(Cause::invalid(format_args!("Maximum Order is {maximum}"), "give a number of 1 or more"));
        }
        if self.patience >= self.memory {
            return Err(Cause::invalid("Inactive Timeout is not longer than Wait Timeout", "lengthen it"));
        }
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let files = session.take_up_to(self.batch.get() as usize);
        if files.is_empty() {
            return Ok(());
        }
        let (now, before) = (session.now().as_millisecond(), session.state(StateScope::Local));
        let (mut state, mut groups) = (StateMap::clone(&before), BTreeMap::<_, Vec<_>>::new());
        for mut file in files {
            match self.admit(&file, &mut state, now) {
                Ok((group, order)) => {
                    if number(file.get(STARTED_AT)).is_none() {
                        file.set(STARTED_AT, now);
                    }
                    groups.entry(group).or_default().push((order, file));
                }
                Err(error @ Error::Expression(_)) => return Err(error),
                Err(cause) => {
                    session.log_about(Level::Warn, &file, &cause);
                    session.route(marked(file, &FAILURE, None).with(DETAIL, cause.to_string()), FAILURE);
                }
            }
        }
        let (mut laps, mut kept) = (self.laps.lock(), Vec::new());
        for (group, files) in groups {
            for early in self.release(session, &group, files, &mut state, now) {
                kept.extend(laps.send(session, early, WAIT));
            }
        }
        self.forget_inactive(&mut state, now);
        if state != *before {
            session.set_state(StateScope::Local, state);
            laps.hurry();
        }
        laps.keep(session, kept);
        Ok(())
    }
}

impl EnforceOrder {
    /// The FlowFile's group and number. A new group enters the state.
    fn admit(&self, file: &FlowFile, state: &mut StateMap, now: i64) -> Result<(Text, i64)> {
        let group = self.group.eval(file)?;
        if is_blank(&group) {
            return Err(Error::data("Failed to get Group Identifier."));
        }
        let order = file.get(&self.attribute).and_then(|text| text.parse::<i32>().ok()).map(i64::from);
        let order = order.ok_or_else(|| Error::data(format_args!("{:?} holds no whole number", self.attribute)))?;
        let [target, max, updated_at] = keys(&group);
        if !state.contains_key(&target) {
            state.extend([(target, self.initial.eval(file)?.to_string()), (updated_at, now.to_string())]);
        }
        if let Some(property) = &self.maximum {
            let maximum = number(state.get(&max)).map_or_else(|| property.eval(file).map(i64::from), Ok)?;
            state.insert(max, maximum.to_string());
            if order > maximum {
                let cause =
                    format!("Order ({order}) is greater than the Maximum Order ({maximum}) for Group [{group}]");
                return Err(Error::Data(cause));
            }
        }
        Ok((group, order))
    }

    /// Routes what need not wait, and returns the rest.
    fn release(
        &self,
        session: &mut Session,
        group: &str,
        mut files: Vec<(i64, FlowFile)>,
        state: &mut StateMap,
        now: i64,
    ) -> Vec<FlowFile> {
        let [target, max, updated_at] = keys(group);
        let (first, maximum) = (number(state.get(&target)).unwrap_or(0), number(state.get(&max)));
        let (mut due, mut early) = (first, Vec::new());
        files.sort_by_key(|(order, _)| *order);
        for (order, file) in files {
            if order < due {
                let detail = format!("Skipped, FlowFile order was {order} but current target is {due}");
                session.log_about(Level::Warn, &file, &detail);
                session.route(marked(file, &SKIPPED, Some(due)).with(DETAIL, detail), SKIPPED);
                continue;
            }
            if order == due {
                session.route(marked(file, &SUCCESS, None), SUCCESS);
            } else if is_older(file.get(STARTED_AT), self.patience, now) {
                session.route(marked(file, &OVERTOOK, Some(due)), OVERTOOK);
            } else {
                early.push(marked(file, &WAIT, Some(due)));
                continue;
            }
            due = order + i64::from(Some(order) != maximum);
        }
        if due != first {
            state.extend([(target, due.to_string()), (updated_at, now.to_string())]);
        }
        early
    }

    fn forget_inactive(&self, state: &mut StateMap, now: i64) {
        let updates = state.iter().filter_map(|(key, time)| Some((key.strip_suffix(UPDATED_AT)?, time)));
        let inactive = updates.filter(|(_, time)| is_older(Some(time.as_str()), self.memory, now));
        for key in inactive.flat_map(|(group, _)| keys(group)).collect::<Vec<_>>() {
            state.remove(&key);
        }
    }
}

fn keys(group: &str) -> [String; 3] {
    [".target", ".max", UPDATED_AT].map(|suffix| format!("{group}{suffix}"))
}

fn number(text: Option<impl AsRef<str>>) -> Option<i64> {
    text?.as_ref().parse().ok()
}

fn is_older(time: Option<&str>, age: Duration, now: i64) -> bool {
    number(time).is_some_and(|time| i128::from(now) - i128::from(time) > age.as_millis() as i128)
}

fn marked(mut file: FlowFile, result: &Relationship, expected: Option<i64>) -> FlowFile {
    file.unset(DETAIL);
    match expected {
        Some(expected) => file.set(EXPECTED, expected),
        None => file.unset(EXPECTED),
    }
    file.with(RESULT, result)
}
