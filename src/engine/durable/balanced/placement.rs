//! Who is in the cluster, and which partition a FlowFile belongs in.

use serde::{Deserialize, Serialize};

use crate::engine::durable::Id;
use crate::flowfile::{FlowFile, Text};
use crate::java::text::hash_code;

/// The nodes of a cluster, as one of them sees it. With no members, it is not known yet.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Roster {
    pub me: Id,
    /// All that have not been removed, this node too, in the same order on every node.
    pub members: Vec<Member>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Member {
    pub id: Id,
    pub address: String,
    pub standing: Standing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Connected,
    /// It sends and takes nothing for now, and keeps its share.
    Disconnected,
    /// It has no share, and sends all that it has to the others.
    Offloading,
}

impl Roster {
    /// Of an engine that is in no cluster.
    pub fn alone() -> Self {
        let me = Member { id: Id::default(), address: String::new(), standing: Standing::Connected };
        Self { me: Id::default(), members: vec![me] }
    }

    pub fn is_known(&self) -> bool {
        !self.members.is_empty()
    }

    pub fn get(&self, id: &Id) -> Option<&Member> {
        self.members.iter().find(|member| member.id == *id)
    }

    pub fn peers(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| member.id != self.me)
    }

    pub fn standing(&self) -> Standing {
        self.get(&self.me).map_or(Standing::Disconnected, |me| me.standing)
    }
}

/// A connection's load-balancing settings.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Balance {
    pub strategy: Strategy,
    pub compression: Compression,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Strategy {
    #[default]
    DoNotBalance,
    RoundRobin,
    ByAttribute(Text),
    SingleNode,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Compression {
    #[default]
    Nothing,
    Attributes,
    AttributesAndContent,
}

/// Deals FlowFiles to partitions, which it knows by their positions.
#[derive(Debug, Clone, PartialEq)]
pub struct Partitioner {
    /// The partitions that have a share. It is never empty.
    pub ring: Vec<usize>,
    /// Without one, they take turns.
    pub attribute: Option<Text>,
}

impl Partitioner {
    pub fn always(partition: usize) -> Self {
        Self { ring: vec![partition], attribute: None }
    }

    pub fn choose(&self, file: &FlowFile, turn: &mut usize) -> usize {
        match (&self.ring[..], &self.attribute) {
            ([only], _) => *only,
            (ring, Some(name)) => ring[jump(file.get(name).map_or(0, hash_code), ring.len())],
            (ring, None) => {
                *turn = turn.wrapping_add(1);
                ring[*turn % ring.len()]
            }
        }
    }

    /// Whether the FlowFile can stay where it is.
    pub fn allows(&self, file: &FlowFile, partition: usize) -> bool {
        match self.attribute {
            Some(_) => self.choose(file, &mut 0) == partition,
            None => self.ring.contains(&partition),
        }
    }
}

/// Lamping and Veach's jump consistent hash, in the 32-bit arithmetic that Guava and NiFi give it.
fn jump(hash: i32, buckets: usize) -> usize {
    let (mut key, mut bucket) = (i64::from(hash) as u64, 0);
    loop {
        key = key.wrapping_mul(2_862_933_555_777_941_757).wrapping_add(1);
        let draw = f64::from(((key >> 33) as i32).wrapping_add(1)) / f64::from(1_u32 << 31);
        match usize::try_from(((bucket + 1) as f64 / draw) as i32) {
            Ok(next) if next < buckets => bucket = next,
            _ => return bucket,
        }
    }
}

/// The figures are those of Guava's `Hashing.consistentHash`, which NiFi copies.
#[cfg(test)]
#[rstest::rstest]
#[case(None, [0, 0, 0, 0])]
#[case(Some("1"), [1, 1, 3, 972])]
#[case(Some("2"), [1, 2, 2, 778])]
#[case(Some("4"), [0, 0, 0, 923])]
#[case(Some("customer-17"), [0, 0, 9, 79])]
#[case(Some("polygenelubricants"), [1, 2, 2, 185])]
#[case(Some("Zürich 🙂"), [0, 0, 6, 302])]
fn a_value_goes_where_nifi_sends_it(#[case] value: Option<&str>, #[case] expected: [usize; 4]) {
    let mut file = FlowFile::new("");
    value.inspect(|value| file.set("key", *value));
    let among = |nodes| Partitioner { ring: (0..nodes).collect(), attribute: Some("key".into()) }.choose(&file, &mut 0);
    assert_eq!([2, 3, 10, 1000].map(among), expected);
}
