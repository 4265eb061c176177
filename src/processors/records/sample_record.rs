use std::ops::RangeInclusive;

use crate::component::Percentage;
use crate::component::records::{Finished, RECORD_COUNT, RecordIo, each_record};
use crate::java::random::Random;
use crate::prelude::*;

const STRATEGY: &str = "Sampling Strategy";

processor! {
    /// Makes a FlowFile of a sample of another's records. With a seed, a random sample is the one that NiFi draws.
    SampleRecord = spec(STANDARD)
        .needs_input()
        .pure()
        .auto_terminates(SUCCESS)
        .auto_terminates(ORIGINAL)
        .writes(RECORD_COUNT, "How many records the sample has.")
        .writes(MIME_TYPE, "The writer's media type.");
    properties {
        records: RecordIo = group(),
        /// How the records are picked.
        _strategy: Strategy = key(STRATEGY).formerly("sample-record-sampling-strategy").default("reservoir"),
        /// Every how many records one is picked. With 0, none is.
        interval: Option<Expr<u32>> =
            key("Sampling Interval").formerly("sample-record-interval").required().depends_on(STRATEGY, [Strategy::Interval]),
        /// The numbers of the records to pick, counted from 1, such as `3,6-8,20-`.
        ranges: Option<Expr<Text>> =
            key("Sampling Range").formerly("sample-record-range").required().depends_on(STRATEGY, [Strategy::Range]),
        /// Each record's chance, in percent.
        probability: Option<Expr<Percentage>> =
            key("Sampling Probability").formerly("sample-record-probability").required().depends_on(STRATEGY, [Strategy::Probabilistic]),
        /// How many records to pick. They are held in memory.
        reservoir: Option<Expr<u32>> =
            key("Reservoir Size").formerly("sample-record-reservoir").required().depends_on(STRATEGY, [Strategy::Reservoir]),
        /// Makes the random picks the same for every FlowFile.
        seed: Option<Expr<i64>> =
            key("Random Seed").formerly("sample-record-random-seed").depends_on(STRATEGY, [Strategy::Probabilistic, Strategy::Reservoir]),
    }
    relationships {
        /// The sample.
        SUCCESS = "success",
        /// The FlowFile that was sampled.
        ORIGINAL = "original",
        /// The FlowFile, when a record could not be read or written.
        FAILURE = "failure",
    }
}

choices!(Strategy {
    /// Pick records at a fixed distance.
    Interval = "interval" shown "Interval Sampling",
    /// Pick records by their numbers.
    Range = "range" shown "Range Sampling",
    /// Pick each record by chance.
    Probabilistic = "probabilistic" shown "Probabilistic Sampling",
    /// Pick a fixed number of records, all equally likely.
    Reservoir = "reservoir" shown "Reservoir Sampling",
});

impl Processor for SampleRecord {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        match self.sample(session, &file) {
            Ok(sample) => session.route(sample.fill(file.child(Content::default())), SUCCESS),
            Err(error) => return session.fail_unless_cancelled(file, error),
        }
        session.route(file, ORIGINAL);
        Ok(())
    }
}

impl SampleRecord {
    fn sample(&self, session: &Session, file: &FlowFile) -> Result<Finished> {
        let mut reader = self.records.reader.open(file)?;
        let mut sample = self.records.writer.open(file.attributes(), reader.schema())?;
        let mut random = Random::new(self.seed.as_ref().map_or_else(|| Ok(fastrand::i64(..)), |seed| seed.eval(file))?);
        let mut number = 0;
        if let Some(size) = &self.reservoir {
            let (size, mut kept) = (size.eval(file)?, Vec::new());
            each_record(session, &mut *reader, |record| {
                number += 1;
                if number <= size.into() {
                    kept.push(record.clone());
                } else if let Some(replaced) = kept.get_mut(random.below(number.min(i32::MAX as u64) as u32) as usize) {
                    std::mem::swap(replaced, record);
                }
                Ok(())
            })?;
            kept.iter().try_for_each(|record| sample.write(record))?;
        } else {
            let mut picks = self.picker(file, random)?;
            each_record(session, &mut *reader, |record| {
                number += 1;
                if picks(number) { sample.write(record) } else { Ok(()) }
            })?;
        }
        Finished::of(sample)
    }

    /// Says whether the record with a number is picked. Only the strategy's own property has a value.
    fn picker(&self, file: &FlowFile, mut random: Random) -> Result<Box<dyn FnMut(u64) -> bool>> {
        if let Some(interval) = &self.interval {
            let interval = interval.eval(file)?.into();
            return Ok(Box::new(move |number| number.is_multiple_of(interval)));
        }
        if let Some(probability) = &self.probability {
            let Percentage(percent) = probability.eval(file)?;
            return Ok(Box::new(move |_| random.below(100) < percent));
        }
        let text = self.ranges.as_ref().map(|ranges| ranges.eval(file)).transpose()?.unwrap_or_default();
        let ranges = parse_ranges(&text)
            .ok_or_else(|| Error::data(format_args!("Sampling Range {text:.80?} is not a list such as 3,6-8,20-")))?;
        Ok(Box::new(move |number| text.is_empty() || ranges.iter().any(|range| range.contains(&number))))
    }
}

fn parse_ranges(text: &str) -> Option<Vec<RangeInclusive<u64>>> {
    let bound = |digits: &str, open| if digits.is_empty() { Some(open) } else { digits.parse().ok() };
    let range = |text: &str| {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let (first, last): (u64, u64) = (bound(first, 0)?, bound(last, u64::MAX)?);
        Some(first.min(last)..=first.max(last))
    };
    text.split(',').filter(|part| !part.is_empty()).map(range).collect()
}
