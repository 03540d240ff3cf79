//! Request bodies, and dry runs.

use serde_json::{Value, json};

use super::Api;

fn taking(media_type: &str, object: Value) -> Api {
    let body = json!({ "required": true, "content": { media_type: object } });
    Api::new(json!({ "/a": { "post": { "requestBody": body } } }))
}

#[test]
fn json_is_sent_as_it_was_checked() {
    let schema = json!({ "type": "object", "required": ["a"] });
    let api = taking("application/merge-patch+json", json!({ "schema": schema }));
    let body = r#"{"":{},"@id":null,"a":[2,1,2],"b":[],"c":123456789012345678901234567890.5}"#;
    let arguments = format!(r#"{{"body":{body}}}"#);
    let sent = api.sends("post_a", &arguments, &[]);
    assert_eq!(sent.headers["content-type"], "application/merge-patch+json");
    let text = String::from_utf8(sent.body).unwrap();
    assert_eq!(text.parse::<Value>().unwrap(), body.parse::<Value>().unwrap());
    assert!(text.contains("123456789012345678901234567890.5"), "{text}");

    api.refuses("post_a", "{}", "body");
    api.refuses("post_a", json!({ "body": {} }), "/body");
    let url = format!("POST {}/v1/a", api.service.url);
    api.ask_with("post_a", &arguments, &["--dry-run"])
        .exits(0)
        .on_stdout(&url)
        .on_stdout("[2,1,2]");
    api.sandbox.write("note.txt", "hi");
    api.ask_with("post_a", &arguments, &["--attach", "note.txt"])
        .exits(1)
        .on_stdout("no attachment");
    assert_eq!(api.take().len(), 0);
}

#[test]
fn a_form_follows_its_encoding() {
    let encoding =
        json!({ "deep": { "style": "deepObject", "explode": true }, "csv": { "explode": false } });
    let api = taking("application/x-www-form-urlencoded", json!({ "encoding": encoding }));
    let body = json!({ "To": "+1 5&", "csv": [1, 2], "deep": { "a": [true] }, "many": [1, 1], "o": { "a": 1 } });
    let sent = api.sends("post_a", json!({ "body": body }), &[]);
    let expected =
        "To=%2B1%205%26&csv=1,2&deep%5Ba%5D%5B0%5D=true&many=1&many=1&o=%7B%22a%22%3A1%7D";
    assert_eq!(String::from_utf8(sent.body).unwrap(), expected);
    api.refuses("post_a", json!({ "body": { "many": [null] } }), "null");
    api.refuses("post_a", json!({ "body": 1 }), "must be an object");
}

#[test]
fn the_attachment_is_the_file_of_a_multipart_form() {
    let properties = json!({ "photo": { "type": "string", "format": "binary" } });
    let schema = json!({ "required": ["photo"], "properties": properties });
    let api = taking("multipart/form-data", json!({ "schema": schema }));
    api.sandbox.write("cat.png", b"\x89PNG\0");
    let attach = ["--attach", "cat.png", "--media-type", "image/png"];
    let sent = api.sends("post_a", json!({ "body": { "title": "Cat" } }), &attach);
    let (_, boundary) =
        sent.headers["content-type"].to_str().unwrap().split_once("boundary=").unwrap();
    let expected = format!(
        "--{boundary}\r\nContent-Disposition: form-data; name=\"title\"\r\n\r\nCat\r\n\
         --{boundary}\r\nContent-Disposition: form-data; name=\"photo\"; filename=\"upload.png\"\r\n\
         Content-Type: image/png\r\n\r\n\u{fffd}PNG\0\r\n--{boundary}--\r\n"
    );
    assert_eq!(String::from_utf8_lossy(&sent.body), expected);
    api.sends("post_a", "{}", &attach);
    api.refuses("post_a", "{}", "needs the file `photo`");
    api.refuses("post_a", json!({ "body": { "photo": "x", "a\"\r\n": 1 } }), "cannot hold");
}

#[test]
fn bytes_are_the_attachment_and_text_is_an_argument() {
    let api = taking("image/*", json!({}));
    api.sandbox.write("cat", b"\xff\0");
    let sent = api.sends("post_a", "{}", &["--attach", "cat", "--media-type", "image/png"]);
    assert_eq!(
        (sent.headers["content-type"].as_bytes(), &*sent.body),
        (&b"image/png"[..], &b"\xff\0"[..])
    );
    let wrong = ["--attach", "cat", "--media-type", "audio/ogg"];
    api.ask_with("post_a", "{}", &wrong).exits(1).on_stdout("takes image/*");
    api.refuses("post_a", "{}", "needs an attachment");

    let api = taking("text/plain", json!({ "schema": { "type": "string", "maxLength": 4 } }));
    assert_eq!(api.sends("post_a", json!({ "body": "thé\n" }), &[]).body, "thé\n".as_bytes());
    api.refuses("post_a", json!({ "body": "too long" }), "/body");
}
