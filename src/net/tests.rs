use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use axum::body::Bytes;
use axum::routing::{get, post};
use axum::{Extension, Router};
use rstest::rstest;

use super::*;

const PASSWORD: &str = "apachenifi";

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stores").join(name)
}

fn pem(names: &[&str]) -> String {
    names.iter().map(|name| std::fs::read_to_string(fixture(name)).unwrap()).collect()
}

fn end(own: Option<&str>) -> Tls {
    let identity = own.map(|name| Identity::from_pem(&pem(&[&format!("{name}.key"), &format!("{name}.pem")]), ""));
    let trusted = Some(pem_certificates(&pem(&["authority.pem"])).unwrap());
    Tls { identity: identity.map(Result::unwrap), trusted, protocol: Protocol::Any }
}

fn loopback() -> Listen {
    Listen::on(([127, 0, 0, 1], 0).into())
}

/// The subject that a handler sees, or why the client got no answer.
fn subject_seen(server: &Tls, clients: ClientAuth, client: &Tls, host: &str) -> Result<String, String> {
    let subject =
        async |Extension(peer): Extension<Peer>| peer.certificate.map(|it| it.subject.clone()).unwrap_or_default();
    let listen = Listen { tls: Some(server.server(clients).unwrap()), ..loopback() };
    let server = Server::start(Router::new().route("/", get(subject)), listen).unwrap();
    let response =
        agent(agent_config().proxy(None), client).get(format!("https://{host}:{}/", server.address().port())).call();
    response.and_then(|mut response| response.body_mut().read_to_string()).map_err(|error| explain(&error))
}

#[rstest]
#[case(ClientAuth::Required, Some("client"), Some(r#"CN=edge, OU=NiFi, O="Acme, Inc.""#))]
#[case(ClientAuth::Required, Some("stranger"), None)]
#[case(ClientAuth::Required, None, None)]
#[case(ClientAuth::Wanted, Some("stranger"), None)]
#[case(ClientAuth::Wanted, None, Some(""))]
#[case(ClientAuth::None, Some("client"), Some(""))]
fn a_handler_sees_only_a_verified_subject(
    #[case] clients: ClientAuth,
    #[case] own: Option<&str>,
    #[case] seen: Option<&str>,
) {
    assert_eq!(subject_seen(&end(Some("server")), clients, &end(own), "127.0.0.1").ok().as_deref(), seen);
}

#[test]
fn a_known_certificate_must_still_be_for_the_host() {
    let client = Tls { trusted: Some(pem_certificates(&pem(&["client.pem"])).unwrap()[..1].into()), ..Tls::default() };
    let refusal = subject_seen(&end(Some("client")), ClientAuth::None, &client, "127.0.0.1").unwrap_err();
    assert!(refusal.contains("not valid for"), "{refusal}");
}

#[rstest]
#[case(Protocol::Tls12, true)]
#[case(Protocol::Tls13, false)]
fn both_ends_keep_to_their_protocol(#[case] protocol: Protocol, #[case] agree: bool) {
    let (server, client) = (Tls { protocol: Protocol::Tls12, ..end(Some("server")) }, Tls { protocol, ..end(None) });
    assert_eq!(subject_seen(&server, ClientAuth::None, &client, "127.0.0.1").is_ok(), agree);
}

#[test]
fn a_body_of_unstated_length_is_limited_too() {
    let router = Router::new().route("/", post(async |body: Bytes| body));
    let server = Server::start(router, Listen { max_body: 4, ..loopback() }).unwrap();
    let status = |mut body: &[u8]| {
        let request = agent(agent_config().proxy(None), &Tls::default()).post(format!("http://{}/", server.address()));
        request.send(ureq::SendBody::from_reader(&mut body)).map(|response| response.status().as_u16()).ok()
    };
    assert_eq!(status(b"1234"), Some(200));
    assert!(matches!(status(b"12345"), Some(413) | None));
}

#[test]
fn a_request_in_progress_outlives_the_drop() {
    let (entered, has_entered) = mpsc::channel();
    let slow = move || async move {
        entered.send(()).unwrap();
        tokio::time::sleep(Duration::from_millis(100)).await;
    };
    let server = Server::start(Router::new().route("/", get(slow)), loopback()).unwrap();
    let request = agent(agent_config().proxy(None), &Tls::default()).get(format!("http://{}/", server.address()));
    let client = std::thread::spawn(move || request.call().unwrap().status());
    has_entered.recv().unwrap();
    drop(server);
    assert_eq!(client.join().unwrap(), 200);
}

#[rstest]
fn a_store_that_is_cut_or_changed_is_refused(#[values("client.jks", "client-legacy.p12")] name: &str) {
    let (whole, file) = (std::fs::read(fixture(name)).unwrap(), tempfile::NamedTempFile::new().unwrap());
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..200 {
        let (mut bytes, place) = (whole.clone(), random.usize(32..whole.len() - 64));
        if round % 2 == 0 {
            bytes.truncate(place);
        } else {
            bytes[place] ^= random.u8(1..);
        }
        std::fs::write(&file, bytes).unwrap();
        assert!(Store::open(file.path(), StoreType::Java, PASSWORD).is_err(), "round {round}");
    }
}
