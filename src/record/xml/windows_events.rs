//! Windows events in XML: a fixed `System` part, and an `EventData` part whose fields are inferred.

use std::sync::{Arc, LazyLock};

use super::Reading;
use super::infer::Observer;
use crate::flowfile::Text;
use crate::java::datetime::DatePattern;
use crate::record::{
    DataType, Error, Field, Formats, Inference, Input, Record, RecordReader, Result, Schema, Value, excerpt,
};
use crate::xml::{Element, Parser, Token};

const SYSTEM: &str = "System";
const EVENT_DATA: &str = "EventData";
const RECORD_ID: &str = "EventRecordID";

static FORMATS: LazyLock<Formats> = LazyLock::new(|| Formats {
    timestamp: DatePattern::new("yyyy-MM-dd'T'HH:mm:ss.SSS").ok(),
    ..Formats::standard().clone()
});

pub struct WindowsEventReader {
    events: Events,
    schema: Arc<Schema>,
}

impl WindowsEventReader {
    pub fn new(input: &Input) -> Result<Self> {
        Ok(Self { schema: infer(input)?, events: Events::new(input)? })
    }
}

impl RecordReader for WindowsEventReader {
    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn read(&mut self, record: &mut Record) -> Result<bool> {
        let Some(event) = self.events.next()? else {
            return Ok(false);
        };
        fill(record, &event, &self.schema).map_err(|error| error.at_line(self.events.parser.line()))?;
        Ok(true)
    }
}

struct Events {
    parser: Parser,
    depth: usize,
}

impl Events {
    fn new(input: &Input) -> Result<Self> {
        let (mut parser, mut depth) = (Parser::new(&input.content)?, 0);
        while let Some(token) = parser.token()? {
            if let Token::Start(root) = token {
                depth = usize::from(crate::xml::syntax::local(&root.name) == "Events");
                break;
            }
        }
        Ok(Self { parser: Parser::new(&input.content)?, depth })
    }

    /// The next event, with the values of its `EventData` turned into attributes.
    fn next(&mut self) -> Result<Option<Element>> {
        let Some(mut event) = Element::read(&mut self.parser, self.depth)? else {
            return Ok(None);
        };
        let is_event = event.name == "Event";
        let named = match event.children.iter_mut().find(|child| child.name == EVENT_DATA) {
            Some(data) if is_event => named_values(std::mem::take(&mut data.children)).map(|it| data.attributes = it),
            _ => Err(Error::data(format_args!("<{}> is not an <Event> with <EventData>", excerpt(&event.name)))),
        };
        named.map_err(|error| error.advise("read it with an XMLReader").at_line(self.parser.line()))?;
        Ok(Some(event))
    }
}

/// A value is `<Data Name="name">value</Data>`, or `<Data>name</Data><Binary>value</Binary>`.
fn named_values(elements: Vec<Element>) -> Result<Vec<(Text, Text)>> {
    let (mut values, mut elements) = (Vec::new(), elements.into_iter());
    while let Some(element) = elements.next() {
        let named = match (element.name.as_str(), &element.attributes[..]) {
            ("Data", [(key, name)]) if key == "Name" => Some((name.clone(), element.text)),
            ("Data", []) => elements.next().filter(|next| next.name == "Binary").map(|next| (element.text, next.text)),
            ("Binary", _) => Some((element.name.clone(), element.text)),
            _ => None,
        };
        values.push(named.ok_or_else(|| Error::data("<EventData> has a value with no Name"))?);
    }
    Ok(values)
}

fn infer(input: &Input) -> Result<Arc<Schema>> {
    let (mut events, mut inference, mut record_id) = (Events::new(input)?, Inference::default(), DataType::Int);
    let (reading, mut doubts) = (Reading::default(), std::array::from_fn(|_| input.warning.clone()));
    while let Some(event) = events.next()? {
        let mut observer =
            Observer { reading: &reading, formats: &FORMATS, parser: &events.parser, doubts: &mut doubts };
        for (name, text) in child(&event, EVENT_DATA).iter().flat_map(|data| &data.attributes) {
            observer.text(text, inference.field(name));
        }
        let id = child(&event, SYSTEM).and_then(|system| child(system, RECORD_ID));
        if id.is_some_and(|id| id.text.parse::<i64>().is_ok_and(|id| id > i32::MAX.into())) {
            record_id = DataType::Long;
        }
    }
    let inferred = inference.schema();
    let data = inferred.fields().iter().map(|field| match field.data_type {
        DataType::Choice(_) => Field::new(field.name.clone(), DataType::String),
        _ => field.clone(),
    });
    Schema::new([part(SYSTEM, system(record_id)?)?, part(EVENT_DATA, data)?])
}

fn system(record_id: DataType) -> Result<[Field; 14]> {
    let (int, text) = (|name| Field::new(name, DataType::Int), |name| Field::new(name, DataType::String));
    let required = |name| Field::required(name, DataType::String);
    Ok([
        part("Provider", ["Guid", "Name"].map(required))?,
        int("EventID"),
        int("Version"),
        int("Level"),
        int("Task"),
        int("Opcode"),
        text("Keywords"),
        part("TimeCreated", [required("SystemTime")])?,
        Field::new(RECORD_ID, record_id),
        text("Correlation"),
        part("Execution", ["ThreadID", "ProcessID"].map(int))?,
        text("Channel"),
        text("Computer"),
        text("Security"),
    ])
}

fn part(name: &str, fields: impl IntoIterator<Item = Field>) -> Result<Field> {
    Ok(Field::new(name, DataType::Record(Schema::new(fields)?)))
}

fn child<'a>(parent: &'a Element, name: &str) -> Option<&'a Element> {
    parent.children.iter().find(|child| child.name == name)
}

fn fill(record: &mut Record, element: &Element, schema: &Arc<Schema>) -> Result<()> {
    record.reset(schema);
    let attributes = element.attributes.iter().map(|(name, text)| (name, text, None));
    for (name, text, child) in attributes.chain(element.children.iter().map(|it| (&it.name, &it.text, Some(it)))) {
        let Some(at) = schema.position(name) else { continue };
        let value = match (&schema.fields()[at].data_type, child) {
            (DataType::Record(inner), Some(child)) if !child.is_leaf() => {
                let mut part = Record::default();
                fill(&mut part, child, inner).map(|()| part.into())
            }
            (DataType::String, None) => Ok(Value::String(text.clone())),
            _ if text.is_empty() => continue,
            (data_type, _) => Value::parse(text, data_type, &FORMATS),
        };
        record.set_at(at, value.map_err(|error| error.in_field(name))?);
    }
    Ok(())
}
