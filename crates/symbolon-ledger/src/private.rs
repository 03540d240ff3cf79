//! Files and folders that only their owner can read.

use std::fs::{DirBuilder, File, Metadata};
use std::io;
use std::path::Path;

/// Creates the folder and its parents, where they are missing.
pub fn create_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Opens the file, which is created if it is missing.
pub fn create_file(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(false).open(path)
}

/// Waits for the file's lock, which is held until the result is dropped.
pub fn lock(path: &Path) -> io::Result<File> {
    let file = create_file(path)?;
    file.lock()?;
    Ok(file)
}

/// Whether users other than the file's owner and group have any access to it.
pub fn is_exposed(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| mode(&file) & 0o7 != 0)
}

#[cfg(unix)]
fn mode(file: &Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::mode(file)
}

/// Other systems have no such bits.
#[cfg(not(unix))]
fn mode(_: &Metadata) -> u32 {
    0
}
