//! Small random datasets, dense in blank nodes and awkward terms.

use fastrand::Rng;

const IRIS: &[&str] = &[
    "<urn:x:a>",
    "<urn:x:b.>",
    "<urn:x:>",
    "<urn:x:-é>",
    "<ex:trap>",
    "<http://example.org/a/b?c#d>",
    "<http://example.org/1>",
    "<http://www.w3.org/1999/02/22-rdf-syntax-ns#nil>",
];

const PREDICATES: &[&str] = &[
    "<urn:x:p>",
    "<http://www.w3.org/1999/02/22-rdf-syntax-ns#first>",
    "<http://www.w3.org/1999/02/22-rdf-syntax-ns#rest>",
    "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>",
];

const LITERALS: &[&str] = &[
    r#""""#,
    r#""@id""#,
    r#""a\"b\\c\n\r\t\b\f\u0000\u001B\u007F\u0085 é""#,
    r#""chat"@fr-be"#,
    r#""01"^^<http://www.w3.org/2001/XMLSchema#integer>"#,
    r#""1."^^<http://www.w3.org/2001/XMLSchema#decimal>"#,
    r#""-1.50"^^<http://www.w3.org/2001/XMLSchema#decimal>"#,
    r#""1.0"^^<http://www.w3.org/2001/XMLSchema#double>"#,
    r#""1"^^<http://www.w3.org/2001/XMLSchema#boolean>"#,
    r#""true"^^<http://www.w3.org/2001/XMLSchema#boolean>"#,
    r#""{ \"a\":1 }"^^<http://www.w3.org/1999/02/22-rdf-syntax-ns#JSON>"#,
];

/// Distinct lines of N-Quads, whose blank nodes are `_:n0_` and so on.
pub fn statements(rng: &mut Rng, named_graphs: bool) -> Vec<String> {
    let (blanks, predicates, odds) = (rng.usize(1..8), rng.usize(1..=4), rng.u8(2..12));
    let term = |rng: &mut Rng, others: &[&str]| match rng.u8(..odds) {
        0 => (*rng.choice(others).unwrap()).to_owned(),
        _ => format!("_:n{}_", rng.usize(..blanks)),
    };
    let mut lines = Vec::new();
    for _ in 0..rng.usize(1..14) {
        let objects = if rng.bool() { IRIS } else { LITERALS };
        let (subject, object) = (term(rng, IRIS), term(rng, objects));
        let graph = if named_graphs && rng.bool() { term(rng, IRIS) } else { String::new() };
        let line =
            format!("{subject} {} {object} {graph} .\n", PREDICATES[rng.usize(..predicates)]);
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    lines
}

/// The same statements in another order, with other labels.
pub fn disguised(rng: &mut Rng, statements: &[String]) -> String {
    let (mut statements, mut labels) = (statements.to_vec(), Vec::from_iter(0..8));
    rng.shuffle(&mut statements);
    rng.shuffle(&mut labels);
    let relabel =
        |text: String, (old, new)| text.replace(&format!("_:n{old}_"), &format!("_:m{new}"));
    labels.into_iter().enumerate().fold(statements.concat(), relabel)
}
