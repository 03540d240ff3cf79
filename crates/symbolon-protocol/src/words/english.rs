//! The English rules, compiled on first use.

use std::sync::LazyLock;

use super::Cause;
use super::automaton::Automaton;
use super::rules::Rules;
use super::symbols::Lexicon;

const FILES: [&str; 7] = [
    include_str!("english/words.rules"),
    include_str!("english/courtesy.rules"),
    include_str!("english/things.rules"),
    include_str!("english/reads.rules"),
    include_str!("english/changes.rules"),
    include_str!("english/access.rules"),
    include_str!("english/request.rules"),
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

pub(super) struct English {
    pub lexicon: Lexicon,
    pub request: Automaton,
    /// Courtesies whose words would otherwise look like obstacles.
    pub harmless: Automaton,
    /// What a protocol's verb must not be.
    pub taken: Automaton,
    pub obstacles: Vec<Obstacle>,
}

pub(super) struct Obstacle {
    pub pattern: Automaton,
    pub cause: Cause,
    pub complaint: &'static str,
}

impl English {
    fn compile() -> Result<Self, String> {
        let rules = Rules::read(&FILES)?;
        let automaton = |name| rules.get(name).map(|pattern| Automaton::new(pattern));
        let obstacle = |(name, cause, complaint)| {
            automaton(name).map(|pattern| Obstacle { pattern, cause, complaint })
        };
        Ok(Self {
            request: automaton("<request>")?,
            harmless: automaton("<harmless>")?,
            taken: automaton("<taken>")?,
            obstacles: OBSTACLES.into_iter().map(obstacle).collect::<Result<_, _>>()?,
            lexicon: rules.lexicon,
        })
    }
}
