//! Three queues with imitated stores and a bad network between them, under seeded operations in any order.
//!
//! After every step each queue's count must be that of its store. At the end each FlowFile that was stored must have
//! been taken exactly once, unless it was dropped, and must have come to rest where the strategy says.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use fastrand::Rng;

use super::*;
use crate::engine::durable::entry::Lineage;
use crate::engine::durable::queue::{Pick, Prioritizer};
use crate::flowfile::FlowFile;

const QUEUE: QueueId = 1;
const NODES: usize = 3;
/// So small that nearly every run swaps.
const RESIDENT: Size = Size { files: 12, bytes: u64::MAX };

fn policy(files: u64, prioritizers: Vec<Prioritizer>) -> Policy {
    Policy { limit: Size { files, bytes: 1 << 20 }, expiration: None, prioritizers }
}

fn entry(serial: u32) -> Entry {
    let file = FlowFile::new("x".repeat(serial as usize % 5)).with("serial", serial).with("key", serial % 7);
    Entry::arriving(file.with("priority", serial % 3), Lineage::default(), Moment(0))
}

fn serial(entry: &Entry) -> u32 {
    entry.file.get("serial").unwrap().parse().unwrap()
}

fn name(node: usize) -> Id {
    node.to_string().into()
}

/// What became of FlowFiles, by serial.
#[derive(Default)]
struct Fates {
    made: Vec<u32>,
    taken: Vec<u32>,
    dropped: Vec<u32>,
}

struct Node {
    queue: LoadBalancedQueue,
    journal: Journal,
    rows: BTreeMap<Key, u32>,
    partitions: BTreeMap<QueueId, StoredPartition>,
    receipts: BTreeMap<Id, Receipt>,
    /// They count once they are committed.
    fates: Fates,
    lent: Vec<Arc<Entry>>,
    /// What the writer has read, and has yet to hand over.
    read: Vec<(Hunger, Stretch)>,
    restarts: u32,
}

impl Node {
    fn commit(&mut self, fates: &mut Fates) {
        let journal = std::mem::take(&mut self.journal);
        journal.left.iter().for_each(|entry| assert_eq!(self.rows.remove(&entry.key), Some(serial(entry))));
        journal.arrivals().into_iter().for_each(|entry| assert_eq!(self.rows.insert(entry.key, serial(entry)), None));
        for (id, partition) in journal.partitions {
            self.partitions.remove(&id);
            self.partitions.extend(partition.map(|partition| (id, partition)));
        }
        self.receipts.extend(journal.receipts.into_iter().map(|((_, sender), receipt)| (sender, receipt.unwrap())));
        fates.made.append(&mut self.fates.made);
        fates.taken.append(&mut self.fates.taken);
        fates.dropped.append(&mut self.fates.dropped);
    }

    /// One turn of the writer. What it reads is handed over in the next, so other steps come between.
    fn write(&mut self, fates: &mut Fates) {
        for (hunger, stretch) in std::mem::take(&mut self.read) {
            let size = self.queue.size();
            self.queue.swap_in(hunger, stretch, &mut self.journal);
            assert_eq!(self.queue.size(), size);
        }
        self.commit(fates);
        for hunger in self.queue.hunger() {
            let mut rows = self.rows.range(hunger.from..hunger.end);
            let head = rows.by_ref().take(hunger.most.files as usize);
            let entries: Vec<_> = head.map(|(key, serial)| Entry { key: *key, ..entry(*serial) }).collect();
            let (read, until) = (entries.iter().map(Entry::size).sum(), rows.next().map_or(hunger.end, |row| *row.0));
            self.read.push((hunger, Stretch { entries, read, until }));
        }
    }

    fn crash(&mut self) {
        let stored = |id| {
            let rows = self.rows.range(Key::first_of(id)..=Key::last_of(id));
            Some((rows.clone().map(|(_, serial)| entry(*serial).size()).sum::<Size>(), *rows.last()?.0))
        };
        let mut queue = LoadBalancedQueue::new(QUEUE, self.queue.policy().clone(), RESIDENT);
        stored(QUEUE).inspect(|(size, last)| queue.recover(*size, *last));
        self.partitions.iter().for_each(|(id, it)| queue.recover_partition(*id, it.clone(), stored(*id)));
        self.receipts.iter().for_each(|(sender, it)| queue.recover_receipt(sender.clone(), it.clone()));
        queue.configure(self.queue.policy(), self.queue.balance.clone());
        (self.queue, self.restarts) = (queue, self.restarts + 1);
        (self.journal, self.fates, self.lent, self.read) = Default::default();
        self.set_roster(Roster::default());
    }

    fn set_roster(&mut self, roster: Roster) {
        let (used, size): (Vec<_>, _) = (self.queue.numbers().collect(), self.queue.size());
        self.queue.set_roster(roster.into(), &mut Key::PARTITIONS.filter(|id| !used.contains(id)), &mut self.journal);
        assert_eq!(self.queue.size(), size);
    }

    fn poll(&mut self, mut most: usize) {
        let pick = |_: &Entry| most.checked_sub(1).inspect(|left| most = *left).map_or(Pick::Stop, |_| Pick::Take);
        self.lent.append(&mut self.queue.local().poll(Moment::NEVER, pick));
    }

    fn acknowledge(&mut self) {
        self.fates.taken.extend(self.lent.iter().map(|entry| serial(entry)));
        self.queue.acknowledge(self.lent.drain(..), &mut self.journal);
    }

    fn check(&self) {
        let mut rows = self.rows.clone();
        self.journal.left.iter().for_each(|entry| _ = rows.remove(&entry.key));
        rows.extend(self.journal.arrivals().into_iter().map(|entry| (entry.key, serial(entry))));
        let size = |serial: &u32| Size { files: 1, bytes: u64::from(serial % 5) };
        let (total, limit): (Size, _) = (rows.values().map(size).sum(), self.queue.policy().limit);
        let local: Size = rows.range(..=Key::last_of(QUEUE)).map(|(_, serial)| size(serial)).sum();
        assert_eq!((self.queue.size(), self.queue.diagnostics().size()), (total, total));
        assert_eq!(self.queue.queue_diagnostics().iter().map(|it| it.diagnostics.size()).sum::<Size>(), total);
        assert_eq!(self.queue.is_local_partition_full(), local.files >= limit.files);
        assert_eq!(self.queue.room(), limit.files.saturating_sub(total.files));
        assert!(self.queue.is_actively_load_balancing() || total == local);
        assert!(self.queue.list().all(|(entry, _)| rows.get(&entry.key) == Some(&serial(entry))));
    }
}

/// A request on the wire. It can outlive its sender's patience, and its sender.
#[derive(Clone)]
struct Message {
    from: usize,
    to: usize,
    request: Request,
    serials: Vec<u32>,
    /// The life of the sender that waits for the outcome, if it still does.
    awaited: Option<u32>,
    answer: Option<Verdict>,
}

struct World {
    random: Rng,
    nodes: Vec<Node>,
    /// The last node joins later.
    standings: Vec<Standing>,
    balance: Balance,
    wire: Vec<Message>,
    fates: Fates,
    now: Moment,
    serials: u32,
    recognised: u32,
}

impl World {
    fn new(seed: u64) -> Self {
        let node = |_| {
            let queue = LoadBalancedQueue::new(QUEUE, policy(30, Vec::new()), RESIDENT);
            let (journal, rows, partitions, receipts, fates, lent, read, restarts) = Default::default();
            Node { queue, journal, rows, partitions, receipts, fates, lent, read, restarts }
        };
        let (balance, wire, fates, now, serials, recognised) = Default::default();
        let (random, nodes) = (Rng::with_seed(seed), (0..NODES).map(node).collect());
        let standings = vec![Standing::Connected; NODES - 1];
        Self { random, nodes, standings, balance, wire, fates, now, serials, recognised }
    }

    /// Nodes learn of a change one by one.
    fn inform(&mut self, index: usize) {
        let member = |(node, standing): (usize, &Standing)| Member {
            id: name(node),
            address: String::new(),
            standing: *standing,
        };
        let members = self.standings.iter().enumerate().map(member).collect();
        let (node, is_member) = (&mut self.nodes[index], index < self.standings.len());
        let policy = node.queue.policy().clone();
        node.queue.configure(&policy, self.balance.clone());
        node.set_roster(if is_member { Roster { me: name(index), members } } else { Roster::default() });
    }

    fn send(&mut self, from: usize) {
        let node = &mut self.nodes[from];
        if let Some((peer, request, entries)) = node.queue.next_request(|_| true, self.now, &mut node.journal) {
            node.commit(&mut self.fates);
            let (to, serials) = (peer.id.parse().unwrap(), entries.iter().map(|entry| serial(entry)).collect());
            self.wire.push(Message { from, to, request, serials, awaited: Some(node.restarts), answer: None });
        }
    }

    /// The receiver acts on a message. Unless it `syncs`, it gives no answer.
    fn arrive(&mut self, index: usize, syncs: bool) {
        let message = &mut self.wire[index];
        let (node, sender) = (&mut self.nodes[message.to], name(message.from));
        let (Request::Deliver(Ticket { number, .. }) | Request::Ask(number)) = message.request;
        let (mut is_new, size) = (false, node.queue.size());
        if let Request::Deliver(ticket) = message.request {
            let entries = message.serials.iter().map(|serial| entry(*serial)).collect();
            is_new = node.queue.receive_from_peer(&sender, ticket, entries, &mut node.journal);
            assert!(!is_new || node.queue.roster.standing() == Standing::Connected);
        }
        assert_eq!(node.queue.size().files - size.files, if is_new { message.serials.len() as u64 } else { 0 });
        let verdict = node.queue.verdict(&sender, number, &mut node.journal);
        self.recognised += u32::from(verdict.taken && !is_new);
        if syncs {
            node.commit(&mut self.fates);
            message.answer = message.answer.or(Some(verdict));
        }
    }

    fn tell(&mut self, message: &Message, outcome: Outcome) {
        let node = &mut self.nodes[message.from];
        if message.awaited == Some(node.restarts) {
            node.queue.settle(&name(message.to), message.request, outcome, self.now, &mut node.journal);
        }
    }

    fn carry(&mut self, index: usize) {
        self.arrive(index, true);
        let message = self.wire.remove(index);
        self.tell(&message, Outcome::Answered(message.answer.unwrap()));
    }

    fn disturb_wire(&mut self, index: usize) {
        match self.random.u8(..8) {
            0 => self.arrive(index, true),
            1 => {
                self.arrive(index, false);
                self.lose_patience(index);
            }
            2 => self.lose_patience(index),
            3 => {
                let message = self.wire.remove(index);
                self.tell(&message, if message.answer.is_some() { Outcome::Unanswered } else { Outcome::Unsent });
            }
            _ => self.carry(index),
        }
    }

    fn lose_patience(&mut self, index: usize) {
        self.tell(&self.wire[index].clone(), Outcome::Unanswered);
        self.wire[index].awaited = None;
    }

    fn step(&mut self) {
        self.now = self.now + Duration::from_millis(20);
        let (index, some) = (self.random.usize(..NODES), self.random.u32(1..12));
        let node = &mut self.nodes[index];
        match self.random.u8(..100) {
            0..12 => {
                for serial in self.serials..self.serials + some {
                    node.queue.put(entry(serial), &mut node.journal);
                    node.fates.made.push(serial);
                }
                self.serials += some;
            }
            12..18 => node.poll(some as usize),
            18..22 => node.acknowledge(),
            22..24 => node.lent.drain(..).for_each(|it| node.queue.restore(it, Moment(some.into()), &mut node.journal)),
            24 => {
                node.lent
                    .drain(..)
                    .for_each(|it| node.queue.replace(it.clone(), entry(serial(&it)), &mut node.journal));
            }
            25 if node.queue.roster.is_known() => {
                let size = node.queue.size();
                node.queue.distribute_to_partitions(std::mem::take(&mut node.lent), &mut node.journal);
                assert_eq!(node.queue.size(), size);
            }
            // An expiry or a drop.
            26 => {
                let ended = node.queue.extract(|entry| serial(entry) % 11 < some, &mut node.journal);
                node.fates.dropped.extend(ended.iter().map(|entry| serial(entry)));
                node.queue.acknowledge(ended, &mut node.journal);
            }
            27 => {
                let prioritizers = self.random.bool().then_some(Prioritizer::PriorityAttribute).into_iter().collect();
                node.queue.configure(&policy(u64::from(some) * 8, prioritizers), node.queue.balance.clone());
            }
            28..30 => node.crash(),
            30 => {
                let by_key = Strategy::ByAttribute("key".into());
                let all = [Strategy::DoNotBalance, Strategy::RoundRobin, by_key, Strategy::SingleNode];
                self.balance.strategy = self.random.choice(all).unwrap();
            }
            31 if index >= self.standings.len() => self.standings.push(Standing::Connected),
            31 => self.standings[index] = if some % 2 == 0 { Standing::Disconnected } else { Standing::Offloading },
            32..35 if index < self.standings.len() => self.standings[index] = Standing::Connected,
            35..45 => self.inform(index),
            45..55 => node.write(&mut self.fates),
            55..78 => self.send(index),
            _ if self.wire.is_empty() => {}
            _ => {
                let message = self.random.usize(..self.wire.len());
                self.disturb_wire(message);
            }
        }
        self.nodes.iter().for_each(Node::check);
    }

    /// Lets all work, until nothing is on its way.
    fn calm(&mut self, consume: bool) {
        (0..NODES).for_each(|index| self.inform(index));
        for _ in 0..2000 {
            self.now = self.now + Duration::from_secs(1);
            for index in 0..NODES {
                let node = &mut self.nodes[index];
                node.lent.drain(..).for_each(|entry| node.queue.restore(entry, Moment(0), &mut node.journal));
                if consume {
                    node.poll(usize::MAX);
                    if node.queue.arranged_for == Some(Strategy::ByAttribute("key".into())) {
                        let by_key = Partitioner { ring: (0..NODES).collect(), attribute: Some("key".into()) };
                        assert!(node.lent.iter().all(|entry| by_key.allows(&entry.file, index)));
                    }
                    node.acknowledge();
                }
                node.write(&mut self.fates);
                self.send(index);
            }
            while !self.wire.is_empty() {
                self.carry(0);
            }
            let is_busy = |node: &Node| {
                let is_waiting = if consume { !node.rows.is_empty() } else { node.queue.is_actively_load_balancing() };
                is_waiting || !node.journal.is_empty() || (node.queue.offloading && !node.rows.is_empty())
            };
            if !self.nodes.iter().any(is_busy) {
                return self.nodes.iter().for_each(Node::check);
            }
        }
        panic!("the queues never came to rest");
    }
}

#[test]
fn counts_are_right_and_nothing_is_lost_or_repeated_in_any_order_of_operations() {
    let mut recognised = 0;
    for seed in 0..120 {
        println!("seed {seed}");
        let mut world = World::new(seed);
        world.balance.strategy = [Strategy::RoundRobin, Strategy::ByAttribute("key".into())][seed as usize % 2].clone();
        (0..600).for_each(|_| world.step());
        world.standings = vec![Standing::Connected; NODES];
        if seed % 3 == 0 {
            // Back pressure holds up no node that offloads, but would hold up the others.
            let (policy, balance) = (policy(1, Vec::new()), Balance::default());
            world.nodes.iter_mut().for_each(|node| node.queue.configure(&policy, balance.clone()));
            (world.standings[0], world.balance) = (Standing::Offloading, balance);
            world.calm(false);
            assert_eq!(world.nodes[0].queue.size(), Size::default());
            world.standings[0] = Standing::Connected;
            world.nodes.iter_mut().for_each(|node| node.queue.configure(&self::policy(30, vec![]), Balance::default()));
        }
        world.calm(true);

        let Fates { made, taken, dropped } = &world.fates;
        let set = |serials: &Vec<u32>| serials.iter().copied().collect::<BTreeSet<_>>();
        assert_eq!(set(taken).len(), taken.len(), "one was repeated");
        assert_eq!(&set(taken) | &set(dropped), set(made), "one was lost or invented");
        recognised += world.recognised;
    }
    assert!(recognised > 100, "too few batches came again to tell: {recognised}");
}

#[test]
fn what_was_queued_before_round_robin_is_dealt_once_and_evenly() {
    let mut world = World::new(0);
    world.standings = vec![Standing::Connected; NODES];
    world.inform(0);
    let node = &mut world.nodes[0];
    (0..60).for_each(|serial| node.queue.put(entry(serial), &mut node.journal));
    world.balance.strategy = Strategy::RoundRobin;
    world.calm(false);
    assert!(world.nodes.iter().map(|node| node.queue.size().files).eq([20; NODES]));
}

#[test]
fn a_batch_that_overtakes_a_lost_one_is_refused_so_that_the_order_holds() {
    let mut world = World::new(0);
    world.balance.strategy = Strategy::SingleNode;
    world.standings = vec![Standing::Connected; NODES];
    (0..NODES).for_each(|index| world.inform(index));
    for serial in 0..3 {
        let node = &mut world.nodes[1];
        node.queue.put(entry(serial), &mut node.journal);
        world.send(1);
        if serial == 0 {
            world.carry(0);
            world.send(1);
        }
    }
    let Request::Deliver(second) = world.wire[1].request else { panic!("three batches are on their way") };
    assert!(world.nodes[0].queue.is_early(&name(1), second));
    world.lose_patience(0);
    world.wire.remove(0);
    world.calm(true);
    assert_eq!(world.fates.taken, [0, 1, 2]);
}

#[test]
fn a_slow_batch_is_not_undone_by_a_question_about_the_next() {
    let mut world = World::new(0);
    world.balance.strategy = Strategy::SingleNode;
    (0..NODES).for_each(|index| world.inform(index));
    for serial in 0..2 {
        let node = &mut world.nodes[1];
        node.queue.put(entry(serial), &mut node.journal);
        world.send(1);
        if serial == 0 {
            world.carry(0);
            world.send(1);
        }
    }
    world.lose_patience(1);
    world.wire.remove(1);
    world.now = world.now + Duration::from_secs(1);
    world.send(1);
    assert_eq!(world.wire.len(), 1);
    world.carry(0);
    assert_eq!(world.nodes[0].queue.size().files, 1);
}

#[test]
fn a_batch_in_doubt_goes_nowhere_else_until_its_peer_is_removed() {
    let mut world = World::new(0);
    world.balance.strategy = Strategy::RoundRobin;
    world.inform(0);
    world.inform(1);
    let node = &mut world.nodes[0];
    (0..4).for_each(|serial| node.queue.put(entry(serial), &mut node.journal));
    world.send(0);
    world.carry(0);
    world.send(0);
    world.lose_patience(0);

    (world.standings[1], world.balance) = (Standing::Disconnected, Balance::default());
    world.inform(0);
    assert_eq!(world.nodes[0].queue.local().size().files, 2);
    world.standings.pop();
    world.inform(0);
    assert_eq!(world.nodes[0].queue.local().size().files, 4);
}
