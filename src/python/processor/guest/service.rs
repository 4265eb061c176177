//! A worker's own copy of a native service.

use base64::prelude::*;
use parking_lot::Mutex;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use pyo3::exceptions::{PyRuntimeError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyMapping};
use rustls::pki_types::PrivateKeyDer;

use super::messages::{Conversion, Messages};
use super::records::{Record, RecordSet, Records, failure, file_of};
use crate::component::records::{self, RecordReaderFactory, RecordSetWriterFactory};
use crate::component::{
    Blueprint, Catalog, OAuth2AccessTokenProvider, ProxyConfigurationService, Service, ServiceHandle,
};
use crate::flowfile::{Attributes, FlowFile};
use crate::net::{Certificate, Protocol, ProxyKind, authority};
use crate::python::flowfile::{PyFlowFile, read_attributes};
use crate::services::tls::SSLContextProvider;

#[pyclass(frozen, module = "headrace._core")]
pub struct NativeService {
    handle: ServiceHandle,
    /// It comes last, after the services that it uses.
    enabled: Mutex<Vec<ServiceHandle>>,
}

impl NativeService {
    fn interface<I: ?Sized + 'static>(&self) -> PyResult<Service<I>> {
        let (name, interface) = (self.handle.context().component(), Service::<I>::interface());
        self.handle.interface().ok_or_else(|| PyTypeError::new_err(format!("{name} is not a {interface}")))
    }

    fn set_for(&self, like: &Record, attributes: Option<&Bound<PyMapping>>) -> PyResult<records::RecordSet> {
        let (writer, given) = (self.interface::<dyn RecordSetWriterFactory>()?, given(attributes)?);
        writer.open(&given, like.0.schema()).map_err(failure)
    }
}

#[pymethods]
impl NativeService {
    #[new]
    fn new(py: Python<'_>, blueprint: &str) -> PyResult<Self> {
        let blueprint: Blueprint = serde_json::from_str(blueprint).map_err(std::io::Error::from)?;
        let (catalog, mut enabled) = (Catalog::new(&[], crate::services::FAMILIES), Vec::new());
        let handle = py.detach(|| blueprint.enable(&catalog, &mut enabled)).map_err(PyRuntimeError::new_err)?;
        Ok(Self { handle, enabled: Mutex::new(enabled) })
    }

    fn read(&self, content: &Bound<PyAny>, attributes: Option<&Bound<PyMapping>>) -> PyResult<Records> {
        let source = PyFlowFile::of(content)?;
        let mut file = FlowFile::new(source.content);
        for (name, value) in source.attributes.iter().chain(given(attributes)?.iter()) {
            file.set(name.clone(), value.clone());
        }
        let reader = self.interface::<dyn RecordReaderFactory>()?;
        Ok(Records(Mutex::new(reader.open(&file).map_err(failure)?)))
    }

    /// The sets with their messages' positions, and the positions of the bad messages with the causes.
    #[expect(clippy::type_complexity, reason = "they become Python's tuples")]
    fn convert(
        &self,
        py: Python<'_>,
        messages: &Messages,
        writer: &NativeService,
        attributes: Option<&Bound<PyMapping>>,
    ) -> PyResult<(Vec<(PyFlowFile, Vec<usize>)>, Vec<(usize, String)>)> {
        let reader = self.interface::<dyn RecordReaderFactory>()?;
        let writer = writer.interface::<dyn RecordSetWriterFactory>()?;
        let mut shared = given(attributes)?;
        shared.share();
        let (messages, positions) = (messages.0.as_slice(), (0..messages.0.len()).collect::<Vec<_>>());
        let mut conversion =
            Conversion { reader: &*reader, writer: &*writer, messages, shared, sets: Vec::new(), refused: Vec::new() };
        py.detach(|| conversion.run(&positions)).map_err(failure)?;
        let sets = conversion.sets.into_iter().map(|(set, positions)| (file_of(set), positions));
        Ok((sets.collect(), conversion.refused))
    }

    fn open(&self, like: &Record, attributes: Option<&Bound<PyMapping>>) -> PyResult<RecordSet> {
        Ok(RecordSet(Mutex::new(Some(self.set_for(like, attributes)?))))
    }

    fn message<'py>(
        &self,
        py: Python<'py>,
        record: &Record,
        attributes: Option<&Bound<PyMapping>>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let mut set = self.set_for(record, attributes)?;
        let written = set.write_alone(&record.0).and_then(|()| set.finish()).map_err(failure)?;
        Ok(PyBytes::new(py, &written.content.bytes()?))
    }

    /// The chain, the key and the trusted certificates as PEM, and the only version of TLS that is allowed.
    #[expect(clippy::type_complexity, reason = "they are the arguments of a Python class")]
    fn tls(&self) -> PyResult<(Option<String>, Option<String>, Option<String>, Option<&'static str>)> {
        let provider = self.interface::<dyn SSLContextProvider>()?;
        let tls = provider.tls();
        let certificates = |all: &[Certificate]| all.iter().map(|each| pem("CERTIFICATE", each)).collect();
        let key = |key: &PrivateKeyDer| match key {
            PrivateKeyDer::Pkcs1(_) => pem("RSA PRIVATE KEY", key.secret_der()),
            PrivateKeyDer::Sec1(_) => pem("EC PRIVATE KEY", key.secret_der()),
            _ => pem("PRIVATE KEY", key.secret_der()),
        };
        let version = match tls.protocol {
            Protocol::Any => None,
            Protocol::Tls12 => Some("TLSv1_2"),
            Protocol::Tls13 => Some("TLSv1_3"),
        };
        let (chain, key) = tls.identity.as_ref().map(|own| (certificates(own.chain()), key(own.key()))).unzip();
        Ok((chain, key, tls.trusted.as_deref().map(certificates), version))
    }

    fn proxy(&self) -> PyResult<Option<String>> {
        Ok(self.interface::<dyn ProxyConfigurationService>()?.proxy().map(|proxy| {
            let scheme = match proxy.kind {
                ProxyKind::Http => "http",
                ProxyKind::Socks4 => "socks4",
                ProxyKind::Socks5 => "socks5",
            };
            let escaped = |text| utf8_percent_encode(text, NON_ALPHANUMERIC);
            let user = proxy.credentials.as_ref().map(|it| format!("{}:{}@", escaped(&it.user), escaped(&it.password)));
            format!("{scheme}://{}{}", user.unwrap_or_default(), authority(&proxy.host, proxy.port))
        }))
    }

    fn token(&self, py: Python<'_>) -> PyResult<String> {
        let provider = self.interface::<dyn OAuth2AccessTokenProvider>()?;
        Ok(py.detach(|| provider.token()).map_err(failure)?.access_token.clone())
    }

    fn close(&self) {
        self.enabled.lock().drain(..).rev().for_each(|service| service.disable());
    }
}

fn given(attributes: Option<&Bound<PyMapping>>) -> PyResult<Attributes> {
    Ok(attributes.map(read_attributes).transpose()?.unwrap_or_default())
}

fn pem(label: &str, der: &[u8]) -> String {
    let lines: Vec<_> = der.chunks(48).map(|line| BASE64_STANDARD.encode(line)).collect();
    format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", lines.join("\n"))
}
