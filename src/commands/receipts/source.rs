//! Where receipts are read from: an agent's ledger, or an export.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use symbolon_runtime::receipt::{self, Details, Receipt, Verification};

use crate::failure::Failure;
use crate::output;

/// Whether the path names an export or stdin, and not an agent's folder.
pub fn is_export(path: &Path) -> bool {
    path.as_os_str() == "-" || (path.exists() && !path.is_dir())
}

/// Runs a check over the export at the path, or on stdin.
pub fn check_export(
    path: &Path,
    check: impl FnOnce(&mut dyn BufRead) -> io::Result<Verification>,
) -> Result<Verification, Failure> {
    let found = if path.as_os_str() == "-" {
        check(&mut io::stdin().lock())
    } else {
        File::open(path).and_then(|file| check(&mut BufReader::new(file)))
    };
    found.map_err(|error| Failure::input(format!("cannot read {}: {error}", path.display())))
}

/// Hands over an export's receipts, and gives the failure to end with if the file does not hold.
pub fn read_export(
    path: &Path,
    each: impl FnMut(Receipt, Details, Option<&str>),
) -> Result<Option<Failure>, Failure> {
    let found = check_export(path, |export| receipt::read_export(export, each))?;
    if let Some(filter) = &found.filter {
        output::note(format_args!("The export was filtered: {filter}."));
    }
    if let Some(log) = found.log.as_ref().filter(|log| log.expired > 0) {
        output::note(format_args!("Not shown, since they have expired: {} receipts.", log.expired));
    }
    let Some(problem) = found.problems.first() else { return Ok(None) };
    let (name, cause) = (path.display(), &problem.message);
    match problem.line {
        1 => Err(Failure::input(format!("{name} is not an agent's folder, and {cause}"))),
        line => Ok(Some(Failure::refused(format!(
            "{name} does not verify, so receipts may be missing: line {line}: {cause}"
        )))),
    }
}
