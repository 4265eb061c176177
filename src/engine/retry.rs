//! Retried relationships: a FlowFile that takes one goes back to its processor, as it was before.

use std::collections::HashSet;
use std::time::Duration;

use crate::component::{Routed, Work};
use crate::flow::{Retry, Station};
use crate::flowfile::{FlowFile, Origin, Text};

/// Takes out of `work` all that came of the FlowFiles to retry. Gives those FlowFiles, each with its pause.
pub fn withdraw(work: &mut Work, station: &Station, retry: &Retry) -> Vec<(FlowFile, Duration)> {
    let counter = Text::from(format!("retryCount.{}", station.recipe.context.component().id));
    let attempts = |file: &FlowFile| file.get(&counter).and_then(|count| count.parse::<u32>().ok()).unwrap_or(0);
    let asks = |routed: &&Routed| {
        retry.relationships.contains(&station.relationships[routed.relationship])
            && attempts(&routed.file) < retry.attempts
    };
    let mut retried: HashSet<Text> = work.routed.iter().filter(asks).flat_map(sources).collect();

    // Withdrawing a bundle withdraws its other parents too, and so what else came of those.
    let mut routed_before = usize::MAX;
    while work.routed.len() < routed_before && !retried.is_empty() {
        routed_before = work.routed.len();
        work.routed.retain(|routed| {
            let sources = sources(routed);
            let withdrawn = sources.iter().any(|uuid| retried.contains(uuid));
            retried.extend(sources.into_iter().filter(|_| withdrawn));
            !withdrawn
        });
    }
    work.routed.iter_mut().for_each(|routed| routed.file.unset(&counter));

    let first_pause = if retry.yields { station.settings.yield_duration } else { station.settings.penalty };
    let again = |original: &FlowFile| {
        let attempts = attempts(original);
        let pause = first_pause.saturating_mul(2_u32.saturating_pow(attempts)).min(retry.longest_pause);
        (original.snapshot().with(&counter, attempts + 1), pause)
    };
    work.originals.iter().filter(|original| retried.contains(&original.uuid())).map(again).collect()
}

/// The `uuid` of each taken FlowFile that this one is, or came of.
fn sources(routed: &Routed) -> Vec<Text> {
    match &routed.origin {
        None => vec![routed.file.uuid()],
        Some(Origin::Created) => Vec::new(),
        Some(Origin::Forked(parent) | Origin::Cloned(parent)) => vec![parent.clone()],
        Some(Origin::Joined(parents)) => parents.to_vec(),
    }
}
