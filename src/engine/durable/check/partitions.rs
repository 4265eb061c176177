//! What load balancing stores: the partitions of each queue, and its receipts.

use std::collections::BTreeMap;

use super::Survey;
use crate::engine::durable::Result;
use crate::engine::durable::balanced::StoredPartition;
use crate::engine::durable::entry::QueueId;
use crate::engine::durable::store::unpack;

impl Survey<'_> {
    /// Gives the queue of each partition that is sound.
    pub(super) fn partitions(&mut self) -> Result<BTreeMap<QueueId, QueueId>> {
        let mut owners = BTreeMap::new();
        if self.format() == Some(1) {
            return Ok(owners);
        }
        let queues: Vec<_> = self.flow.queues().map(|(queue, _)| queue).collect();
        self.table(("partitions", "record"), &[], |survey, row| {
            let Ok((id, record)) = <(QueueId, Vec<u8>)>::try_from(row) else { return Ok(false) };
            let Ok(partition) = unpack::<StoredPartition>(&record) else { return Ok(false) };
            if queues.contains(&partition.queue) {
                owners.insert(id, partition.queue);
                survey.save(|salvage| salvage.partition(id, partition))?;
            }
            Ok(true)
        })?;
        let whole = self.table(("receipts", "queue, sender, record"), &[], |survey, row| {
            let Ok((_, queue, sender, record)) = <(i64, QueueId, String, Vec<u8>)>::try_from(row) else {
                return Ok(false);
            };
            let Ok(receipt) = unpack(&record) else { return Ok(false) };
            if queues.contains(&queue) {
                survey.save(|salvage| salvage.receipt(queue, sender.into(), receipt))?;
            }
            Ok(true)
        })?;
        if !whole {
            self.lost("the memory of some batches from other nodes, which may so come twice".into());
        }
        Ok(owners)
    }
}
