//! [RDF Dataset Canonicalization](https://www.w3.org/TR/rdf-canon/) (RDFC-1.0), with counted work.
//! Section numbers are those of the Recommendation.

mod issuer;
mod n_degree;
mod quads;

use sha2::digest::Output;
use sha2::{Digest as Hasher, Sha256, Sha384};

use crate::graph::Terms;
use crate::{Budget, Dataset, Digest, Graph, Limit, LimitExceeded, Limits};
use issuer::Issuer;
use n_degree::Explorer;
use quads::{Blank, Quad, Quads};

/// Bytes that are written and hashed in one step.
const BYTES_PER_STEP: usize = 32;

/// The canonical N-Quads of a graph, by RDFC-1.0 with SHA-256.
///
/// ```
/// use symbolon_rdf::{Limits, Reader, Syntax, canonicalize};
///
/// let limits = Limits::peer();
/// let graph = Reader::message(&limits).graph(b"_:any <urn:p> 'x' .", Syntax::Turtle)?;
/// assert_eq!(canonicalize(&graph, &limits)?, "_:c14n0 <urn:p> \"x\" .\n");
/// # Ok::<_, Box<dyn std::error::Error>>(())
/// ```
pub fn canonicalize(graph: &Graph, limits: &Limits) -> Result<String, LimitExceeded> {
    let quads = graph.ids().iter().map(|&triple| (triple, None)).collect();
    let (quads, labels) = label::<Sha256>(graph.terms(), quads, limits)?;
    Ok(quads.canonical(&labels))
}

/// The hash function that tells blank nodes apart. Another one gives other labels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum HashAlgorithm {
    /// The default, and the one behind every [`Digest`] of a graph.
    #[default]
    Sha256,
    /// The alternative that RDFC-1.0 requires.
    Sha384,
}

/// The canonical form of a dataset.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Canonical {
    /// Its canonical N-Quads.
    pub n_quads: String,
    /// The labels that its blank nodes had: first that of `c14n0`, and so on.
    pub labels: Vec<String>,
}

impl Canonical {
    /// The hash of the N-Quads.
    pub fn digest(&self) -> Digest {
        Digest::of_bytes(&self.n_quads)
    }
}

impl Dataset {
    /// The canonical form by RDFC-1.0. With no named graphs, it is that of [`canonicalize`].
    pub fn canonicalize(
        &self,
        algorithm: HashAlgorithm,
        limits: &Limits,
    ) -> Result<Canonical, LimitExceeded> {
        let default = self.default.iter().map(|&triple| (triple, None));
        let named = self.named.iter().map(|&(triple, graph)| (triple, Some(graph)));
        let mut quads: Vec<Quad> = default.chain(named).collect();
        quads.sort_unstable();
        quads.dedup();
        let (quads, issuer) = match algorithm {
            HashAlgorithm::Sha256 => label::<Sha256>(&self.terms, quads, limits),
            HashAlgorithm::Sha384 => label::<Sha384>(&self.terms, quads, limits),
        }?;
        let labels = issuer.issued().iter().map(|&node| self.terms.text(node).to_owned()).collect();
        Ok(Canonical { n_quads: quads.canonical(&issuer), labels })
    }
}

/// Gives each blank node its canonical label (4.4).
fn label<H: Hasher>(
    terms: &Terms,
    quads: Vec<Quad>,
    limits: &Limits,
) -> Result<(Quads, Issuer), LimitExceeded> {
    let mut budget = limits.budget(Limit::CanonicalizationSteps, quads.len());
    let quads = Quads::new(terms, quads);
    let hashes = quads.first_degree_hashes::<H>();
    let mut by_hash: Vec<(&Output<H>, Blank)> = hashes.iter().map(|(n, hash)| (hash, *n)).collect();
    by_hash.sort_unstable();
    let groups = by_hash.chunk_by(|a, b| a.0 == b.0);

    let mut canonical = Issuer::new(terms.len());
    for group in groups.clone() {
        if let &[(_, unique)] = group {
            canonical.issue(unique);
        }
    }
    if canonical.issued().len() < hashes.len() {
        let mut explorer = Explorer::<H>::new(&quads, &hashes, terms.len());
        for group in groups.filter(|group| group.len() > 1) {
            let nodes = group.iter().map(|&(_, node)| node);
            label_alike(nodes, &mut explorer, &mut canonical, &mut budget)?;
        }
    }
    Ok((quads, canonical))
}

/// Labels nodes that share a first-degree hash, and those around them (4.4.3, step 5).
fn label_alike<H: Hasher>(
    nodes: impl Iterator<Item = Blank>,
    explorer: &mut Explorer<'_, H>,
    canonical: &mut Issuer,
    budget: &mut Budget,
) -> Result<(), LimitExceeded> {
    let mut results = nodes
        .filter(|&node| canonical.get(node).is_none())
        .map(|node| explorer.explore(node, canonical, budget))
        .collect::<Result<Vec<_>, _>>()?;
    results.sort_by(|a, b| a.0.cmp(&b.0));
    for node in results.into_iter().flat_map(|(_, visited)| visited) {
        canonical.issue(node);
    }
    Ok(())
}
