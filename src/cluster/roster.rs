//! Who is in the cluster.

use serde::{Deserialize, Serialize};

use crate::flowfile::Text;

/// NiFi's connection states.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum State {
    Connecting,
    Connected,
    Disconnecting,
    Disconnected,
    Offloading,
    Offloaded,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    /// It is kept in the node's data directory.
    pub id: Text,
    /// The URL of its server's root, with no `/` at the end.
    pub address: String,
    pub state: State,
    /// Whether it holds a lease.
    pub alive: bool,
    /// What keeps it from connecting.
    pub trouble: Option<String>,
}

impl Node {
    /// The host and the port.
    pub fn authority(&self) -> &str {
        self.address.split_once("://").map_or(&self.address, |(_, authority)| authority)
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Roster {
    /// Every member, dead or alive, in the order of joining.
    pub nodes: Vec<Node>,
    pub own: Text,
    pub primary: Option<Text>,
}

impl Roster {
    pub fn get(&self, id: &str) -> Option<&Node> {
        self.nodes.iter().find(|node| node.id == id)
    }

    pub fn own_state(&self) -> State {
        self.get(&self.own).map_or(State::Disconnected, |node| node.state)
    }

    /// In the order that gives each its ordinal.
    pub fn connected(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|node| node.state == State::Connected)
    }

    /// A node that may have FlowFiles or state, and cannot be asked.
    pub fn absent(&self) -> Option<&Node> {
        self.nodes.iter().find(|node| !matches!(node.state, State::Connected | State::Offloaded))
    }

    pub fn connected_peers(&self) -> Vec<&Node> {
        self.connected().filter(|node| node.id != self.own).collect()
    }
}
