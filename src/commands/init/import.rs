//! Importing a service, for `init` and for `sync`.

use std::path::Path;

use symbolon_gateway::{Import, Origin};

use super::{openapi, report};
use crate::failure::{Failure, Outcome};
use crate::output::Format;
use crate::process;

/// Imports the service that an `[import]` table names. Its paths are relative to `folder`.
pub async fn from_origin(origin: &Origin, folder: &Path) -> Result<Import, Failure> {
    match &origin.openapi {
        Some(location) => openapi::import(location, origin, folder).await,
        None => Err(Failure::input("[import] in agent.toml names nothing to import")),
    }
}

/// Writes the folder of a new import, unless it has no operation, and says what became of each.
pub(super) fn init(
    imported: impl Future<Output = Result<Import, Failure>>,
    origin: &Origin,
    folder: &Path,
    format: Format,
) -> Outcome {
    process::run_once(async {
        let import = imported.await?;
        let has_operations = !import.operations.is_empty();
        if has_operations {
            let files = import.files(origin).into_iter();
            super::write(
                &files.map(|it| (it.path, it.content.into())).collect::<Vec<_>>(),
                folder,
            )?;
        }
        report::print(&import, folder, format)?;
        Ok(has_operations.into())
    })
}
