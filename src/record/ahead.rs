//! Reads records on a thread of its own, while the caller works on earlier ones.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::time::{Duration, Instant};

use super::{Error, Record, RecordReader, Result, Schema};

/// A batch has at most this many records, and what can be read in this time, so that large records make small batches.
const BATCH_RECORDS: usize = 1024;
const BATCH_TIME: Duration = Duration::from_millis(4);

/// Records, and what reading the next one gave: whether there is one, or its error.
type Batch = (Vec<Record>, Result<bool>);

pub struct ReadAhead {
    schema: Arc<Schema>,
    filled: Receiver<Batch>,
    /// Batches go back, so that their memory is used again.
    used: Sender<Vec<Record>>,
    records: Vec<Record>,
    next: usize,
    after: Result<bool>,
}

impl ReadAhead {
    /// The thread ends with the records, or soon after this is dropped.
    pub fn of(reader: Box<dyn RecordReader>) -> Result<Self> {
        let (schema, (to_caller, filled), (used, from_caller)) =
            (reader.schema().clone(), mpsc::sync_channel(4), mpsc::channel());
        let thread = std::thread::Builder::new().name("headrace-reader".into()).stack_size(crate::STACK_SIZE);
        thread.spawn(move || produce(reader, &to_caller, &from_caller))?;
        Ok(Self { schema, filled, used, records: Vec::new(), next: 0, after: Ok(true) })
    }
}

impl RecordReader for ReadAhead {
    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn read(&mut self, record: &mut Record) -> Result<bool> {
        while self.next == self.records.len() {
            if !std::mem::replace(&mut self.after, Ok(false))? {
                return Ok(false);
            }
            drop(self.used.send(std::mem::take(&mut self.records)));
            self.next = 0;
            let broken = |_| Error::data("a fault in Headrace itself stopped the reader");
            (self.records, self.after) = self.filled.recv().map_err(broken)?;
        }
        std::mem::swap(record, &mut self.records[self.next]);
        self.next += 1;
        Ok(true)
    }
}

fn produce(mut reader: Box<dyn RecordReader>, filled: &SyncSender<Batch>, used: &Receiver<Vec<Record>>) {
    loop {
        let (mut records, began) = (used.try_recv().unwrap_or_default(), Instant::now());
        records.resize_with(BATCH_RECORDS, Record::default);
        let (mut count, mut after) = (0_usize, Ok(true));
        while count < BATCH_RECORDS && !(count.is_power_of_two() && began.elapsed() > BATCH_TIME) {
            after = reader.read(&mut records[count]);
            if !matches!(after, Ok(true)) {
                break;
            }
            count += 1;
        }
        records.truncate(count);
        let is_last = !matches!(after, Ok(true));
        if filled.send((records, after)).is_err() || is_last {
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::Value;

    /// Counts up to its end, and then fails or not.
    struct Counting(Arc<Schema>, std::ops::Range<i32>, bool);

    impl RecordReader for Counting {
        fn schema(&self) -> &Arc<Schema> {
            &self.0
        }

        fn read(&mut self, record: &mut Record) -> Result<bool> {
            match self.1.next() {
                Some(number) => record.refill(&self.0)[0] = Value::Int(number),
                None if self.2 => return Err(Error::data("broken")),
                None => return Ok(false),
            }
            Ok(true)
        }
    }

    #[rstest::rstest]
    fn gives_every_record_in_order_and_then_the_end(
        #[values(0, 512, 5000)] count: i32,
        #[values(false, true)] fails: bool,
    ) {
        let schema = Schema::of_strings(["n"]).unwrap();
        let mut reader = ReadAhead::of(Box::new(Counting(schema, 0..count, fails))).unwrap();
        for number in 0..count {
            assert_eq!(reader.next_record().unwrap().unwrap().values(), [Value::Int(number)]);
        }
        assert_eq!(reader.read(&mut Record::default()).ok(), (!fails).then_some(false));
    }
}
