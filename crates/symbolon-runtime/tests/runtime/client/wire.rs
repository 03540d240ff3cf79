//! Reading messages as other SDKs' clients write them.

use serde_json::{Value, json};
use symbolon_agent::Attachment;
use symbolon_protocol::{Digest, Handshake, Limits, Offer, Response, Syntax};
use symbolon_runtime::wire::{
    Body, DRY_RUN, ErrorCode, KIND, PROTOCOL_HASH, RdfPart, Request, WireError,
};

fn read(parts: Value) -> Result<Request, WireError> {
    let message = json!({"messageId": "m", "role": "ROLE_USER", "parts": parts});
    Request::read(&serde_json::from_value(message).unwrap(), &Limits::peer())
}

fn turtle(text: &str) -> Value {
    json!({"text": text, "mediaType": "Text/Turtle; charset=utf-8"})
}

fn rdf(request: Request) -> RdfPart {
    let Some(Body::Rdf(rdf)) = request.body else { panic!("{request:?}") };
    rdf
}

#[test]
fn a_request_survives_the_wire_with_any_attachment() {
    let hash = Digest::of_bytes("protocol");
    let offer = Offer::new(hash, "https://a.example/p").unwrap();
    let contents = [
        (b"\0\xFF".to_vec(), "image/png"),
        (b"".to_vec(), "text/plain"),
        ("\u{feff}a\r\n".into(), "text/plain"),
        (Handshake::from(offer.clone()).to_turtle().into(), "text/turtle"),
        (serde_json::to_vec(&offer).unwrap(), "application/json"),
    ];
    for body in [Body::Words("validate".into()), Body::Rdf(RdfPart::turtle("# x".into(), hash))] {
        for (bytes, media_type) in contents.clone() {
            let mut request = Request::default();
            (request.body, request.dry_run) = (Some(body.clone()), true);
            request.response = Some(Response::accept(hash));
            request.attachment = Some(Attachment::new(bytes, media_type));
            let json = serde_json::to_string(&request.clone().into_message("m".into())).unwrap();
            let message = serde_json::from_str(&json).unwrap();
            assert_eq!(Request::read(&message, &Limits::peer()).unwrap(), request);
        }
    }
}

#[test]
fn parts_without_labels_are_sorted_by_type_and_order() {
    let request = read(json!([{"text": "validate"}, turtle("# data")])).unwrap();
    assert_eq!(request.body, Some(Body::Words("validate".into())));
    assert_eq!(request.attachment.unwrap().bytes(), "# data");

    let request = read(json!([turtle("# request"), turtle("# data")])).unwrap();
    assert_eq!(request.attachment.as_ref().unwrap().bytes(), "# data");
    assert_eq!(rdf(request).text, "# request");

    assert_eq!(rdf(read(json!([{"data": {"@id": "urn:a"}}])).unwrap()).syntax, Syntax::JsonLd);
    let labelled = json!({"text": "# request", "metadata": {KIND: "intent"}});
    assert_eq!(rdf(read(json!([turtle("# data"), labelled])).unwrap()).text, "# request");
}

#[test]
fn a_handshake_is_read_in_json_or_rdf_and_names_the_requests_protocol() {
    let hash = Digest::of_bytes("protocol");
    let accept = Handshake::from(Response::accept(hash));
    let as_text = json!({"text": json!(accept).to_string(), "metadata": {KIND: "handshake"}});
    for part in [json!({"data": accept}), turtle(&accept.to_turtle()), as_text] {
        assert_eq!(rdf(read(json!([part, turtle("# request")])).unwrap()).protocol, Some(hash));
    }
    let decline = json!({"data": Response::decline(hash)});
    assert_eq!(rdf(read(json!([decline, turtle("# request")])).unwrap()).protocol, None);
}

#[test]
fn a_message_without_exactly_one_reading_is_refused() {
    let with = |key: &str, value: Value| json!({"text": "# x", "metadata": {key: value}});
    let intent = with(KIND, "intent".into());
    let unsure =
        json!({"kind": "upgrade-response", "protocolHash": Digest::of_bytes(""), "accept": "true"});
    for (parts, code) in [
        (json!([]), ErrorCode::NotConforming),
        (json!([{"raw": "AA=="}]), ErrorCode::NotConforming),
        (json!([intent, intent]), ErrorCode::NotConforming),
        (json!([intent, {"raw": "AA=="}, {"raw": "AA=="}]), ErrorCode::NotConforming),
        (json!([{"text": "a"}, {"text": "b"}, {"text": "c"}]), ErrorCode::NotConforming),
        (json!([intent, {"url": "https://a.example/"}]), ErrorCode::NotConforming),
        (json!([intent, {"text": "a", "mediaType": "a/b\r\nc: d"}]), ErrorCode::NotConforming),
        (json!([intent, with(KIND, "authorization".into())]), ErrorCode::Denied),
        (json!([{"data": unsure}]), ErrorCode::NotConforming),
        (json!([with(DRY_RUN, "true".into())]), ErrorCode::NotConforming),
        (json!([with(PROTOCOL_HASH, "md5:00".into())]), ErrorCode::UnknownProtocol),
        (json!([{"text": "x".repeat(20_000)}]), ErrorCode::Limit),
    ] {
        assert_eq!(read(parts.clone()).map_err(|error| error.code()), Err(code), "{parts}");
    }
}
