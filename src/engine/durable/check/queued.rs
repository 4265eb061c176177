//! The queued FlowFiles, against their checksums, their content files and their queues' totals.

use std::collections::BTreeMap;

use super::Survey;
use crate::engine::durable::entry::{Entry, Key, Place, QueueId};
use crate::engine::durable::store::{Decoded, Decoder};
use crate::engine::durable::{Result, Size};
use crate::flowfile::FILENAME;

#[derive(Default)]
struct Account {
    connection: Option<String>,
    /// What the table `queues` says.
    stored: Option<Size>,
    /// The rows that match their checksums.
    read: Size,
    /// Of those, the ones whose content is sound too.
    sound: u64,
}

impl Survey<'_> {
    /// Says whether every row was read.
    pub(super) fn queues(&mut self) -> Result<bool> {
        let mut accounts = BTreeMap::<QueueId, Account>::new();
        for (queue, connection) in self.flow.queues() {
            accounts.entry(queue).or_default().connection = Some(self.flow.describe(connection));
        }
        for (partition, queue) in self.partitions()? {
            accounts.entry(partition).or_default().connection = accounts[&queue].connection.clone();
        }
        let has_totals = self.table(("queues", "files, bytes"), &[], |_, row| {
            let totals = <(QueueId, i64, i64)>::try_from(row).ok().filter(|(id, ..)| id <= Key::PARTITIONS.end());
            let Some((queue, files, bytes)) = totals else { return Ok(false) };
            accounts.entry(queue).or_default().stored = Some(Size { files: files as u64, bytes: bytes as u64 });
            Ok(true)
        })?;
        let starts: Vec<_> = accounts.keys().map(|queue| Key::first_of(*queue).0).collect();
        let mut decoder = Decoder::new(self.vault.clone());
        let whole = self.table(("queued", "size, checksum, record, content"), &starts, |survey, row| {
            let Some(Decoded { entry, flaw }) = decoder.decode(row) else { return Ok(false) };
            let is_sized = row.get::<_, i64>(1).is_ok_and(|size| size as u64 == entry.file.size());
            let account = accounts.entry(entry.key.queue()).or_default();
            survey.entry(entry, flaw.is_none(), account).map(|()| is_sized)
        })?;
        accounts.iter().for_each(|account| self.balance(account, has_totals, whole));
        Ok(whole)
    }

    fn entry(&mut self, mut entry: Entry, mut is_whole: bool, account: &mut Account) -> Result<()> {
        account.read += entry.size();
        // Content on a shelf has been verified by itself, so it outlives damage to the rest of the file.
        if let Some(file) = entry.shelved_in.take() {
            self.use_file(file)?;
        }
        if let Place::Vault { file, offset } = entry.lineage.claim.place {
            is_whole = self.use_file(file)?.is_some_and(|size| size >= offset + entry.file.size());
        }
        if !is_whole {
            let (uuid, name) = (entry.file.uuid(), entry.file.get(FILENAME).unwrap_or_default());
            self.lost(format!("FlowFile {uuid} named {name:?} in {}", place(entry.key.queue(), account)));
            return Ok(());
        }
        account.sound += 1;
        if account.connection.is_some() {
            self.summary.queued += entry.size();
            self.save(|salvage| salvage.entry(entry))
        } else {
            self.summary.homeless += 1;
            self.save(|salvage| salvage.set_aside(&entry))
        }
    }

    fn balance(&mut self, (queue, account): (&QueueId, &Account), has_totals: bool, all_rows_read: bool) {
        let (place, read) = (place(*queue, account), account.read);
        match account.stored.or(has_totals.then(Size::default)) {
            Some(stored) if stored.files > read.files => {
                let Size { files, bytes } = stored - read;
                self.lost(format!("{files} of the {} FlowFiles in {place}, with {bytes} bytes", stored.files));
            }
            Some(stored) if stored != read => self.damaged(format!(
                "{place} is counted as {} FlowFiles with {} bytes, and has {} with {}",
                stored.files, stored.bytes, read.files, read.bytes
            )),
            None if !all_rows_read => self.lost(format!("any FlowFiles in {place} besides {}", read.files)),
            _ => {}
        }
        if account.connection.is_none() && account.sound > 0 {
            self.lost(format!("the connection of {place}, but not {} FlowFiles in it", account.sound));
        }
    }
}

fn place(queue: QueueId, account: &Account) -> String {
    account.connection.clone().unwrap_or_else(|| format!("queue {queue}"))
}
