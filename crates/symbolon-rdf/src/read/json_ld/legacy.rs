//! What release 0.1.0 read in another way.

use super::Forms;
use super::tree::{Json, Kind, Tree};
use crate::{Limits, Syntax, text};

/// Names a feature of a document that release 0.1.0 could read in another way, if it has one. That
/// may be why a stored hash or verdict no longer holds, and is no proof of it.
///
/// ```
/// use symbolon_rdf::{Syntax, changed_reading};
///
/// let price = |number| format!(r#"{{"urn:price": {number}}}"#).into_bytes();
/// assert_eq!(changed_reading(&price("9.95"), Syntax::JsonLd), Some("a number of this form"));
/// assert_eq!(changed_reading(&price("9.5"), Syntax::JsonLd), None);
/// ```
pub fn changed_reading(bytes: &[u8], syntax: Syntax) -> Option<&'static str> {
    let text = text::decode(bytes).ok().filter(|_| syntax == Syntax::JsonLd)?;
    let tree = Tree::parse(&text, &Limits::peer()).ok()?;
    let mut features = [None; 3];
    tree.root.walk(&mut |json| {
        if json.get("@context").is_some_and(is_scoped) {
            features[0] = Some("a scoped context");
        }
        match &json.kind {
            Kind::String(text) if text == "@json" => features[1] = Some("a JSON literal"),
            Kind::Number(number) if has_other_form(number.as_str()) => {
                features[2] = Some("a number of this form");
            }
            _ => {}
        }
    });
    features.into_iter().flatten().next()
}

fn is_scoped(context: &Json<'_>) -> bool {
    let mut members = context.items().iter().flat_map(Json::members);
    members.any(|member| member.key == "@propagate" || member.value.get("@context").is_some())
}

/// That release kept every digit of a number, of which a double is sure to hold 15.
fn has_other_form(number: &str) -> bool {
    number.len() > 15
        || Forms::Standard.number(number, false) != Forms::Legacy.number(number, false)
}
