//! The English rules, compiled on first use.

use std::sync::{Arc, LazyLock};

use super::Cause;
use super::automaton::Automaton;
use super::rules::Rules;
use super::symbols::{Lexicon, Symbol, Symbols};

const FILES: [&str; 16] = [
    include_str!("english/words.rules"),
    include_str!("english/courtesy.rules"),
    include_str!("english/things.rules"),
    include_str!("english/reads.rules"),
    include_str!("english/changes.rules"),
    include_str!("english/access.rules"),
    include_str!("english/request.rules"),
    include_str!("english/pod.rules"),
    include_str!("english/obstacles.rules"),
    include_str!("english/likely/things.rules"),
    include_str!("english/likely/values.rules"),
    include_str!("english/likely/reads.rules"),
    include_str!("english/likely/changes.rules"),
    include_str!("english/likely/access.rules"),
    include_str!("english/likely/request.rules"),
    include_str!("english/likely/pod.rules"),
];

/// The rules that explain a refusal, the most telling first.
const OBSTACLES: [(&str, Cause, &str); 9] = [
    ("<negating>", Cause::Negation, "negates or withdraws the request, so nothing is done"),
    ("<asking>", Cause::Question, "asks a question; to have something done, say so"),
    ("<reporting>", Cause::Report, "tells of something; to have it done, ask for it"),
    ("<conditioning>", Cause::Condition, "sets a condition, which an intent cannot carry"),
    ("<timing>", Cause::Time, "sets a time or a time limit, which an intent cannot carry"),
    ("<revoking>", Cause::Revocation, "takes access away, and no loaded protocol reads it so"),
    ("<stopping>", Cause::Negation, "stops or undoes something, which no loaded action does"),
    ("<joining>", Cause::SeveralRequests, "adds a second request; ask for one thing at a time"),
    ("<parting>", Cause::Part, "may mean a part, and the action would affect the whole resource"),
];

#[expect(clippy::expect_used, reason = "the rules are constant, and every test reads them")]
pub(super) static ENGLISH: LazyLock<English> =
    LazyLock::new(|| English::compile().expect("the built-in rules are well formed"));

#[expect(clippy::expect_used, reason = "the rules are constant, and every test reads them")]
pub(super) static WIDER: LazyLock<Wider> =
    LazyLock::new(|| Wider::compile().expect("the built-in rules are well formed"));

/// The exact requests for a pod's further actions.
#[expect(clippy::expect_used, reason = "the rules are constant, and tests read them")]
pub(super) static POD: LazyLock<Automaton> = LazyLock::new(|| {
    let request = ENGLISH.rules.clone().compile("<pod-request>");
    Automaton::new(&request.expect("the built-in rules are well formed"))
});

#[expect(clippy::expect_used, reason = "the rules are constant, and tests read them")]
pub(super) static WIDER_POD: LazyLock<WiderPod> =
    LazyLock::new(|| WiderPod::compile().expect("the built-in rules are well formed"));

/// What every request needs.
pub(super) struct English {
    pub lexicon: Arc<Lexicon>,
    pub request: Automaton,
    /// What a protocol's verb must not be.
    pub taken: Automaton,
    /// The rules, compiled as far as these.
    rules: Rules,
}

/// What only a request that is not exact needs, so that an exact one does not wait for it.
pub(super) struct Wider {
    pub request: Automaton,
    /// A request among any other words.
    pub gist: Automaton,
    /// Courtesies whose words would otherwise look like obstacles.
    pub harmless: Automaton,
    pub obstacles: Vec<Obstacle>,
    /// The words whose misspellings are read.
    pub mendable: Vec<(&'static str, Symbol)>,
    /// The words that speak of sharing.
    pub sharing: Arc<Symbols>,
    /// The rules, compiled as far as these.
    rules: Rules,
}

/// What only a likely request for a pod's further actions needs.
pub(super) struct WiderPod {
    pub request: Automaton,
    /// The words that may be a folder's name.
    pub folder_names: Arc<Symbols>,
}

pub(super) struct Obstacle {
    pub pattern: Automaton,
    pub cause: Cause,
    pub complaint: &'static str,
}

impl English {
    fn compile() -> Result<Self, String> {
        let mut rules = Rules::new(&FILES);
        let (request, taken) = (rules.compile("<request>")?, rules.compile("<taken>")?);
        let (request, taken) = (Automaton::new(&request), Automaton::new(&taken));
        Ok(Self { request, taken, lexicon: rules.lexicon.clone(), rules })
    }
}

impl Wider {
    fn compile() -> Result<Self, String> {
        let mut rules = ENGLISH.rules.clone();
        let mendable = rules.compile("<mendable>")?;
        let mendable = rules.lexicon.words_in(&mendable.first);
        let sharing = rules.compile("<sharing-word>")?.first.clone();
        let mut automaton = |name| rules.compile(name).map(|pattern| Automaton::new(&pattern));
        let (request, gist) = (automaton("<likely-request>")?, automaton("<gist>")?);
        let harmless = automaton("<harmless>")?;
        let obstacle = |(name, cause, complaint)| {
            automaton(name).map(|pattern| Obstacle { pattern, cause, complaint })
        };
        let obstacles = OBSTACLES.into_iter().map(obstacle).collect::<Result<_, _>>()?;
        Ok(Self { request, gist, harmless, obstacles, mendable, sharing, rules })
    }
}

impl WiderPod {
    fn compile() -> Result<Self, String> {
        let mut rules = WIDER.rules.clone();
        let request = Automaton::new(&*rules.compile("<likely-pod-request>")?);
        Ok(Self { request, folder_names: rules.compile("<folder-name>")?.first.clone() })
    }
}
