use std::collections::VecDeque;
use std::{fs, io};

use super::accounts::Accounts;
use super::listing::{Claims, Found, Selection};
use super::report;
use super::source::Source;
use crate::platform::files::check_writable;
use crate::prelude::*;

processor! {
    /// Takes the files of a folder into the flow, oldest first, and deletes each once all that came of it is safe.
    ///
    /// Unlike NiFi, it does not delete a file that has changed since it was read, and takes it again instead. It can
    /// read a folder that it may not write to, if it keeps the files. A file whose time lies in the future is not
    /// passed over for that.
    GetFile = spec(STANDARD)
        .source()
        .writes(FILENAME, "The file's name.")
        .writes(PATH, "Its folder, counted from the Input Directory, with a `/` at the end.")
        .writes("absolute.path", "Its folder in full.")
        .writes("file.*", "Its owner, group and permissions, and its times of creation, change and last access.");
    properties {
        selection: Selection = group(),
        /// The most files that one trigger takes.
        batch_size: NonZeroU32 = key("Batch Size").default("10"),
        /// Whether to leave the files, which are then taken again after each Polling Interval.
        keep: bool = key("Keep Source File").default("false"),
        /// The least time between two looks at the folder.
        polling_interval: Duration = key("Polling Interval").default("30 sec"),
    }
    relationships {
        /// A FlowFile for each file.
        SUCCESS = "success",
    }
    state {
        context: Option<Arc<Context>>,
        listing: Mutex<Listing>,
        claims: Claims,
    }
}

#[derive(Default)]
struct Listing {
    files: VecDeque<Found>,
    next: Option<Timestamp>,
    accounts: Accounts,
}

impl Processor for GetFile {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        self.context = Some(config.context().clone());
        self.selection.validate(config);
        Ok(())
    }

    fn start(&mut self, _: &Context) -> Result<()> {
        self.listing = Mutex::default();
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Listing { files, next, accounts } = &mut *self.listing.lock();
        if files.is_empty() && next.is_none_or(|next| next <= session.now()) {
            *files = self.selection.list(session)?.into_iter().filter(|file| self.may_take(file, session)).collect();
            *next = Some(session.now().saturating_add(self.polling_interval).unwrap_or(Timestamp::MAX));
        }
        if files.is_empty() {
            session.back_off();
        }
        for found in files.drain(..files.len().min(self.batch_size.get() as usize)) {
            self.take(found, accounts, session)?;
        }
        if !files.is_empty() {
            session.has_more();
        }
        Ok(())
    }
}

impl GetFile {
    fn may_take(&self, file: &Found, session: &Session) -> bool {
        // A Path Filter names folders, so it never admits the files at the top.
        if file.folder.is_empty() && self.selection.path_filter().is_some() {
            return false;
        }
        let disposable = self.keep || check_writable(file.parent()).is_ok();
        if !disposable {
            let path = file.path.display();
            session.log(
                Level::Warn,
                format_args!("{path} is passed over, as it could not be deleted; set Keep Source File"),
            );
        }
        disposable
    }

    fn take(&self, found: Found, accounts: &mut Accounts, session: &mut Session) -> Result<()> {
        let Some(claim) = self.claims.claim(&found.path) else {
            return Ok(());
        };
        let (source, content) = match Source::read(&found.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            read => read.map_err(Error::at(&found.path))?,
        };
        let mut file = Found { metadata: source.metadata.clone(), ..found }.flowfile("/", content);
        accounts.describe(&source.metadata, &mut file);
        report(session, TransitKind::Receive, &file, &source.path);
        session.route(file, SUCCESS);
        let deleter = self.context.clone().filter(|_| !self.keep);
        session.on_commit(move || {
            deleter.inspect(|context| source.dispose(context, |path| fs::remove_file(path)));
            drop(claim);
            Ok(())
        });
        Ok(())
    }
}
