//! Random shapes and data, small enough that both verdicts are common.
//!
//! They keep to what SHACL defines: no recursion, and only patterns that mean the same in XPath,
//! Python and JavaScript.

use fastrand::Rng;

const NODES: [&str; 6] = [":a", ":b", ":c", ":d", "_:x", "_:y"];
const PREDICATES: [&str; 3] = [":p", ":q", ":r"];
const CLASSES: [&str; 3] = [":A", ":B", ":C"];
const NUMBERS: [&str; 6] = ["0", "1", "-3", "12", "2.5", "100000000000"];
const TEXTS: [&str; 7] = ["'a'", "'Ab'", "'abc'", "''", "'a'@en", "'b'@en", "'c'@de-ch"];
const DATES: [&str; 2] = ["'2020-01-01'^^xsd:date", "'2021-06-30'^^xsd:date"];
const DATATYPES: [&str; 5] =
    ["xsd:string", "xsd:integer", "xsd:decimal", "xsd:date", "rdf:langString"];
const KINDS: [&str; 6] =
    ["IRI", "BlankNode", "Literal", "BlankNodeOrIRI", "BlankNodeOrLiteral", "IRIOrLiteral"];
const PATTERNS: [&str; 5] = ["'^a'", "'b$'", "'^[a-c]+$'", "'^A' ; sh:flags 'i'", "'[0-9]{2}'"];

/// Turtle statements, which may come in any order.
pub struct Case {
    pub shapes: Vec<String>,
    pub data: Vec<String>,
}

impl Case {
    pub fn new(seed: u64) -> Self {
        let mut generator =
            Generator { random: Rng::with_seed(seed), statements: Vec::new(), shapes: 0 };
        for _ in 0..generator.random.usize(1..3) {
            let shape = generator.any_shape(2);
            let target = generator.target();
            generator.statements.push(format!("{shape} {target} ."));
        }
        let data = (0..generator.random.usize(4..20)).map(|_| generator.triple()).collect();
        Self { shapes: generator.statements, data }
    }
}

struct Generator {
    random: Rng,
    statements: Vec<String>,
    shapes: usize,
}

impl Generator {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn constant(&mut self) -> &'static str {
        let kinds: [&[_]; 5] = [&NODES[..4], &NUMBERS, &NUMBERS, &TEXTS, &DATES];
        let kind = self.random.choice(kinds).unwrap();
        self.pick(kind)
    }

    fn triple(&mut self) -> String {
        let (subject, predicate) = (self.pick(&NODES), self.pick(&PREDICATES));
        match self.random.u8(..12) {
            0 => format!("{} rdfs:subClassOf {} .", self.pick(&CLASSES), self.pick(&CLASSES)),
            1..4 => format!("{subject} a {} .", self.pick(&CLASSES)),
            4..8 => format!("{subject} {predicate} {} .", self.pick(&NODES)),
            _ => format!("{subject} {predicate} {} .", self.constant()),
        }
    }

    fn target(&mut self) -> String {
        match self.random.u8(..4) {
            0 => format!("sh:targetNode {}, {}", self.constant(), self.pick(&NODES[..4])),
            1 => format!("sh:targetClass {}", self.pick(&CLASSES)),
            2 => format!("sh:targetSubjectsOf {}", self.pick(&PREDICATES)),
            _ => format!("sh:targetObjectsOf {}", self.pick(&PREDICATES)),
        }
    }

    fn path(&mut self, depth: u8) -> String {
        let operator = match self.random.u8(..12) {
            _ if depth == 0 => return self.pick(&PREDICATES).to_owned(),
            0 => return format!("( {} {} )", self.path(depth - 1), self.path(depth - 1)),
            1 => {
                return format!(
                    "[ sh:alternativePath ( {} {} ) ]",
                    self.path(depth - 1),
                    self.path(depth - 1)
                );
            }
            2 => return format!("[ sh:inversePath {} ]", self.path(0)),
            3 | 4 => self.pick(&["zeroOrMorePath", "oneOrMorePath", "zeroOrOnePath"]),
            _ => return self.path(0),
        };
        format!("[ sh:{operator} {} ]", self.path(depth - 1))
    }

    fn any_shape(&mut self, depth: u8) -> String {
        let has_path = self.random.bool();
        self.shape(has_path, depth)
    }

    fn shape(&mut self, has_path: bool, depth: u8) -> String {
        self.shapes += 1;
        let name = format!(":S{}", self.shapes);
        let mut settings = vec![match has_path {
            true => format!("a sh:PropertyShape ; sh:path {}", self.path(2)),
            false => "a sh:NodeShape".to_owned(),
        }];
        // Distinct kinds, since most parameters may be given only once.
        let kinds = if has_path { 0..23 } else { 0..17 };
        let count = self.random.usize(1..3);
        for kind in self.random.choose_multiple(kinds, count) {
            settings.extend(self.constraint(kind, depth));
        }
        if self.random.u8(..25) == 0 {
            settings.push("sh:deactivated true".to_owned());
        }
        self.statements.push(format!("{name} {} .", settings.join(" ; ")));
        name
    }

    fn constraint(&mut self, kind: u8, depth: u8) -> Option<String> {
        let (count, predicate) = (self.random.u8(1..3), self.pick(&PREDICATES));
        let below = depth.checked_sub(1);
        Some(match kind {
            0 => format!("sh:class {}", self.pick(&CLASSES)),
            1 => format!("sh:datatype {}", self.pick(&DATATYPES)),
            2 => format!("sh:nodeKind sh:{}", self.pick(&KINDS)),
            3 => {
                let bound =
                    self.pick(&["minInclusive", "minExclusive", "maxInclusive", "maxExclusive"]);
                format!("sh:{bound} {}", self.pick(&[&NUMBERS[..], &DATES].concat()))
            }
            4 => format!("sh:{} {count}", self.pick(&["minLength", "maxLength"])),
            5 => format!("sh:pattern {}", self.pick(&PATTERNS)),
            6 => format!("sh:languageIn ( {} )", self.pick(&["'en'", "'de'", "'fr' 'de-ch'"])),
            7 => format!("sh:in ( {} {} {} )", self.constant(), self.constant(), self.constant()),
            8 => format!("sh:hasValue {}", self.constant()),
            9 => format!("sh:{} {predicate}", self.pick(&["equals", "disjoint"])),
            10 => format!("sh:closed true ; sh:ignoredProperties ( rdf:type {predicate} )"),
            11 => format!("sh:not {}", self.any_shape(below?)),
            12 => format!("sh:node {}", self.shape(false, below?)),
            13 | 14 => format!(
                "sh:{} ( {} {} )",
                self.pick(&["and", "or", "xone"]),
                self.any_shape(below?),
                self.any_shape(below?)
            ),
            15 | 16 => format!("sh:property {}", self.shape(true, below?)),
            17 => format!("sh:minCount {count}"),
            18 => format!("sh:maxCount {count}"),
            19 => "sh:uniqueLang true".to_owned(),
            20 => format!("sh:{} {predicate}", self.pick(&["lessThan", "lessThanOrEquals"])),
            21 => {
                let bound = self.pick(&["qualifiedMinCount", "qualifiedMaxCount"]);
                format!("sh:{bound} {count} ; sh:qualifiedValueShape {}", self.any_shape(below?))
            }
            _ => "sh:severity sh:Warning".to_owned(),
        })
    }
}
