use smallvec::SmallVec;

use crate::component::Condition;
use crate::prelude::*;

const ROUTE: &str = "RouteOnAttribute.Route";

processor! {
    /// Routes each FlowFile by conditions on its attributes.
    RouteOnAttribute = spec(STANDARD).needs_input().pure().writes(ROUTE, "The relationship taken.");
    properties {
        /// How the conditions choose a relationship.
        strategy: Strategy = key("Routing Strategy").default("Route to Property name"),
        /// One route: the key is its name, the value its condition.
        routes: Dynamic<Condition> = dynamic(),
    }
    relationships {
        /// All or any of the conditions held, as the strategy asks.
        MATCHED = "matched",
        /// No route applied.
        UNMATCHED = "unmatched",
    }
}

choices!(Strategy {
    /// Send a copy to each route whose condition holds.
    ByName = "Route to Property name",
    /// Send to `matched` when every condition holds.
    All = "Route to 'match' if all match" shown "Route to 'matched' if all match",
    /// Send to `matched` when at least one holds.
    Any = "Route to 'match' if any matches" shown "Route to 'matched' if any matches",
});

impl Processor for RouteOnAttribute {
    fn relationships(&self, declared: Vec<Relationship>) -> Vec<Relationship> {
        match self.strategy {
            Strategy::ByName => {
                self.routes.relationships().filter(|route| *route != UNMATCHED).chain([UNMATCHED]).collect()
            }
            Strategy::All | Strategy::Any => declared,
        }
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        let mut hits = SmallVec::<[_; 8]>::new();
        for route in &self.routes {
            if route.value.holds(&file)? {
                hits.push(route);
            }
        }
        let target = match (self.strategy, hits.as_slice()) {
            (Strategy::ByName, [others @ .., last]) => {
                for route in others {
                    session.route(file.copy().with(ROUTE, &route.name), route.relationship());
                }
                last.relationship()
            }
            (Strategy::All, _) if hits.len() == self.routes.len() => MATCHED,
            (Strategy::Any, [_, ..]) => MATCHED,
            _ => UNMATCHED,
        };
        session.route(file.with(ROUTE, &target), target);
        Ok(())
    }
}
