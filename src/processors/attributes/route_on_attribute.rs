use crate::prelude::*;

const ROUTE: &str = "RouteOnAttribute.Route";

processor! {
    /// Routes each FlowFile by conditions on its attributes.
    RouteOnAttribute = spec(STANDARD).needs_input().pure().writes(ROUTE, "The relationship taken.");
    properties {
        /// How the conditions choose a relationship.
        strategy: Strategy = key("Routing Strategy").default("Route to Property name"),
        /// One route: the key is its name, the value its condition.
        routes: Dynamic<Expr<bool>> = dynamic(),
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
            Strategy::ByName => self.routes.relationships().chain([UNMATCHED]).collect(),
            Strategy::All | Strategy::Any => declared,
        }
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        let mut hits = Vec::new();
        for route in &self.routes {
            if route.value.eval(&file)? {
                hits.push(route.relationship());
            }
        }
        let targets = match self.strategy {
            Strategy::ByName if !hits.is_empty() => hits,
            Strategy::All if hits.len() == self.routes.len() => vec![MATCHED],
            Strategy::Any if !hits.is_empty() => vec![MATCHED],
            _ => vec![UNMATCHED],
        };
        for (copy, target) in session.fan_out(file, targets) {
            session.route(copy.with(ROUTE, &target), target);
        }
        Ok(())
    }
}
