use std::sync::atomic::{AtomicU64, Ordering};

use crate::prelude::*;

const ROUTE: &str = "distribute.load.relationship";
const MAX_RELATIONSHIPS: u32 = 10_000;

processor! {
    /// Deals FlowFiles out to relationships that are named `1`, `2` and so on.
    ///
    /// Unlike NiFi, it does not pass over a relationship whose queue is full.
    DistributeLoad = spec(STANDARD).needs_input().writes(ROUTE, "The relationship taken.");
    properties {
        /// How many relationships there are.
        count: NonZeroU32 = key("Number of Relationships").default("1"),
        /// How one is chosen.
        strategy: Strategy = key("Distribution Strategy").default("round robin"),
        /// A weight: the key is a relationship, and the value is how many FlowFiles in a row it gets.
        weights: Dynamic<NonZeroU32> = dynamic(),
    }
    relationships {}
    state {
        /// Each relationship, with the sum of the weights up to and including its own.
        shares: Vec<(u64, Relationship)>,
        dealt: AtomicU64,
    }
}

choices!(Strategy {
    /// Each in turn.
    RoundRobin = "round robin",
    /// Each in turn, too.
    NextAvailable = "next available",
    /// The first.
    Overflow = "overflow",
});

impl Processor for DistributeLoad {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        if self.count.get() > MAX_RELATIONSHIPS {
            return Err(Cause::unsupported(
                format_args!("there are more than {MAX_RELATIONSHIPS} relationships"),
                "use fewer",
            ));
        }
        let mut weights = vec![1; self.count.get() as usize];
        for weight in &self.weights {
            match weight.name.parse::<usize>().ok().and_then(|number| weights.get_mut(number.checked_sub(1)?)) {
                Some(slot) => *slot = weight.value.get(),
                None => config.report(
                    Some(weight.name.as_str()),
                    Cause::invalid("there is no such relationship", format_args!("name it from 1 to {}", self.count)),
                ),
            }
        }
        let mut total = 0;
        for (weight, number) in weights.into_iter().zip(1_u32..) {
            total += u64::from(weight);
            self.shares.push((total, Relationship::named(number)));
        }
        Ok(())
    }

    fn relationships(&self, _: Vec<Relationship>) -> Vec<Relationship> {
        self.shares.iter().map(|(_, relationship)| relationship.clone()).collect()
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        if let (Some((total, _)), Some(file)) = (self.shares.last(), session.take()) {
            let turn = match self.strategy {
                Strategy::RoundRobin | Strategy::NextAvailable => self.dealt.fetch_add(1, Ordering::Relaxed) % total,
                Strategy::Overflow => 0,
            };
            let (_, relationship) = &self.shares[self.shares.partition_point(|(end, _)| *end <= turn)];
            session.route(file.with(ROUTE, relationship), relationship.clone());
        }
        Ok(())
    }
}
