//! An import as the files of an agent's folder.

mod config;
mod model;

use symbolon_agent::vocab;
use symbolon_rdf::{Graph, write};

use crate::sync::{LOCK_FILE, Lock};
use crate::{Import, Origin, names};

/// The directory of the generated protocols, one file for each operation.
pub const PROTOCOLS_DIRECTORY: &str = "protocols";
/// The generated architecture model.
pub const ARCHITECTURE_FILE: &str = "architecture.ttl";
const DEPLOYMENTS_FILE: &str = "deployments.ttl";
const ENVIRONMENT: &str = "live";

const ARCHITECTURE_HEADING: &str = "\
# What the agent can do, and how each operation is called.
# This file is generated. `symbolon sync` keeps the statements that you add, but not comments.
";
const DEPLOYMENTS_HEADING: &str = "\
# Where the service is, and which environment variables hold its secrets.
# This file is yours to edit: `symbolon sync` leaves it alone.
";

/// One file of a folder.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct File {
    /// Its path within the folder, with `/` after a directory.
    pub path: String,
    /// Its text.
    pub content: String,
}

impl File {
    fn new(path: impl Into<String>, content: impl Into<String>) -> Self {
        Self { path: path.into(), content: content.into() }
    }
}

impl Import {
    /// A whole folder: the [generated files](Self::generated_files), and those that are the
    /// operator's from then on. `local` may use every read, and each change is a commented rule.
    pub fn files(&self, origin: &Origin) -> Vec<File> {
        let mut files = vec![
            File::new("agent.toml", config::text(self, origin)),
            File::new(".gitignore", "# Keys, tokens and the ledger.\n.state/\n"),
            self.turtle(DEPLOYMENTS_FILE, DEPLOYMENTS_HEADING, &model::deployments(self)),
        ];
        files.extend(self.generated_files());
        files.push(File::new(LOCK_FILE, Lock::of(self).text()));
        files
    }

    /// The files that follow from the source alone: the architecture, then each protocol.
    pub fn generated_files(&self) -> Vec<File> {
        let protocols = self.protocol_paths().into_iter().zip(&self.operations);
        let protocols = protocols.map(|(path, it)| File::new(path, it.protocol.to_turtle()));
        [self.architecture_file(&self.architecture())].into_iter().chain(protocols).collect()
    }

    /// The path of each operation's protocol, in the order of [`operations`](Self::operations).
    pub fn protocol_paths(&self) -> Vec<String> {
        let names: Vec<_> = self.operations.iter().map(|it| it.name.as_str()).collect();
        let stems = names::file_stems(&names).into_iter();
        stems.map(|stem| format!("{PROTOCOLS_DIRECTORY}/{stem}.ttl")).collect()
    }

    pub(crate) fn architecture(&self) -> Graph {
        model::architecture(self)
    }

    pub(crate) fn architecture_file(&self, graph: &Graph) -> File {
        self.turtle(ARCHITECTURE_FILE, ARCHITECTURE_HEADING, graph)
    }

    fn turtle(&self, path: &str, heading: &str, graph: &Graph) -> File {
        let mut prefixes = vocab::prefixes().with("", &self.namespace);
        for kind in ["binding", "capability", "operation", "protocol"] {
            prefixes.insert(kind, format!("{}{kind}:", self.namespace));
        }
        File::new(path, format!("{heading}\n{}", write::turtle(graph, &prefixes)))
    }
}
