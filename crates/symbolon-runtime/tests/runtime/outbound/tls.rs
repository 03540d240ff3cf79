//! HTTPS with a private CA.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use symbolon_agent::Transport;
use symbolon_runtime::outbound::Outbound;

use super::request;

/// Writes `NAME.pem` and `NAME.key`.
fn certify(folder: &Path, name: &str, options: &str) {
    let arguments = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN={name} \
         -keyout {name}.key -out {name}.pem {options}"
    );
    let mut openssl = Command::new("openssl");
    let output = openssl.args(arguments.split_whitespace()).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

fn serve_tls(folder: &Path) -> u16 {
    let certificate = CertificateDer::from_pem_file(folder.join("server.pem")).unwrap();
    let key = PrivateKeyDer::from_pem_file(folder.join("server.key")).unwrap();
    #[allow(deprecated, reason = "ring is the one provider that is built")]
    let config = ServerConfig::builder().with_no_client_auth();
    let config = Arc::new(config.with_single_cert(vec![certificate], key).unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let mut tls = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
            if BufReader::new(&mut tls).lines().map_while(Result::ok).any(|line| line.is_empty()) {
                tls.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 7\r\n\r\nprivate").unwrap();
            }
        }
    });
    port
}

#[tokio::test]
#[ignore = "needs the openssl command"]
async fn a_private_ca_is_trusted_only_when_added_and_only_for_its_names() {
    let folder = tempfile::tempdir().unwrap();
    certify(folder.path(), "ca", "");
    let leaf = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    certify(folder.path(), "server", &format!("-CA ca.pem -CAkey ca.key {leaf}"));
    let port = serve_tls(folder.path());
    let at = |host| request(&format!("https://{host}:{port}/").parse().unwrap());

    let untrusted = Outbound::new().send(at("127.0.0.1")).await.unwrap_err();
    assert!(
        !untrusted.may_have_run() && untrusted.to_string().contains("certificate"),
        "{untrusted}"
    );

    let pem = std::fs::read(folder.path().join("ca.pem")).unwrap();
    let outbound = Outbound::builder().ca_pem(&pem).unwrap().build();
    let misnamed = outbound.send(at("localhost")).await.unwrap_err();
    assert!(misnamed.to_string().contains("not valid for name"), "{misnamed}");
    assert_eq!(outbound.send(at("127.0.0.1")).await.unwrap().body(), "private");

    let untrusted = Outbound::new().open_websocket(at("127.0.0.1")).await.err().unwrap();
    assert!(untrusted.to_string().contains("certificate"), "{untrusted}");
    assert_eq!(outbound.open_websocket(at("127.0.0.1")).await.unwrap().status(), 200);
}

#[test]
fn a_ca_file_without_a_usable_certificate_is_refused() {
    let garbage = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
    for pem in ["", "not PEM", garbage] {
        assert!(Outbound::builder().ca_pem(pem.as_bytes()).is_err(), "{pem}");
    }
}
