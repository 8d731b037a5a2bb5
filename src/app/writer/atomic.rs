//! Replacing a file in one step.

use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// The extension of a file that is being written.
pub const TEMPORARY: &str = "new";

/// Replaces a file whose lock the caller holds. The file keeps its permissions, or takes those of the
/// `original` that it is a copy of.
pub fn write_atomically(path: &Path, bytes: &[u8], original: Option<&Path>) -> io::Result<()> {
    // With the lock held the name can be fixed, so what a killed process left goes at the next write.
    let temporary = hidden_beside(path, TEMPORARY);
    std::fs::remove_file(&temporary).ok();
    let write = || {
        let mut file = File::create_new(&temporary)?;
        if let Some(model) = original.unwrap_or(path).metadata().ok().filter(Metadata::is_file) {
            copy_permissions(&file, &model);
        }
        file.write_all(bytes)?;
        file.sync_all()?;
        std::fs::rename(&temporary, path)
    };
    if let Err(error) = write() {
        std::fs::remove_file(&temporary).ok();
        return Err(error);
    }
    // This makes the new name outlast a power cut. Not every system lets a folder be opened for it.
    File::open(path.with_file_name(".")).and_then(|folder| folder.sync_all()).ok();
    Ok(())
}

pub fn hidden_beside(path: &Path, extension: &str) -> PathBuf {
    path.with_file_name(format!(".{}.{extension}", path.file_name().unwrap_or_default().to_string_lossy()))
}

/// Copies owner and mode as far as the system allows. The owner can always write the file.
#[cfg(unix)]
fn copy_permissions(file: &File, model: &Metadata) {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    fchown(file, Some(model.uid()), None).ok();
    fchown(file, None, Some(model.gid())).ok();
    file.set_permissions(PermissionsExt::from_mode(model.mode() & 0o777 | 0o200)).ok();
}

/// On Windows, a new file takes its folder's permissions.
#[cfg(not(unix))]
fn copy_permissions(_: &File, _: &Metadata) {}
