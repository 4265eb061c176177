//! The stored flow, and the part of it that still holds together.

use indexmap::IndexMap;

use super::Survey;
use crate::engine::durable::entry::QueueId;
use crate::engine::durable::store::Cipher;
use crate::engine::durable::{Id, Item, Kind, Result};

#[derive(Default)]
pub struct Flow {
    /// In the stored order, which has the root group first.
    pub items: IndexMap<Id, Item>,
}

impl Flow {
    pub fn queues(&self) -> impl Iterator<Item = (QueueId, &Item)> {
        self.items.values().filter_map(|item| Some((item.queue?, item)))
    }

    pub fn describe(&self, connection: &Item) -> String {
        let [source, destination] = ["source", "destination"].map(|side| self.items[connection.end(side)].component());
        format!("the connection from {source} to {destination}")
    }

    /// What an item needs and the flow lacks.
    fn lack(&self, item: &Item) -> Option<&'static str> {
        let has_root = self.items.first().is_some_and(|(_, it)| it.kind == Kind::ProcessGroup && it.group.is_none());
        let is_loose = |side| item.kind == Kind::Connection && !self.items.contains_key(item.end(side));
        if !has_root || item.group.as_ref().is_some_and(|group| !self.items.contains_key(group)) {
            return Some("group");
        }
        ["source", "destination"].into_iter().find(|side| is_loose(*side))
    }

    /// Takes out the names of parameter contexts that are lost, with which the flow would not open.
    fn unbind(&mut self) {
        let contexts = self.items.values().filter(|item| item.kind == Kind::ParameterContext);
        let names: Vec<_> = contexts.map(|context| context.definition["name"].clone()).collect();
        for fields in self.items.values_mut().filter_map(|item| item.definition.as_object_mut()) {
            fields.retain(|field, name| field != "parameterContextName" || names.contains(name));
            if let Some(inherited) = fields.get_mut("inheritedParameterContexts").and_then(|it| it.as_array_mut()) {
                inherited.retain(|name| names.contains(name));
            }
        }
    }
}

impl Survey<'_> {
    pub(super) fn read_flow(&mut self, cipher: Option<&Cipher>) -> Result<()> {
        let mut sealed = Vec::new();
        let whole = self.table(("components", "id, sealed"), &[], |survey, row| {
            let Ok((_, id, bytes)) = <(i64, String, Vec<u8>)>::try_from(row) else { return Ok(false) };
            let json = cipher.and_then(|cipher| cipher.open(&id, bytes).ok());
            match json.and_then(|json| serde_json::from_str::<Item>(&json).ok()) {
                Some(item) => drop(survey.flow.items.insert(item.id.clone(), item)),
                None => sealed.push(id),
            }
            Ok(true)
        })?;
        self.summary.incomplete = !whole || !sealed.is_empty();
        if self.flow.items.is_empty() && self.summary.incomplete {
            if cipher.is_some() && !sealed.is_empty() {
                self.damaged("the key file is not the one that the flow was stored with".into());
            }
            self.lost("the whole flow, with its counters".into());
            return Ok(());
        }
        if !whole {
            self.lost("the components on those pages".into());
        }
        for id in sealed {
            self.lost(format!("the component {id:?}, which cannot be decrypted"));
        }
        while let Some((index, lack)) =
            self.flow.items.values().enumerate().find_map(|(index, item)| Some((index, self.flow.lack(item)?)))
        {
            let (_, item) = self.flow.items.shift_remove_index(index).expect("it was found there");
            self.summary.incomplete = true;
            self.lost(format!("{}, whose {lack} is lost", item.component()));
        }
        if self.summary.incomplete {
            self.flow.unbind();
        }
        self.summary.components = self.flow.items.len();
        Ok(())
    }
}
