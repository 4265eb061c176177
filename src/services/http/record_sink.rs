use super::WebClientServiceProvider;
use crate::component::OAuth2AccessTokenProvider;
use crate::component::records::{RecordSetWriterFactory, RecordSinkService};
use crate::net::http::{Request, Url};
use crate::prelude::*;
use crate::record::{Record, RecordReader, Written};

service! {
    /// Posts records to a URL. Unlike in NiFi, the URL keeps its query.
    HttpRecordSink = spec("org.apache.nifi.record.sink").bundle("nifi-record-sink-service-nar");
    provides [dyn RecordSinkService];
    properties {
        /// Where to post.
        url: Env<Url> = key("API URL"),
        /// How many records one request has. With 0, all of them; with 1, a record has nothing around it.
        batch: Env<u32> = key("Maximum Batch Size").default("0"),
        /// Writes the body.
        writer: Service<dyn RecordSetWriterFactory> = key("Record Writer").formerly("record-sink-record-writer"),
        /// Makes the requests.
        web: Service<dyn WebClientServiceProvider> = key("Web Service Client Provider"),
        /// Gives the bearer token of each request.
        tokens: Option<Service<dyn OAuth2AccessTokenProvider>> = key("OAuth2 Access Token Provider"),
        /// A header.
        headers: Dynamic<Env<Text>> = dynamic(),
    }
}

impl ControllerService for HttpRecordSink {}

impl RecordSinkService for HttpRecordSink {
    fn send(&self, records: &mut dyn RecordReader, attributes: &Attributes, _: bool) -> Result<u64> {
        let (mut record, mut count) = (Record::default(), 0);
        while records.read(&mut record)? {
            let mut set = self.writer.create(attributes, records.schema().clone())?;
            if *self.batch == 1 { set.write_alone(&record) } else { set.write(&record) }?;
            while set.count() != u64::from(*self.batch) && records.read(&mut record)? {
                set.write(&record)?;
            }
            count += set.count();
            self.post(set.finish()?)?;
        }
        Ok(count)
    }
}

impl HttpRecordSink {
    fn post(&self, written: Written) -> Result<()> {
        let mut request = Request::new("POST", self.url.0.clone()).with_body(written.mime_type, written.content);
        if let Some(tokens) = &self.tokens {
            request.headers.add("Authorization", format!("Bearer {}", tokens.token()?.access_token));
        }
        self.headers.iter().for_each(|header| request.headers.set(&header.name, &*header.value));
        match self.web.client().send(request).map_err(Error::outside)? {
            response if response.is_success() => Ok(()),
            response => Err(Error::Outside(format!("the server answered {}", response.summary()))),
        }
    }
}
