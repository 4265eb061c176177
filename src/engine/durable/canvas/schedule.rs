//! Starts and stops components.
//!
//! The flow says what is meant to run, and [`Canvas::converge`] makes it so. What is meant to run and cannot, as when
//! a folder is missing, is tried again now and then.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::instance::Compiled;
use super::{Canvas, Chore, Edit, Item, Kind, Scheduled, binds_differently};
use crate::component::{Level, Problem, ServiceHandle};
use crate::engine::durable::board::{Post, Wish};
use crate::engine::durable::{Activity, Error, Id, Result, worker};
use crate::engine::step::guarded;
use crate::flow::Station;

impl Canvas {
    /// What a processor, port or service is really doing.
    pub fn activity(&self, id: &Id) -> Activity {
        if self.enabled.contains(id) { Activity::Running } else { self.shared.board.lock().activity(id) }
    }

    /// Says that these processors, ports and services are to run, stop or be disabled. It does not wait for a stop.
    pub fn schedule(&mut self, ids: &[Id], scheduled: Scheduled) -> Result<()> {
        let (mut edit, ids) = (Edit::default(), &self.with_fellows(ids, scheduled)[..]);
        for id in ids {
            let item = self.get(id)?;
            let is_service = item.kind == Kind::ControllerService;
            if !item.kind.is_configurable() && !item.kind.is_port() {
                return Err(Error::Invalid(format!("{} can be neither started nor stopped", item.component())));
            }
            match (item.scheduled, scheduled) {
                (Scheduled::Disabled, Scheduled::Running) => {
                    return Err(Error::Conflict(format!(
                        "{} cannot be started while it is disabled",
                        item.component()
                    )));
                }
                (_, Scheduled::Running) => {}
                _ if is_service => {
                    let users = self.users_of(std::slice::from_ref(id));
                    let mut others = users.into_iter().filter(|user| user.kind != item.kind || !ids.contains(&user.id));
                    others.try_for_each(|user| self.expect_idle(user, &format!("do without {}", item.component())))?;
                }
                (_, Scheduled::Disabled) => self.expect_idle(item, "be disabled")?,
                (_, Scheduled::Stopped) => {}
            }
            let scheduled = if is_service && scheduled == Scheduled::Disabled { Scheduled::Stopped } else { scheduled };
            edit.put.push(Item { scheduled, ..Item::clone(item) });
        }
        if scheduled == Scheduled::Running {
            self.await_stopping(ids)?;
        }
        let applied = self.apply(edit);
        self.converge();
        applied
    }

    pub(super) fn await_stopping(&self, ids: &[Id]) -> Result<()> {
        let stopping: Vec<_> = ids.iter().filter(|id| self.activity(id) == Activity::Stopping).cloned().collect();
        self.shared.await_stopped(&stopping, self.options.grace).map(drop)
    }

    /// Enables a group's services and starts all in it that is not disabled or, if a processor is invalid, nothing.
    pub fn start_group(&mut self, group: &str) -> Result<()> {
        let services = self.idle_within(group, |kind| kind == Kind::ControllerService)?;
        let nodes = self.idle_within(group, |kind| kind == Kind::Processor || kind.is_port())?;
        self.schedule(&services, Scheduled::Running)?;
        let starting: HashSet<_> = nodes.iter().collect();
        self.forget_verdicts(|id, _| starting.contains(id));
        let mut problems = Vec::new();
        for node in &nodes {
            self.gather_problems(node, &mut Vec::new(), &mut problems)?;
        }
        if !problems.is_empty() {
            self.schedule(&services, Scheduled::Stopped)?;
            return Err(Error::Problems(problems));
        }
        self.schedule(&nodes, Scheduled::Running)
    }

    /// Stops a group's processors and ports, and gives the processors, for [`Engine::await_stopped`].
    ///
    /// [`Engine::await_stopped`]: crate::engine::durable::Engine::await_stopped
    pub fn stop_group(&mut self, group: &str) -> Result<Vec<Id>> {
        let group = self.get_as(Kind::ProcessGroup, group)?.id.clone();
        let nodes = self.descendants(&group).filter(|item| item.kind == Kind::Processor || item.kind.is_port());
        let nodes: Vec<_> =
            nodes.filter(|item| item.scheduled != Scheduled::Disabled).map(|item| item.id.clone()).collect();
        self.schedule(&nodes, Scheduled::Stopped).map(|()| nodes)
    }

    /// Starts a stopped processor, triggers it once, and stops it.
    pub fn run_once(&mut self, id: &str) -> Result<()> {
        let item = self.get_as(Kind::Processor, id)?.clone();
        if item.scheduled != Scheduled::Stopped {
            return Err(Error::Conflict(format!("{} can run once only when it is stopped", item.component())));
        }
        if let Some(group) = self.enclosure(&item) {
            return Err(Error::Conflict(format!("{} runs only with all of {}", item.component(), group.component())));
        }
        self.expect_idle(&item, "run once")?;
        if self.launch(&item, Wish::RunOnce)? {
            self.leave_chore(Chore::RunOnce(item.id.clone()));
            Ok(())
        } else {
            Err(Error::Problems(self.verdict(id)?.problems.clone()))
        }
    }

    /// Gives up on a stopping processor's triggers, and requeues their FlowFiles. Says how many threads it left behind.
    pub fn terminate(&mut self, id: &str) -> Result<usize> {
        let item = self.get_as(Kind::Processor, id)?.clone();
        if item.scheduled == Scheduled::Running {
            return Err(Error::Conflict(format!(
                "{} can be terminated only once it is told to stop",
                item.component()
            )));
        }
        self.leave_chore(Chore::Terminate(item.id.clone()));
        let Some(threads) = self.abandon(&item.id) else { return Ok(0) };
        self.renew(&item);
        Ok(threads)
    }

    /// Enables, disables and starts whatever is not as the flow says.
    pub fn converge(&mut self) {
        if self.held {
            return;
        }
        let tree = self.tree.clone();
        let is_meant = |item: &&Arc<Item>| item.scheduled == Scheduled::Running;
        let unwanted = self.enabled.iter().filter(|id| !tree.get(id).is_ok_and(|item| is_meant(&item)));
        self.disable(&unwanted.cloned().collect::<Vec<_>>());

        let mut waiting: Vec<_> = tree.all(Kind::ControllerService).filter(is_meant).collect();
        waiting.retain(|service| !self.enabled.contains(&service.id));
        while let Some(next) =
            waiting.iter().position(|it| tree.services_of(it).iter().all(|used| self.enabled.contains(&used.id)))
        {
            self.enable(waiting.remove(next));
        }
        for group in tree.enclosures().filter(|group| tree.is_meant_to_run(group)) {
            if self.activity(&group.id) == Activity::Stopped
                && let Ok(Some(station)) = self.compile_enclosure(group)
            {
                self.post(&group.id, station, Wish::Run);
            }
        }
        for processor in tree.all(Kind::Processor).filter(is_meant).filter(|it| tree.enclosure(it).is_none()) {
            if self.activity(&processor.id) == Activity::Stopped && !self.launch(processor, Wish::Run).unwrap_or(true) {
                self.complain(&processor.id, "it cannot start");
            }
        }
    }

    /// Looks again at what was invalid, since the machine may have changed.
    pub(in crate::engine::durable) fn reconsider(&mut self) {
        self.forget_verdicts(|_, verdict| !verdict.problems.is_empty());
        self.converge();
    }

    /// Makes an edit with what it touches stopped, and then starts that again.
    pub(super) fn apply_pausing(&mut self, edit: Edit) -> Result<()> {
        let mut touched = edit.remove.clone();
        for (before, after) in edit.put.iter().filter_map(|item| Some((self.get(&item.id).ok()?, item))) {
            let reached: Vec<_> = match after.kind {
                _ if before.works_like(after) => continue,
                Kind::ProcessGroup
                    if binds_differently(before, after)
                        || (edit.adopted && before.text("executionEngine") != after.text("executionEngine")) =>
                {
                    self.descendants(&after.id).collect()
                }
                Kind::ParameterContext => self.users_of_context(before),
                _ => vec![before],
            };
            touched.extend(reached.into_iter().map(|item| item.id.clone()));
        }
        // A new connection changes its ends too: a source that gets one takes input.
        let connections = edit.put.iter().filter(|item| self.get(&item.id).is_err());
        let connections = connections.chain(touched.iter().filter_map(|id| self.get(id).ok()).map(|item| &**item));
        let ends = connections.flat_map(|item| ["source", "destination"].map(|side| Id::from(item.end(side))));
        touched.extend(ends.collect::<Vec<_>>());
        touched.extend(self.users_of(&touched).into_iter().map(|user| user.id.clone()).collect::<Vec<_>>());

        let edited = edit.put.iter().filter(|item| !self.get(&item.id).is_ok_and(|before| before.works_like(item)));
        let edited = edited.chain(edit.remove.iter().filter_map(|id| self.get(id).ok()).map(|item| &**item));
        touched.extend(
            edited
                .map(|item| self.enclosure(item).map_or(&item.id, |group| &group.id).clone())
                .filter(|id| self.get(id).is_ok_and(|item| self.is_enclosure(item))),
        );

        self.halt(&touched);
        // The other nodes stop the same when they follow.
        self.elsewhere.iter_mut().for_each(|elsewhere| elsewhere.busy.clear());
        let applied = self.apply(edit);
        self.converge();
        applied
    }

    /// The processors and services that refer to a parameter, in the groups that see this context.
    pub fn users_of_context(&self, context: &Item) -> Vec<&Arc<Item>> {
        let groups =
            self.all(Kind::ProcessGroup).filter(|group| self.contexts_of(group).iter().any(|it| it.id == context.id));
        let inside = groups.flat_map(|group| self.children(&group.id));
        inside.filter(|item| item.kind.is_configurable() && item.definition.to_string().contains("#{")).collect()
    }

    pub(in crate::engine::durable) fn close(&mut self) {
        let all: Vec<_> = self.tree.0.keys().cloned().collect();
        self.halt(&all);
        self.closed = true;
        self.instances.clear();
    }

    /// Stops processors and disables services for now, whatever the flow says. One that outstays the grace is terminated.
    pub(super) fn halt(&mut self, ids: &[Id]) {
        self.shared.change(|board| {
            for id in ids {
                let id = &board.doer(id).clone();
                if let Some(post) = board.nodes.get_mut(id).and_then(|node| node.post.as_mut()) {
                    post.wish = Wish::Stop;
                    board.agenda.poke(id);
                }
            }
        });
        if !self.shared.await_stopped(ids, self.options.grace).unwrap_or(false) {
            for id in ids {
                if self.abandon(id).is_some() {
                    let instance = self.instances.remove(id);
                    instance.inspect(|it| it.context.log(Level::Warn, "it did not stop in time, and was terminated"));
                }
            }
        }
        self.disable(ids);
    }

    fn abandon(&mut self, id: &Id) -> Option<usize> {
        let id = &self.shared.board.lock().doer(id).clone();
        let post = self.shared.change(|board| board.terminate(id))?;
        self.instances.get(id).inspect(|instance| instance.cancelled.store(true, Ordering::Relaxed));
        if let Some(members) = &post.station.encloses {
            for id in members.iter().map(|member| &member.component().id).chain([id]) {
                self.instances.remove(id).inspect(|instance| instance.cancelled.store(true, Ordering::Relaxed));
            }
        }
        for _ in 0..post.threads() {
            drop(worker::spawn(&self.shared));
        }
        Some(post.threads())
    }

    /// Says whether the processor is valid.
    fn launch(&mut self, item: &Item, wish: Wish) -> Result<bool> {
        let Some(Compiled::Processor(station)) = self.compile(item)? else { return Ok(false) };
        self.post(&item.id, *station, wish);
        Ok(true)
    }

    fn post(&self, id: &Id, station: Station, wish: Wish) {
        self.shared.change(|board| {
            board.nodes.entry(id.clone()).and_modify(|node| node.post = Some(Post::new(station, wish)));
            board.agenda.poke(id);
        });
    }

    fn enable(&mut self, item: &Item) {
        let Ok(Some(Compiled::Service(service))) = self.compile(item) else {
            return self.complain(&item.id, "it cannot be enabled");
        };
        if let Err(error) = guarded(|| service.enable()) {
            service.context().log(Level::Error, format_args!("it could not be enabled: {error}"));
            if self.any_instance(item).failure.replace(error.to_string()).is_none() {
                self.forget_verdicts(|_, verdict| !verdict.problems.is_empty());
            }
            return;
        }
        let instance = self.any_instance(item);
        (instance.service, instance.failure) = (Some(service), None);
        self.enabled.push(item.id.clone());
        self.forget_verdicts(|_, verdict| !verdict.problems.is_empty());
    }

    fn disable(&mut self, ids: &[Id]) {
        let disabled: Vec<_> = self.enabled.extract_if(.., |id| ids.contains(id)).collect();
        for id in disabled.iter().rev() {
            self.instances.get_mut(id).and_then(|instance| instance.service.take()).inspect(ServiceHandle::disable);
        }
        self.forget_verdicts(|_, _| !disabled.is_empty());
    }

    pub(super) fn complain(&self, id: &Id, what: &str) {
        if let Some(instance) = self.instances.get(id) {
            for Problem { property, cause, .. } in instance.verdict.iter().flat_map(|verdict| &verdict.problems) {
                let property = property.as_ref().map(|key| format!("property {key:?}: ")).unwrap_or_default();
                instance.context.log(Level::Warn, format_args!("{what}: {property}{cause}; {}", cause.remedy()));
            }
        }
    }

    fn idle_within(&self, group: &str, wanted: impl Fn(Kind) -> bool) -> Result<Vec<Id>> {
        let inside = self.descendants(&self.get_as(Kind::ProcessGroup, group)?.id);
        Ok(inside.filter(|it| wanted(it.kind) && it.scheduled == Scheduled::Stopped).map(|it| it.id.clone()).collect())
    }

    /// A component's problems, after those of the services that keep it from being valid.
    fn gather_problems(&mut self, id: &Id, seen: &mut Vec<Id>, problems: &mut Vec<Problem>) -> Result<()> {
        let item = self.get(id)?.clone();
        if !item.kind.is_configurable() || seen.contains(id) || problems.iter().any(|it| it.component.id == *id) {
            return Ok(());
        }
        seen.push(id.clone());
        let services: Vec<_> = self.services_of(&item).into_iter().map(|service| service.id.clone()).collect();
        services.iter().try_for_each(|service| self.gather_problems(service, seen, problems))?;
        problems.extend(self.verdict(id)?.problems.iter().cloned());
        Ok(())
    }
}
