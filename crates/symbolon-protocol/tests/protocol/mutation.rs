//! Random protocols, each edited in one constraint. No verdict of `diff` may be refuted.

use fastrand::Rng;
use symbolon_protocol::analysis::{Side, Verdict, diff, example};
use symbolon_protocol::{Graph, PinnedProtocol, Syntax};
use symbolon_rdf::oxrdf::{NamedOrBlankNode, Term, Triple};

use crate::support::{LIMITS, graph, protocol};

const PROTOCOLS: u64 = 42;
const EDITS: usize = 10;
const WALK: usize = 250;

const PREDICATES: [&str; 4] = [":p", ":q", ":r", ":s"];

const PATHS: [&str; 5] = [":p", ":q", ":r", ":s", "( :p :q )"];

#[derive(Clone)]
enum Part {
    Plain(String),
    Property(&'static str, Vec<Part>),
    Node(Vec<Part>),
    Or(Vec<Vec<Part>>),
}

fn write(parts: &[Part]) -> String {
    let written = parts.iter().map(|part| match part {
        Part::Plain(text) => format!("{text} ;"),
        Part::Property(path, inner) => {
            format!("sh:property [ sh:path {path} ; {} ] ;", write(inner))
        }
        Part::Node(inner) => format!("sh:node [ a sh:NodeShape ; {} ] ;", write(inner)),
        Part::Or(branches) => {
            let branch = |inner: &Vec<Part>| format!("[ a sh:NodeShape ; {} ] ", write(inner));
            format!("sh:or ( {}) ;", branches.iter().map(branch).collect::<String>())
        }
    });
    written.collect()
}

/// A random constraint with this parameter.
fn constraint(rng: &mut Rng, parameter: &str) -> Part {
    let values: &[&str] = match parameter {
        "minCount" => &["0", "1", "1", "2"],
        "maxCount" => &["1", "2", "3"],
        "datatype" => &["xsd:string", "xsd:integer", "xsd:decimal", "xsd:date"],
        "nodeKind" => {
            &["sh:IRI", "sh:Literal", "sh:BlankNodeOrIRI", "sh:IRIOrLiteral", "sh:BlankNode"]
        }
        "class" => &[":A", ":B"],
        "in" => &[
            "( 1 2 3 )",
            "( 2 7 )",
            "( 'a' 'abc' )",
            "( :x :y )",
            "( :x 'a' 2 )",
            "( 'a' 'abc' 'abcde' )",
        ],
        "hasValue" => &["2", "'a'", ":x"],
        "minInclusive" | "minExclusive" => &["0", "1", "2", "1.5"],
        "maxInclusive" | "maxExclusive" => &["3", "7", "8", "7.5"],
        "minLength" => &["1", "2", "3"],
        "maxLength" => &["3", "5", "30"],
        _ => &["true", "true ; sh:ignoredProperties ( rdf:type schema:object )"],
    };
    Part::Plain(format!("sh:{parameter} {}", rng.choice(values).unwrap()))
}

fn some_of(rng: &mut Rng, parameters: &[&str]) -> Vec<Part> {
    let mut parts: Vec<_> = parameters.iter().map(|parameter| constraint(rng, parameter)).collect();
    parts.retain(|_| rng.bool());
    parts
}

fn value_shape(rng: &mut Rng, depth: usize) -> Vec<Part> {
    let typed = |name: &str, rest: Vec<Part>| {
        [vec![Part::Plain(format!("sh:datatype xsd:{name}"))], rest].concat()
    };
    match rng.usize(..if depth == 0 { 5 } else { 8 }) {
        0 => typed("string", some_of(rng, &["minLength", "maxLength"])),
        1 => typed("integer", some_of(rng, &["minInclusive", "maxExclusive"])),
        2 => typed("decimal", some_of(rng, &["minExclusive", "maxInclusive"])),
        3 => vec![constraint(rng, "in")],
        4 => some_of(rng, &["nodeKind", "class"]),
        5 => vec![Part::Or(vec![value_shape(rng, depth - 1), value_shape(rng, depth - 1)])],
        _ => vec![Part::Node(node_shape(rng, depth - 1))],
    }
}

fn node_shape(rng: &mut Rng, depth: usize) -> Vec<Part> {
    let mut parts = Vec::new();
    for path in rng.choose_multiple(PATHS, 2) {
        let inner = [some_of(rng, &["minCount", "maxCount"]), value_shape(rng, depth)].concat();
        parts.push(Part::Property(path, inner));
    }
    match rng.usize(..8) {
        0 => parts.push(Part::Plain(
            "sh:closed true ; sh:ignoredProperties ( rdf:type schema:object )".into(),
        )),
        1 if depth > 0 => parts = vec![Part::Or(vec![parts, node_shape(rng, depth - 1)])],
        _ => {}
    }
    parts
}

/// The shapes in a tree, each with whether it is a property shape.
fn nth_shape<'a>(
    parts: &'a mut Vec<Part>,
    is_property: bool,
    index: &mut usize,
) -> Option<(&'a mut Vec<Part>, bool)> {
    let Some(rest) = index.checked_sub(1) else { return Some((parts, is_property)) };
    *index = rest;
    parts.iter_mut().find_map(|part| match part {
        Part::Plain(_) => None,
        Part::Property(_, inner) => nth_shape(inner, true, index),
        Part::Node(inner) => nth_shape(inner, false, index),
        Part::Or(branches) => branches.iter_mut().find_map(|inner| nth_shape(inner, false, index)),
    })
}

/// Adds, removes or changes one constraint.
fn edit(rng: &mut Rng, parts: &[Part]) -> Vec<Part> {
    let mut edited = parts.to_vec();
    let count = write(parts).matches('[').count() + 1;
    let (shape, is_property) = nth_shape(&mut edited, false, &mut rng.usize(..count)).unwrap();
    let parameters = [
        "closed",
        "datatype",
        "nodeKind",
        "class",
        "in",
        "hasValue",
        "minInclusive",
        "minExclusive",
        "maxInclusive",
        "maxExclusive",
        "minLength",
        "maxLength",
        "minCount",
        "maxCount",
    ];
    let mut parameter = parameters[rng.usize(if is_property { 1..14 } else { 0..12 })];
    let chosen = rng.usize(..shape.len().max(1));
    match (rng.usize(..7), shape.get_mut(chosen)) {
        (0 | 1, Some(_)) => {
            shape.remove(chosen);
            return edited;
        }
        (2 | 3, Some(Part::Plain(text))) => {
            parameter = parameters.iter().find(|name| text[3..].starts_with(**name)).unwrap()
        }
        (2 | 3, Some(Part::Or(branches))) => {
            if rng.bool() {
                branches.push(value_shape(rng, 0))
            } else {
                branches.truncate(1)
            }
            return edited;
        }
        (4, _) if !is_property => {
            let inner = [some_of(rng, &["minCount"]), value_shape(rng, 1)].concat();
            shape.push(Part::Property(rng.choice(PREDICATES).unwrap(), inner));
            return edited;
        }
        _ => {}
    }
    shape.retain(|part| !matches!(part, Part::Plain(text) if text[3..].starts_with(parameter)));
    shape.push(constraint(rng, parameter));
    edited
}

#[derive(Clone, Copy)]
enum Kind {
    Order,
    Intent,
    Reply,
}

impl Kind {
    fn shapes(self, parts: &[Part]) -> String {
        let body = write(parts);
        match self {
            Self::Order | Self::Reply => format!(":Request sh:targetClass :Order ; {body} ."),
            Self::Intent => format!(
                ":Request sh:targetClass a2a:Intent ; sh:property [ sh:path a2a:action ;
                    sh:class schema:ReadAction ; sh:node [ a sh:NodeShape ; {body} ] ] ."
            ),
        }
    }

    fn protocol(self, parts: &[Part]) -> PinnedProtocol {
        let Self::Reply = self else { return protocol(&self.shapes(parts)) };
        let replies = self.shapes(parts).replace(":Request", ":Reply");
        protocol(&format!(
            ":Request sh:targetClass :Ask . :protocol a2a:responseShape :Reply . {replies}"
        ))
    }

    fn admits(self, protocol: &PinnedProtocol, message: &Graph) -> bool {
        match self {
            Self::Reply => protocol.admit_reply_graph(message.clone(), &LIMITS).is_ok(),
            _ => protocol.admit_graph(message.clone(), &LIMITS).is_ok(),
        }
    }
}

/// Admitted messages, from a random walk over triples that knows nothing of the shapes.
fn walk(rng: &mut Rng, start: &Graph, admits: impl Fn(&Graph) -> bool) -> Vec<Graph> {
    let pool = graph(
        ":x :p 0, 1, 2, 3, 7, 8, 02, 1.0, 1.5, 2.0, 7.5, 7.9, 8.5, 2e0, '', 'a', 'ab', 'abc', 'abcde', 'abcdef',
            '2030-01-01'^^xsd:date, 'a'@en, true, :x, :y, <x:1>, [], [], :A, :B ;
            :q 1 ; :r 1 ; :s 1 ; :t 1 ; a 1 ; schema:object 1 ; schema:agent 1 .",
    );
    let pool: Vec<_> = pool.iter().map(|triple| triple.into_owned()).collect();
    let mut predicates: Vec<_> = pool.iter().map(|triple| triple.predicate.clone()).collect();
    predicates.dedup();
    let mut current: Vec<_> = start.iter().map(|triple| triple.into_owned()).collect();
    let mut messages = vec![start.clone()];
    for _ in 0..WALK {
        let mut next = current.clone();
        let near = next[rng.usize(..next.len())].clone();
        let value = if rng.usize(..8) == 0 {
            Term::from(near.subject.clone())
        } else {
            rng.choice(&pool).unwrap().object.clone()
        };
        let index = rng.usize(..next.len());
        match rng.usize(..5) {
            0 => _ = next.swap_remove(index),
            1 | 2 => next[index].object = value,
            _ => {
                let subject = NamedOrBlankNode::try_from(near.object).ok().filter(|_| rng.bool());
                let predicate = rng.choice(&predicates).unwrap().clone();
                next.push(Triple::new(subject.unwrap_or(near.subject), predicate, value));
            }
        }
        let message: Graph = next.iter().map(Triple::as_ref).collect();
        if admits(&message) {
            current = next;
            messages.push(message);
        }
    }
    messages
}

#[test]
fn no_verdict_is_refuted_and_nine_in_ten_are_definite() {
    let (mut verdicts, mut tried) = (Vec::new(), 0);
    for seed in 0..PROTOCOLS {
        let mut rng = Rng::with_seed(seed);
        let kind = [Kind::Order, Kind::Intent, Kind::Reply][seed as usize % 3];
        let parts = node_shape(&mut rng, 2);
        let Ok(start) = example(&protocol(&kind.shapes(&parts)), &LIMITS) else { continue };
        let before = kind.protocol(&parts);
        let messages = walk(&mut rng, start.graph(), |message| kind.admits(&before, message));
        for _ in 0..EDITS {
            let edited = edit(&mut rng, &parts);
            let after = kind.protocol(&edited);
            if after == before {
                continue;
            }
            let (old, new) =
                if let Kind::Reply = kind { (&after, &before) } else { (&before, &after) };
            let found = diff(old, new, &LIMITS);
            let context = format!("seed {seed}\n{}\n{}\n{found:#?}", write(&parts), write(&edited));
            assert_eq!(found.witness.is_some(), found.verdict == Verdict::Breaking, "{context}");
            if let Some(witness) = &found.witness {
                let message = symbolon_rdf::Reader::message(&LIMITS)
                    .graph(witness.turtle.as_bytes(), Syntax::Turtle)
                    .unwrap();
                assert_eq!(witness.side == Side::Reply, matches!(kind, Kind::Reply), "{context}");
                assert!(
                    kind.admits(&before, &message) && !kind.admits(&after, &message),
                    "{context}"
                );
            } else if found.verdict == Verdict::Compatible {
                tried += messages.len();
                let refuting = messages.iter().find(|message| !kind.admits(&after, message));
                assert!(refuting.is_none(), "{refuting:#?}\n{context}");
            }
            verdicts.push(found.verdict);
        }
    }
    let count = |verdict| verdicts.iter().filter(|&&found| found == verdict).count();
    let [compatible, breaking, unknown] =
        [Verdict::Compatible, Verdict::Breaking, Verdict::Unknown].map(count);
    println!(
        "{compatible} compatible (tried on {tried} messages), {breaking} breaking, {unknown} unknown"
    );
    assert!(compatible >= 100 && breaking >= 100 && tried >= 20 * compatible);
    assert!(unknown * 10 <= verdicts.len());
}
