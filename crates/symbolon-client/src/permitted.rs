//! Which of an agent's protocols the caller may use.

use std::collections::HashSet;

use symbolon_rdf::Digest;
use symbolon_wire::Coverage;

use super::Client;

impl Client {
    /// Whether the caller is more than anonymous, so that the agent remembers its message ids.
    pub fn has_credentials(&self) -> bool {
        self.has_credentials
    }

    /// The places that the caller's rules cover, if the agent says. It is asked each time.
    pub async fn coverage(&self) -> Vec<Coverage> {
        match self.is_symbolon() && self.has_credentials {
            true => self.channel.coverage().await.unwrap_or_default(),
            false => Vec::new(),
        }
    }

    /// The pins of the [protocols](Self::protocols) that the caller may use, as far as can be known.
    ///
    /// The agent is asked each time. If it does not say, an anonymous caller is left without those
    /// for which the card wants a credential. Only the answer to a request is certain.
    pub async fn permitted_protocols(&self) -> HashSet<Digest> {
        if self.is_symbolon()
            && let Ok(permitted) = self.channel.permissions().await
        {
            return permitted;
        }
        let needs_credential = |id: &String| {
            let skill = self.card.skills.iter().find(|skill| skill.id == *id);
            let options = skill.and_then(|skill| skill.security_requirements.as_ref());
            options.is_some_and(|all| !all.is_empty() && all.iter().all(|it| !it.is_empty()))
        };
        let listed = self.params.iter().flat_map(|params| &params.protocol_documents);
        let closed = listed.filter(|it| {
            !self.has_credentials && !it.skills.is_empty() && it.skills.iter().all(needs_credential)
        });
        let closed: HashSet<_> = closed.map(|listed| listed.hash).collect();
        self.protocols().iter().map(|it| *it.hash()).filter(|it| !closed.contains(it)).collect()
    }
}
