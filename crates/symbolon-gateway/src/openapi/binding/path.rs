//! Filling in a path, so that no value can lead to another operation.

use percent_encoding::percent_decode_str;

use crate::openapi::template;

/// The method and path template of each operation that the service has.
pub(super) struct Routes(Vec<(String, String)>);

impl Routes {
    pub fn new<'a>(routes: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        Self(routes.map(|(method, path)| (method.into(), without_query(path).into())).collect())
    }

    /// Refuses a path that a router would give to another operation, which policy may not allow.
    /// Many routers decode `%2F` before they match, and all prefer `/users/me` to `/users/{id}`.
    pub fn check(&self, method: &str, own: &str, filled: &str) -> Result<(), String> {
        let own = without_query(own);
        let decoded = percent_decode_str(without_query(filled)).decode_utf8_lossy();
        // Some servers drop what follows a semicolon before they look for dot segments.
        let mut segments = decoded.split(['/', '\\']).filter_map(|it| it.split(';').next());
        if segments.any(|segment| matches!(segment, "." | "..")) {
            return Err(format!("the path would be {decoded:?}, which has a dot segment"));
        }
        let has_more_segments = decoded.matches('/').count() > own.matches('/').count();
        let is_preferred = |other: &str| {
            has_more_segments || template::literal_length(other) > template::literal_length(own)
        };
        let others = self.0.iter().filter(|(known, path)| known == method && path != own);
        let mut paths = others.map(|(_, path)| path);
        match paths.find(|path| template::matches(path, &decoded) && is_preferred(path)) {
            Some(other) => Err(format!(
                "the path would be {decoded:?}, which is that of another operation, {method} {other}"
            )),
            None => Ok(()),
        }
    }
}

/// Refuses a value that would leave its segment empty. It is already percent-encoded.
pub(super) fn check_value(written: &str) -> Result<(), String> {
    if percent_decode_str(written).all(|byte| matches!(byte, b'/' | b'\\')) {
        return Err("is empty or only slashes, which would change the path".into());
    }
    Ok(())
}

fn without_query(path: &str) -> &str {
    path.split('?').next().unwrap_or(path)
}
