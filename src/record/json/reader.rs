//! The two passes over JSON: one that infers a schema, and one that reads records.

use std::ops::Range;
use std::sync::Arc;

use memchr::memmem;

use super::source::{Step, open, token};
use super::{Decoder, Objects, Reading};
use crate::flowfile::{Content, Text};
use crate::json::{Label, Reader};
use crate::record::text::WINDOW;
use crate::record::{
    DataType, Divisible, Formats, Inference, Input, ReadOptions, Record, RecordReader, Result, Schema, Shape, Warning,
    doubt_date,
};

pub struct JsonReader {
    objects: Objects,
    schema: Arc<Schema>,
    /// Worth making only for content of many records.
    labels: Vec<Option<Label>>,
    decoder: Decoder,
    input: Input,
    reading: Reading,
}

impl JsonReader {
    pub fn new(input: Input, reading: &Reading, schema: Arc<Schema>) -> Result<Self> {
        let labelled = schema.fields().iter().filter(|_| input.content.len() > WINDOW as u64);
        Ok(Self {
            labels: labelled.map(|field| Label::of(&field.name)).collect(),
            objects: Objects::new(&input.content, reading, input.warning.clone())?,
            schema,
            decoder: Decoder::new(input.formats.clone(), input.options).with_warning(input.warning.clone()),
            input,
            reading: reading.clone(),
        })
    }
}

impl RecordReader for JsonReader {
    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn read(&mut self, record: &mut Record) -> Result<bool> {
        Ok(self.objects.next(|reader| self.decoder.read(reader, &self.schema, &self.labels, record))?.is_some())
    }

    fn divisible(&self) -> Option<Box<dyn Divisible>> {
        let Self { objects, schema, input, reading, .. } = self;
        let head = input.content.slice(0..input.content.len().min(1024)).bytes().ok()?;
        let opening = &head[memchr::memchr(b'{', &head)?..];
        let opening = opening[..=memchr::memchr(b':', opening)?].to_vec();
        let is_utf16 = opening.contains(&0);
        (reading.start.is_none() && !reading.lenient && !is_utf16 && objects.depth() <= 1).then(|| {
            let (input, reading, schema) = (input.clone(), reading.clone(), schema.clone());
            Box::new(Series { input, reading, schema, opening, is_array: objects.depth() == 1 }) as _
        })
    }
}

/// Records one after another, or in one array.
struct Series {
    input: Input,
    reading: Reading,
    schema: Arc<Schema>,
    /// The first record, up to its first colon.
    opening: Vec<u8>,
    is_array: bool,
}

impl Divisible for Series {
    fn content(&self) -> &Content {
        &self.input.content
    }

    /// After an object, if the next one opens as the first record did.
    fn guess_cut(&self, bytes: &[u8]) -> Option<usize> {
        memmem::find_iter(bytes, &self.opening).find_map(|next| {
            let before = bytes[..next].trim_ascii_end();
            let before = if self.is_array { before.strip_suffix(b",")?.trim_ascii_end() } else { before };
            before.ends_with(b"}").then_some(before.len())
        })
    }

    fn open(&self, range: Range<u64>, warning: Warning) -> Result<Box<dyn RecordReader>> {
        let input = Input { content: self.input.content.slice(range.clone()), warning, ..self.input.clone() };
        let mut reader = JsonReader::new(input, &self.reading, self.schema.clone())?;
        if self.is_array {
            reader.objects.within_array(range.start > 0, range.end < self.input.content.len());
        }
        Ok(Box::new(reader))
    }
}

/// Reads each record under a schema that is inferred from it alone.
pub struct SelfTypedReader {
    reader: JsonReader,
    /// What the reader's schema was made from. Records of one shape share it.
    latest: Inference,
}

impl SelfTypedReader {
    pub fn new(content: &Content, reading: &Reading) -> Result<Self> {
        let options = ReadOptions { coerce: false, drop_unknown: false };
        let input = Input { content: content.clone(), options, ..Input::default() };
        Ok(Self { reader: JsonReader::new(input, reading, Schema::empty())?, latest: Inference::default() })
    }
}

impl RecordReader for SelfTypedReader {
    /// That of the latest record.
    fn schema(&self) -> &Arc<Schema> {
        &self.reader.schema
    }

    fn read(&mut self, record: &mut Record) -> Result<bool> {
        let Self { reader: JsonReader { objects, schema, decoder, .. }, latest } = self;
        let found = objects.next(|reader| {
            let (mut ahead, mut inference) = (reader.clone(), Inference::default());
            if let Err(stop) =
                (Observer { formats: Formats::none(), doubtful: None }).record(&mut ahead, &mut inference)
            {
                // The position tells a record that is cut short from one that is malformed.
                *reader = ahead;
                return Err(stop);
            }
            if inference != *latest {
                (*schema, *latest) = (inference.schema(), inference);
            }
            decoder.read(reader, schema, &[], record)
        });
        Ok(found?.is_some())
    }
}

/// The schema that takes in every record of the content.
pub fn infer(input: &Input, reading: &Reading) -> Result<Arc<Schema>> {
    let mut objects = Objects::new(&input.content, reading, Warning::default())?;
    let (mut inference, mut dates) = (Inference::default(), input.warning.clone());
    let mut observer = Observer { formats: &input.formats, doubtful: None };
    while objects.next(|reader| observer.record(reader, &mut inference))?.is_some() {
        if let Some(text) = observer.doubtful.take() {
            doubt_date(&text, &mut dates, || objects.line());
        }
    }
    Ok(inference.schema_in(&input.formats))
}

struct Observer<'a> {
    formats: &'a Formats,
    /// A date in none of the formats.
    doubtful: Option<Text>,
}

impl Observer<'_> {
    fn record(&mut self, reader: &mut Reader, inference: &mut Inference) -> Step {
        let mut more = open(reader, b'}')?;
        while more {
            let shape = inference.field(&reader.name()?);
            self.value(reader, shape)?;
            more = reader.more(b'}')?;
        }
        Ok(())
    }

    #[inline]
    fn value(&mut self, reader: &mut Reader, shape: &mut Shape) -> Step {
        match reader.peek() {
            b'"' => {
                let text = reader.string_value()?;
                shape.string(&text, self.formats);
                if self.formats.misses_date(&text) {
                    self.doubtful = Some(text.into());
                }
            }
            b'{' => self.record(reader, shape.record())?,
            b'[' => shape.array(self.elements(reader)?),
            _ => match token(reader)? {
                "null" => shape.null(),
                "true" | "false" => shape.add(&DataType::Boolean),
                digits => shape.number(digits),
            },
        }
        Ok(())
    }

    fn elements(&mut self, reader: &mut Reader) -> Step<Shape> {
        let (mut elements, mut more) = (Shape::default(), open(reader, b']')?);
        while more {
            self.value(reader, &mut elements)?;
            more = reader.more(b']')?;
        }
        Ok(elements)
    }
}
