//! The terms in which a WebID names its agent, and the agent describes itself.

/// The vocabulary of agent descriptions.
pub mod ad {
    symbolon_rdf::vocabulary! { "https://w3id.org/agent-description#":
        AGENT_DESCRIPTION = "AgentDescription",
        SECURITY_SCHEME_CLASS = "SecurityScheme",
        SKILL_CLASS = "Skill",
        DESCRIPTION = "description",
        NAME = "name",
        OWNER = "owner",
        PROTOCOL_SOURCE = "protocolSource",
        SCHEME_TYPE = "schemeType",
        SECURITY_SCHEME = "securityScheme",
        SKILL = "skill",
        SKILL_ID = "skillId",
        URL = "url",
    }
}

/// The properties by which a WebID names its agent. The first that a profile uses counts.
pub const AGENT_POINTERS: [&str; 3] = [
    "http://www.w3.org/ns/solid/interop#hasAuthorizationAgent",
    "https://schema.org/agent",
    "http://schema.org/agent",
];
