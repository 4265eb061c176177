mod rules;

use rules::{Rule, Rules};
use smallvec::SmallVec;

use crate::component::Named;
use crate::expression::{self, ResultType};
use crate::java::regex::Regex;
use crate::prelude::*;

const MATCHED_RULE: &str = "UpdateAttribute.matchedRule";
const DELETE: &str = "Delete Attributes Expression";
const INITIAL_VALUE: &str = "Stateful Variables Initial Value";

processor! {
    /// Sets and deletes attributes. Every expression sees the FlowFile as it arrived, so none can use another's result.
    ///
    /// Advanced rules, which the flow keeps as annotation data, add actions that apply where their conditions hold.
    /// An action of a rule replaces the property of the same name.
    UpdateAttribute = spec("org.apache.nifi.processors.attributes")
        .bundle("nifi-update-attribute-nar")
        .needs_input()
        .pure()
        .keeps_state(StateScope::Local, "If asked, the last value that each attribute was given.")
        .writes(MATCHED_RULE, "The name of the last advanced rule that applied.");
    properties {
        /// Deletes each incoming attribute whose whole name matches, even one that is also set. `uuid` always stays.
        delete: Option<Expr<Regex>> = key(DELETE),
        /// Whether `getStateValue` can read the values that the previous FlowFile was given.
        store: Store = key("Store State").default("Do not store state"),
        /// What `getStateValue` gives for an attribute that has not been set yet. Storing state needs it.
        initial_value: Option<Text> = key(INITIAL_VALUE),
        /// Has no effect: equal values are shared without a cache.
        _cache_size: u32 = key("Cache Value Lookup Cache Size").formerly("canonical-value-lookup-cache-size").default("100"),
        /// One attribute to set: the key is its name.
        updates: Dynamic<Expr<Text>> = dynamic(),
    }
    relationships {
        /// Every FlowFile.
        SUCCESS = "success",
        /// Exists while state is stored. Nothing takes it, because state commits together with the FlowFile.
        STATE_FAILURE = "set state fail",
    }
    state {
        rules: Rules,
    }
}

choices!(Store {
    /// Each FlowFile stands alone.
    Nothing = "Do not store state",
    /// Remember the values on this node.
    Locally = "Store state locally",
});

type Update = Named<Expr<Text>>;

impl Processor for UpdateAttribute {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        if self.store == Store::Locally && self.initial_value.is_none() {
            config.report(Some(INITIAL_VALUE), Cause::Required);
        }
        if let Some(delete) = self.delete.as_ref().map(Expr::expression)
            && delete.constant().is_none()
            && delete.result_type() != Some(ResultType::String)
        {
            let problem = "a computed pattern is one ${...} that gives text, with nothing around it";
            config.report(Some(DELETE), Cause::invalid(problem, "write it like ${prefix:append('.*')}"));
        }
        self.rules = Rules::read(config)?;
        self.updates.require_names()
    }

    fn relationships(&self, declared: Vec<Relationship>) -> Vec<Relationship> {
        if self.store == Store::Locally { declared } else { vec![SUCCESS] }
    }

    fn is_pure(&self, _: bool) -> bool {
        self.store == Store::Nothing
    }

    fn start(&mut self, context: &Context) -> Result<()> {
        if let (Store::Locally, Some(initial)) = (self.store, &self.initial_value) {
            let mut state = StateMap::clone(&context.state().get(StateScope::Local));
            for update in self.updates.iter().chain(self.rules.list.iter().flat_map(|rule| &rule.updates)) {
                state.entry(update.name.to_string()).or_insert_with(|| initial.to_string());
            }
            // A write here is for good, and the state may be one that still waits for its commit.
            if state != *context.state().get(StateScope::Local) {
                context.state().set(StateScope::Local, state);
            }
        }
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let mut memory = (self.store == Store::Locally).then(|| Memory::new(session.state(StateScope::Local)));
        let matched = with_context(&file, memory.as_ref(), |context| self.rules.matching(context))?;
        if self.rules.share_flowfile || matched.len() < 2 {
            self.update(&mut file, &matched, &mut memory)?;
            session.route(file, SUCCESS);
        } else {
            for (mut copy, rule) in session.fan_out(file, matched) {
                self.update(&mut copy, &[rule], &mut memory)?;
                session.route(copy, SUCCESS);
            }
        }
        if let Some(Memory { before, after }) = memory
            && after != *before
        {
            session.set_state(StateScope::Local, after);
        }
        Ok(())
    }
}

impl UpdateAttribute {
    fn update(&self, file: &mut FlowFile, rules: &[&Rule], memory: &mut Option<Memory>) -> Result<()> {
        let mut updates: SmallVec<[&Update; 16]> = self.updates.iter().collect();
        for update in rules.iter().flat_map(|rule| &rule.updates) {
            updates.retain(|earlier| earlier.name != update.name);
            updates.push(update);
        }
        let delete = rules.iter().rev().find_map(|rule| rule.delete.as_ref()).or(self.delete.as_ref());
        let doomed = delete.map(|delete| super::names_matching(file, delete)).transpose()?.unwrap_or_default();
        if !doomed.is_empty() && memory.is_none() {
            // A value that nobody will see cannot fail the FlowFile.
            updates.retain(|update| !doomed.contains(&update.name));
        }
        let mut values = SmallVec::<[Text; 16]>::new();
        with_context(file, memory.as_ref(), |context| -> Result<()> {
            for update in &updates {
                values.push(update.value.expression().evaluate(context)?);
            }
            Ok(())
        })?;

        for (update, value) in updates.iter().zip(values) {
            if let Some(memory) = memory {
                memory.after.insert(update.name.to_string(), value.to_string());
            }
            file.set(&update.name, value);
        }
        if let Some(last) = rules.last() {
            file.set(Text::new_static(MATCHED_RULE), &last.name);
        }
        if !doomed.is_empty() {
            file.retain(|name| !doomed.iter().any(|doomed| doomed == name));
        }
        Ok(())
    }
}

/// The state that a FlowFile's expressions see, and the state that it leaves.
struct Memory {
    before: Arc<StateMap>,
    after: StateMap,
}

impl Memory {
    fn new(before: Arc<StateMap>) -> Self {
        Self { after: StateMap::clone(&before), before }
    }
}

fn with_context<T>(file: &FlowFile, memory: Option<&Memory>, work: impl FnOnce(expression::Context) -> T) -> T {
    work(expression::Context { state: Some(&|key| memory?.before.get(key).map(Text::from)), ..file.into() })
}
