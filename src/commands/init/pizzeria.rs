//! The example agent, built into the binary from `examples/pizzeria`.

use super::Template;

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!("../../../examples/pizzeria/", $name)))),*]
    };
}

pub(super) fn template() -> Template {
    let files = embed![
        "agent.toml",
        ".gitignore",
        "architecture.ttl",
        "deployments.ttl",
        "domain/menu.ttl",
        "domain/shapes.ttl",
        "protocols/classify.ttl",
        "protocols/validate.ttl",
        "samples/margherita.ttl",
        "samples/no-base.ttl",
    ];
    Template {
        files: files.map(|(name, content)| (name.to_owned(), content.into())).into(),
        next_step: "Try it",
        first_request: "classify pizza:AmericanHot".to_owned(),
    }
}
