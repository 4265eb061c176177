//! The threads that run processors.

use std::io;
use std::sync::Arc;

use parking_lot::MutexGuard;

use super::Moment;
use super::board::{Active, Board, Job};
use super::shared::Shared;
use crate::component::{Level, Result, StateWrite};
use crate::engine::step::guarded;
use crate::flow::Station;

pub fn spawn(shared: &Arc<Shared>) -> io::Result<()> {
    let shared = shared.clone();
    let thread = std::thread::Builder::new().name("headrace-worker".into()).stack_size(crate::STACK_SIZE);
    thread.spawn(move || work(&shared)).map(drop)
}

/// Works until the engine is closed, or until a job of this thread has been given up, and the thread replaced.
fn work(shared: &Arc<Shared>) {
    while let Some(job) = next_job(shared) {
        if !perform(shared, job) {
            return;
        }
    }
}

fn next_job(shared: &Shared) -> Option<Job> {
    let mut board = shared.board.lock();
    while !board.closed {
        let job = board.claim(shared);
        if job.is_some() || board.agenda.has_ready() {
            shared.announce(&board);
            if job.is_some() {
                return job;
            }
            MutexGuard::bump(&mut board);
        } else {
            rest(shared, &mut board);
        }
    }
    None
}

/// One resting worker minds the timers, and the others sleep until they are called.
fn rest(shared: &Shared, board: &mut MutexGuard<Board>) {
    let timer = board.agenda.unminded_timer();
    board.agenda.minded_until = timer.or(board.agenda.minded_until);
    shared.announce(board);
    if let Some(timer) = timer {
        shared.for_workers.wait_for(board, timer.since(Moment::now()));
        board.agenda.minded_until.take_if(|minded| *minded == timer);
    } else {
        shared.for_workers.wait(board);
    }
}

/// Says whether the job was still wanted when it was done.
fn perform(shared: &Arc<Shared>, job: Job) -> bool {
    match job {
        Job::Start(station) => {
            let (engine, id) = (Arc::downgrade(shared), station.recipe.context.component().id.clone());
            let rouse = move || _ = engine.upgrade().map(|shared| shared.change(|board| board.rouse(&id)));
            station.recipe.context.bell().answer_with(rouse);
            let started = start(&station).inspect_err(|error| complain(&station, "it could not start", error));
            drop(shared.change(|board| board.finish_start(&station, started.ok())));
            !station.recipe.context.is_cancelled()
        }
        Job::Trigger(task) => {
            let (station, lent) = (task.active.station.clone(), task.input.clone());
            let outcome = task.perform(shared);
            outcome.states.iter().for_each(StateWrite::commit);
            shared.change(|board| board.settle(&station, &lent, outcome))
        }
        Job::Acknowledge(station, receipts) => {
            for error in receipts.into_iter().filter_map(|receipt| guarded(receipt).err()) {
                complain(&station, "its source could not be told that data is safe, and may give it again", &error);
            }
            shared.change(|board| board.finish(&station).is_some())
        }
        Job::Stop(active) => {
            let station = active.station.clone();
            drop(active);
            shared.change(|board| board.finish(&station).is_some())
        }
    }
}

fn start(station: &Arc<Station>) -> Result<Active> {
    guarded(|| {
        let mut processor = station.take_processor()?;
        processor.start(&station.recipe.context)?;
        Ok(Active { processor, station: station.clone() })
    })
}

pub fn complain(station: &Station, what: &str, error: &dyn std::error::Error) {
    station.recipe.context.log(Level::Error, format_args!("{what}: {error}"));
}
