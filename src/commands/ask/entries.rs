//! The result of a pod's `browse` or `find`, as a table.

use symbolon_rdf::text::printable_line;
use symbolon_solid::{Entries, Entry};

/// One line for each entry, with its name last, and a second for an excerpt.
pub fn table(Entries { entries, .. }: &Entries) -> String {
    let kind = |entry: &Entry| printable_line(entry.kind.as_deref().unwrap_or("-")).into_owned();
    let width = entries.iter().map(|entry| kind(entry).len().min(40)).max().unwrap_or_default();
    let mut table = String::new();
    for entry in entries {
        let date = entry.modified.map_or("-".to_owned(), |it| it.format("%F %RZ").to_string());
        let size = entry.size.map_or("-".to_owned(), |size| size.to_string());
        let (kind, name) = (kind(entry), printable_line(&entry.name));
        table += &format!("{date:<17}  {size:>10}  {kind:<width$}  {name}\n");
        table.extend(entry.excerpt.iter().map(|it| format!("    {}\n", printable_line(it))));
    }
    table
}
