use crate::prelude::*;

const NAP: Duration = Duration::from_millis(10);
const PENALTY: Duration = Duration::from_secs(30);

processor! {
    /// Succeeds, fails, rolls back and pauses as it is told to, for testing the flow around it.
    ///
    /// It takes each response as often as its property says, and then the next. A rollback with a penalty pauses the
    /// whole processor for 30 seconds. An exception's class only appears in the message, and one while stopping is logged.
    DebugFlow = spec(STANDARD).keeps_state(StateScope::Local, "The generated entries, `debug_state_key_00000` and so on.");
    properties {
        /// How often a FlowFile goes to `success`.
        successes: u32 = key("FlowFile Success Iterations").default("1"),
        /// How often it goes to `failure`.
        failures: u32 = key("FlowFile Failure Iterations").default("0"),
        /// How often it stays in the queue.
        rollbacks: u32 = key("FlowFile Rollback Iterations").default("0"),
        /// How often it stays, and the processor yields.
        yields: u32 = key("FlowFile Rollback Yield Iterations").default("0"),
        /// How often it stays, with a penalty.
        penalties: u32 = key("FlowFile Rollback Penalty Iterations").default("0"),
        /// How often the trigger ends with an error.
        errors: u32 = key("FlowFile Exception Iterations").default("0"),
        /// The class that this error names.
        class: Text = key("FlowFile Exception Class").default("java.lang.RuntimeException").non_empty(),
        /// How often a trigger with no FlowFile does nothing.
        idle_skips: u32 = key("No FlowFile Skip Iterations").default("1"),
        /// How often it ends with an error.
        idle_errors: u32 = key("No FlowFile Exception Iterations").default("0"),
        /// How often it yields.
        idle_yields: u32 = key("No FlowFile Yield Iterations").default("0"),
        /// The class that this error names.
        idle_class: Text = key("No FlowFile Exception Class").default("java.lang.RuntimeException").non_empty(),
        /// Above 0, the content of the FlowFile that starts each new round of responses is replaced by random bytes.
        writes: u32 = key("Write Iterations").default("0"),
        /// How many random bytes.
        size: DataSize = key("Content Size").default("1 KB"),
        /// A pause while starting.
        start_pause: Duration = key("@OnScheduled Pause Time").default("0 sec"),
        /// Whether starting fails.
        start_fails: bool = key("Fail When @OnScheduled Called").formerly("Fail When @OnScheduled called").default("false"),
        /// A pause before stopping.
        unschedule_pause: Duration = key("@OnUnscheduled Pause Time").default("0 sec"),
        /// Whether an error follows it.
        unschedule_fails: bool =
            key("Fail When @OnUnscheduled Called").formerly("Fail When @OnUnscheduled called").default("false"),
        /// A pause while stopping.
        stop_pause: Env<Duration> = key("@OnStopped Pause Time").default("0 sec"),
        /// Whether an error follows it.
        stop_fails: bool = key("Fail When @OnStopped Called").formerly("Fail When @OnStopped called").default("false"),
        /// A pause in each trigger.
        trigger_pause: Duration = key("OnTrigger Pause Time").default("0 sec"),
        /// A pause while validating.
        validation_pause: Duration = key("CustomValidate Pause Time").default("0 sec"),
        /// Whether a pause goes on when the run is cancelled.
        stubborn: bool = key("Ignore Interrupts When Paused").default("false"),
        /// How many entries of state each trigger writes.
        entries: u32 = key("Generate State Entries").default("0"),
        /// The scope of that state.
        scope: Scope = key("State Scope").default("LOCAL"),
    }
    relationships {
        /// As FlowFile Success Iterations says.
        SUCCESS = "success",
        /// As FlowFile Failure Iterations says.
        FAILURE = "failure",
    }
    state {
        /// How many triggers had a FlowFile, and how many had none.
        turns: Mutex<(u64, u64)>,
    }
}

choices!(Scope {
    Local = "LOCAL",
    Cluster = "CLUSTER",
});

#[derive(Clone, Copy)]
enum Response {
    Succeed,
    Fail,
    RollBack,
    Yield,
    Penalize,
    Throw,
}

impl Processor for DebugFlow {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        self.pause(self.validation_pause, config.context());
        Ok(())
    }

    fn start(&mut self, context: &Context) -> Result<()> {
        *self.turns.get_mut() = (0, 0);
        self.pause(self.start_pause, context);
        if self.start_fails { Err(Error::outside("it is configured to fail when it starts")) } else { Ok(()) }
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        self.generate_state(session.context());
        let outcome = match session.take() {
            Some(file) => self.respond(session, file),
            None => self.idle(session),
        };
        self.pause(self.trigger_pause, session.context());
        outcome
    }

    fn stop(&mut self, context: &Context) {
        for (pause, fails) in [(self.unschedule_pause, self.unschedule_fails), (*self.stop_pause, self.stop_fails)] {
            self.pause(pause, context);
            if fails {
                context.log(Level::Error, "it is configured to fail when it stops");
            }
        }
    }
}

impl DebugFlow {
    fn respond(&self, session: &mut Session, mut file: FlowFile) -> Result<()> {
        let round = [
            (self.successes, Response::Succeed),
            (self.failures, Response::Fail),
            (self.rollbacks, Response::RollBack),
            (self.yields, Response::Yield),
            (self.penalties, Response::Penalize),
            (self.errors, Response::Throw),
        ];
        let (response, is_new_round) = next(&round, &mut self.turns.lock().0);
        if self.writes > 0 && is_new_round && matches!(response, Response::Succeed | Response::Fail) {
            file.set_content(Content::write(|writer| {
                (0..self.size.0).try_for_each(|_| writer.write_all(&[fastrand::u8(..)]))
            })?);
        }
        match response {
            Response::Succeed => session.route(file, SUCCESS),
            Response::Fail => session.route(file, FAILURE),
            Response::Throw => return Err(forced(&self.class)),
            Response::RollBack | Response::Yield | Response::Penalize => {
                session.put_back(file);
                session.back_off();
                match response {
                    Response::RollBack => session.wake_after(Duration::ZERO),
                    Response::Penalize => session.wake_after(PENALTY),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn idle(&self, session: &mut Session) -> Result<()> {
        let round = [
            (self.idle_skips, Response::Succeed),
            (self.idle_errors, Response::Throw),
            (self.idle_yields, Response::Yield),
        ];
        match next(&round, &mut self.turns.lock().1).0 {
            Response::Throw => return Err(forced(&self.idle_class)),
            Response::Yield => session.back_off(),
            _ => {}
        }
        Ok(())
    }

    fn generate_state(&self, context: &Context) {
        if self.entries > 0 {
            let now = context.now().as_millisecond();
            let entry =
                |index| (format!("debug_state_key_{index:05}"), format!("value_{}_{now}", fastrand::u32(..1_000_000)));
            let scope = if self.scope == Scope::Local { StateScope::Local } else { StateScope::Cluster };
            context.state().set(scope, (0..self.entries).map(entry).collect());
        }
    }

    /// It stands for slow work, so it takes real time whatever the clock is.
    fn pause(&self, length: Duration, context: &Context) {
        let began = std::time::Instant::now();
        while began.elapsed() < length && (self.stubborn || !context.is_cancelled()) {
            std::thread::sleep(NAP.min(length.saturating_sub(began.elapsed())));
        }
    }
}

/// This turn's response, and whether it starts a round after the first.
fn next(round: &[(u32, Response)], turns: &mut u64) -> (Response, bool) {
    let length: u64 = round.iter().map(|(count, _)| u64::from(*count)).sum();
    let (turn, mut end) = (*turns, 0);
    *turns += 1;
    let position = turn % length.max(1);
    let found = round.iter().find(|(count, _)| {
        end += u64::from(*count);
        position < end
    });
    (found.map_or(Response::Yield, |(_, response)| *response), position == 0 && turn > 0)
}

fn forced(class: &str) -> Error {
    Error::outside(format_args!("it is configured to throw {class}"))
}
