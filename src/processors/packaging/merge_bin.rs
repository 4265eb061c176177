//! One of MergeContent's bins.

use foldhash::HashSet;

use crate::component::{Bin, Closing, FRAGMENT_COUNT, FRAGMENT_INDEX, Fill};
use crate::prelude::*;

/// A bin that has turned away more FlowFiles in a row than this is as full as it will get.
const PATIENCE: u32 = 5;

#[derive(Clone, Copy, Default)]
pub struct Limits {
    pub min_entries: usize,
    pub max_entries: usize,
    pub min_size: u64,
    pub max_size: u64,
}

impl Limits {
    /// Those of a set of fragments whose count is not known yet.
    pub const UNKNOWN: Self =
        Self { min_entries: usize::MAX, max_entries: usize::MAX, min_size: 0, max_size: u64::MAX };
}

#[derive(Default)]
pub struct MergeBin {
    limits: Limits,
    files: Vec<Held>,
    size: u64,
    refusals: u32,
    pub terminated: bool,
    fragments: FragmentSet,
}

impl Bin for MergeBin {
    fn fill(&self) -> Fill {
        let Limits { min_entries, max_entries, min_size, max_size } = self.limits;
        if self.terminated || self.size >= max_size || self.files.len() >= max_entries {
            Fill::Full
        } else if self.size < min_size || self.files.len() < min_entries {
            Fill::Short
        } else if self.refusals > PATIENCE {
            Fill::Crowded
        } else {
            Fill::Enough
        }
    }
}

impl MergeBin {
    pub fn of(file: Held, limits: Limits, terminated: bool) -> Self {
        Self { limits, size: file.size(), files: vec![file], terminated, ..Self::default() }
    }

    pub fn of_fragment(file: Held) -> Self {
        let mut bin = Self { limits: Limits::UNKNOWN, ..Self::default() };
        let refused = bin.offer_fragment(file);
        debug_assert!(refused.is_none(), "an empty bin has every index free");
        bin
    }

    /// Takes the FlowFile, or gives it back if it is too large.
    pub fn offer(&mut self, file: Held, terminates: bool) -> Option<Held> {
        if self.size + file.size() > self.limits.max_size {
            self.refusals += 1;
            return Some(file);
        }
        (self.size, self.refusals, self.terminated) = (self.size + file.size(), 0, terminates);
        self.files.push(file);
        None
    }

    /// Takes the fragment, or gives it back if its index is here already.
    pub fn offer_fragment(&mut self, file: Held) -> Option<Held> {
        if !self.fragments.admit(&file) {
            return Some(file);
        }
        if let Some(count) = self.fragments.count {
            self.limits.max_entries = count as usize;
        }
        self.offer(file, false)
    }

    /// NiFi's word for why the bin was merged.
    pub fn reason(&self, why: Closing) -> &'static str {
        match why {
            Closing::Aged => "TIMEOUT",
            Closing::Evicted => "BIN_MANAGER_FULL",
            Closing::Filled if self.size > self.limits.max_size => "UNSET",
            Closing::Filled if self.terminated => "BIN_TERMINATION_SIGNAL",
            Closing::Filled if self.size == self.limits.max_size => "MAX_BYTES_THRESHOLD_REACHED",
            Closing::Filled if self.files.len() >= self.limits.max_entries => "MAX_ENTRIES_THRESHOLD_REACHED",
            Closing::Filled => "MIN_THRESHOLDS_REACHED",
        }
    }

    /// Puts the fragments in order, if they are a whole set.
    pub fn order_fragments(&mut self) -> Result<()> {
        let (found, set) = (self.files.len(), &mut self.fragments);
        let flaw = match (set.flaw.take(), set.count) {
            (Some(flaw), _) => flaw,
            (None, None) => format!("no fragment has a {FRAGMENT_COUNT}"),
            (None, Some(count)) if count as usize != found => format!("{found} fragments came, of {count}"),
            (None, Some(_)) => {
                if set.unordered.is_some() {
                    self.files.sort_by_cached_key(|file| number(file.get(FRAGMENT_INDEX)));
                }
                return Ok(());
            }
        };
        Err(Error::Data(format!("cannot defragment: {flaw}")))
    }

    pub fn resume(self, session: &mut Session) -> Vec<FlowFile> {
        self.files.into_iter().map(|file| session.resume(file)).collect()
    }
}

#[derive(Default)]
struct FragmentSet {
    /// The indexes so far, while each is higher than the last. That is usual, and needs no hashing.
    ascending: Vec<u32>,
    unordered: Option<HashSet<u32>>,
    count: Option<u32>,
    flaw: Option<String>,
}

impl FragmentSet {
    fn admit(&mut self, file: &FlowFile) -> bool {
        match number(file.get(FRAGMENT_INDEX)) {
            Some(index) if !self.note(index) => return false,
            Some(_) => {}
            None => self.flaw = Some(format!("a {FRAGMENT_INDEX} is not a whole number")),
        }
        if let Some(text) = file.get(FRAGMENT_COUNT) {
            let count = number(Some(text));
            match (self.count, count) {
                (_, None) => self.flaw = Some(format!("a {FRAGMENT_COUNT} is not a whole number")),
                (Some(one), Some(other)) if one != other => {
                    self.flaw = Some(format!("the {FRAGMENT_COUNT} is both {one} and {other}"));
                }
                _ => {}
            }
            self.count = count.or(self.count);
        }
        true
    }

    /// Whether the index is new.
    fn note(&mut self, index: u32) -> bool {
        if self.unordered.is_none() && self.ascending.last().is_none_or(|&last| last < index) {
            self.ascending.push(index);
            return true;
        }
        self.unordered.get_or_insert_with(|| self.ascending.drain(..).collect()).insert(index)
    }
}

fn number(text: Option<&str>) -> Option<u32> {
    text.filter(|text| !text.starts_with('+'))?.parse().ok()
}
