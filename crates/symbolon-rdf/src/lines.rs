//! Where in a Turtle document its triples stand.

use foldhash::HashMap;
use oxrdf::{BlankNode, NamedNodeRef, Term, Triple};
use oxttl::TriGParser;

use crate::vocab::xsd;
use crate::{Graph, IdTriple, TermId, TermKind};

/// The line of each triple of a document, for messages about what the triples mean.
///
/// ```
/// use symbolon_rdf::{Limits, Lines, Reader, Syntax};
///
/// let text = "<urn:a>\n  <urn:p> [\n    <urn:q> 'text'\n  ] .";
/// let graph = Reader::data(&Limits::local()).graph(text.as_bytes(), Syntax::Turtle)?;
/// let inner = graph.ids().iter().find(|triple| graph.text(triple.object) == "text").unwrap();
/// assert_eq!(Lines::of_turtle(text, None, &graph).get(*inner), Some(3));
/// # Ok::<_, symbolon_rdf::ReadError>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Lines(HashMap<IdTriple, usize>);

impl Lines {
    /// Reads Turtle, TriG or N-Triples again, a line at a time. `graph` is what was read from it
    /// before, with the same base. Text in another syntax gives no lines.
    pub fn of_turtle(text: &str, base: Option<NamedNodeRef<'_>>, graph: &Graph) -> Self {
        let parser = TriGParser::new().lenient();
        let parser = base.into_iter().try_fold(parser, |p, iri| p.with_base_iri(iri.as_str()));
        let Ok(mut parser) = parser.map(TriGParser::low_level) else { return Self::default() };
        // Blank nodes get other labels in each reading, but come in the same order.
        let mut unseen = graph.term_ids().filter(|&id| graph.kind(id) == TermKind::Blank);
        let mut blanks = HashMap::<BlankNode, Option<TermId>>::default();
        let mut id = |term: Term| match term {
            Term::BlankNode(node) => *blanks.entry(node).or_insert_with(|| unseen.next()),
            _ => graph.id(&term),
        };
        let (mut lines, mut open_string) = (HashMap::default(), None);
        for (number, line) in (1..).zip(text.split('\n')) {
            parser.extend_from_slice(line.as_bytes());
            parser.extend_from_slice(b"\n");
            while let Some(quad) = parser.parse_next() {
                let Ok(Triple { subject, predicate, object }) = quad.map(Triple::from) else {
                    return Self(lines);
                };
                // Only the next token shows that a string has no tag and no datatype.
                let is_string =
                    matches!(&object, Term::Literal(it) if it.datatype() == xsd::STRING);
                let own_line = open_string.take_if(|_| is_string).unwrap_or(number);
                if let [Some(subject), Some(predicate), Some(object)] =
                    [subject.into(), predicate.into(), object].map(&mut id)
                {
                    let triple = IdTriple { subject, predicate, object };
                    lines.entry(triple).or_insert(own_line);
                }
            }
            if !line.trim().is_empty() {
                open_string = line.trim_end().ends_with(['"', '\'']).then_some(number);
            }
        }
        Self(lines)
    }

    /// The line, counted from 1, on which the triple's object ends.
    pub fn get(&self, triple: IdTriple) -> Option<usize> {
        self.0.get(&triple).copied()
    }
}
