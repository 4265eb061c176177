//! Where a source's own threads leave what has come, until a trigger takes it.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::{Condvar, Mutex};

use super::{Bell, Context, Session};

pub struct Inbox<T> {
    state: Mutex<State<T>>,
    room: Condvar,
    capacity: usize,
    bell: Arc<Bell>,
}

struct State<T> {
    items: VecDeque<T>,
    closed: bool,
}

impl<T> Inbox<T> {
    pub fn new(capacity: usize, context: &Context) -> Arc<Self> {
        let state = Mutex::new(State { items: VecDeque::new(), closed: false });
        Arc::new(Self { state, room: Condvar::new(), capacity, bell: context.bell().clone() })
    }

    /// Adds an item unless the inbox is full or closed, and says whether it did.
    pub fn offer(&self, item: T) -> bool {
        let mut state = self.state.lock();
        let fits = !state.closed && state.items.len() < self.capacity;
        state.items.extend(fits.then_some(item));
        drop(state);
        self.bell.ring();
        fits
    }

    /// Waits for room, and adds all the items. False once the inbox is closed.
    pub fn put(&self, items: impl IntoIterator<Item = T>) -> bool {
        let mut state = self.state.lock();
        self.room.wait_while(&mut state, |state| !state.closed && state.items.len() >= self.capacity);
        if state.closed {
            return false;
        }
        state.items.extend(items);
        drop(state);
        self.bell.ring();
        true
    }

    /// Takes back what has not been taken yet, and says whether there was any.
    pub fn withdraw(&self, is_it: impl Fn(&T) -> bool) -> bool {
        let items = &mut self.state.lock().items;
        items.iter().position(is_it).and_then(|place| items.remove(place)).is_some()
    }

    pub fn take(&self, most: usize, session: &mut Session) -> Vec<T> {
        let mut state = self.state.lock();
        let count = most.min(state.items.len());
        let taken = state.items.drain(..count).collect();
        if !state.items.is_empty() {
            session.has_more();
        }
        self.room.notify_all();
        taken
    }

    /// Refuses all that comes from now on, and gives what was waiting.
    pub fn close(&self) -> VecDeque<T> {
        let mut state = self.state.lock();
        state.closed = true;
        self.room.notify_all();
        std::mem::take(&mut state.items)
    }
}
