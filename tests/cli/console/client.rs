//! A client with one cookie, which sends exactly the headers that a test gives it.

use std::io::Write;
use std::net::TcpStream;

use url::form_urlencoded::Serializer;

#[derive(Clone)]
pub struct Visitor {
    address: String,
    headers: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub struct Answer {
    head: String,
    pub body: String,
}

impl Visitor {
    pub fn of(url: &str) -> Self {
        let address = url.trim_start_matches("http://").to_owned();
        Self { headers: vec![("host", address.clone())], address }
    }

    pub fn with(&self, name: &'static str, value: &str) -> Self {
        let mut visitor = self.clone();
        visitor.headers.retain(|(other, _)| *other != name);
        visitor.headers.push((name, value.to_owned()));
        visitor
    }

    pub fn get(&mut self, path: &str) -> Answer {
        self.send("GET", path, "")
    }

    pub fn post(&mut self, path: &str, fields: &[(&str, &str)]) -> Answer {
        self.send("POST", path, &Serializer::new(String::new()).extend_pairs(fields).finish())
    }

    /// Posts with the session's key, as the console's own forms do.
    pub fn submit(&mut self, path: &str, fields: &[(&str, &str)]) -> Answer {
        let key = self.get("/skills").field("form-key");
        self.post(path, &[fields, &[("form-key", &key)]].concat())
    }

    pub fn send(&mut self, method: &str, path: &str, body: &str) -> Answer {
        let headers = self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n"));
        let (headers, length) = (headers.collect::<String>(), body.len());
        let request =
            format!("{method} {path} HTTP/1.0\r\n{headers}content-length: {length}\r\n\r\n{body}");
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let text = std::io::read_to_string(stream).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        let answer = Answer { head: head.to_owned(), body: body.to_owned() };
        if let Some(cookie) = answer.header("set-cookie") {
            *self = self.with("cookie", cookie.split(';').next().unwrap());
        }
        answer
    }
}

impl Answer {
    pub fn status(&self) -> u16 {
        self.head.split(' ').nth(1).unwrap().parse().unwrap()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    /// The value of a hidden input.
    #[track_caller]
    pub fn field(&self, name: &str) -> String {
        self.quoted(&format!(r#"name="{name}" value=""#)).next().unwrap().to_owned()
    }

    /// The paths of the receipts that it links to.
    pub fn receipts(&self) -> Vec<String> {
        let ids = self.quoted(r#"href="/activity/"#).filter(|id| !id.starts_with("export"));
        ids.map(|id| format!("/activity/{id}")).collect()
    }

    /// What stands between each `start` and the next quotation mark.
    pub fn quoted<'a>(&'a self, start: &'a str) -> impl Iterator<Item = &'a str> {
        self.body.split(start).skip(1).map(|rest| rest.split('"').next().unwrap())
    }

    #[track_caller]
    pub fn has_status(self, status: u16) -> Self {
        assert_eq!(self.status(), status, "{self:?}");
        self
    }

    #[track_caller]
    pub fn leads_to(self, path: &str) -> Self {
        assert_eq!(self.header("location"), Some(path), "{self:?}");
        self
    }

    #[track_caller]
    pub fn shows(self, text: &str) -> Self {
        assert!(self.body.contains(text), "no {text:?} in {self:?}");
        self
    }

    #[track_caller]
    pub fn hides(self, text: &str) -> Self {
        assert!(!self.body.contains(text), "{text:?} is in {self:?}");
        self
    }
}
