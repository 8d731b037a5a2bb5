//! Replacing a file in one step, by renaming, and the lock that keeps other writers out meanwhile.

use std::fs::{File, Metadata, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use same_file::Handle;

use crate::app::files;

/// The extension of a file that is being written.
const TEMPORARY: &str = "new";
const MAX_WAIT: Duration = Duration::from_secs(30);
const RETRY_INTERVAL: Duration = Duration::from_millis(1);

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
        drop(file);
        put_in_place(&temporary, path)
    };
    if let Err(error) = write() {
        std::fs::remove_file(&temporary).ok();
        return Err(error);
    }
    // This makes the new name outlast a power cut. Not every system lets a folder be opened for it.
    File::open(path.with_file_name(".")).and_then(|folder| folder.sync_all()).ok();
    Ok(())
}

#[cfg(not(windows))]
fn put_in_place(temporary: &Path, path: &Path) -> io::Result<()> {
    std::fs::rename(temporary, path)
}

/// Windows renames nothing over a file that another program has open. A virus scanner soon lets go. For an editor or a
/// game that does not, the file is written where it is, and a whole copy stays beside it until that is done.
#[cfg(windows)]
fn put_in_place(temporary: &Path, path: &Path) -> io::Result<()> {
    const MAX_RENAME_WAIT: Duration = Duration::from_millis(250);
    let start = Instant::now();
    while let Err(error) = std::fs::rename(temporary, path) {
        if start.elapsed() < MAX_RENAME_WAIT {
            std::thread::sleep(RETRY_INTERVAL);
        } else if !path.is_file() {
            return Err(error);
        } else {
            let mut file = File::options().write(true).open(path)?;
            let copy = files::with_suffix(path, ".whole");
            std::fs::rename(temporary, &copy)?;
            let length = io::copy(&mut File::open(&copy)?, &mut file)?;
            file.set_len(length)?;
            file.sync_all()?;
            std::fs::remove_file(copy).ok();
            break;
        }
    }
    Ok(())
}

fn hidden_beside(path: &Path, extension: &str) -> PathBuf {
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

/// Renaming would leave a lock on the file itself behind, so the lock is held on a hidden file beside it. The
/// system lets go when a process dies, and the next holder clears that file away.
pub struct Lock {
    path: PathBuf,
    _file: Handle,
}

impl Lock {
    /// Waits up to [`MAX_WAIT`] for any other holder.
    pub fn take(target: &Path) -> io::Result<Self> {
        let start = Instant::now();
        while start.elapsed() < MAX_WAIT {
            if let Some(lock) = Self::try_take(target)? {
                return Ok(lock);
            }
            std::thread::sleep(RETRY_INTERVAL);
        }
        Err(io::Error::other(format!("another program has had it locked for {} s", MAX_WAIT.as_secs())))
    }

    /// `None` if another process has the lock. Makes the folder if need be.
    pub fn try_take(target: &Path) -> io::Result<Option<Self>> {
        let path = hidden_beside(target, "lock");
        std::fs::create_dir_all(path.with_file_name(""))?;
        loop {
            // A lock file that another user's process left can still be read, which is enough to lock it.
            // Windows locks no file that is open only for appending.
            let file = File::options().read(true).append(true).create(true).open(&path);
            let file = file.or_else(|error| File::open(&path).map_err(|_| error))?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => return Ok(None),
                Err(TryLockError::Error(error)) if error.kind() != io::ErrorKind::Unsupported => {
                    return Err(error);
                }
                _ => {}
            }
            // The last holder may have removed the file between our opening and our locking it.
            let file = Handle::from_file(file)?;
            if Handle::from_path(&path).is_ok_and(|present| present == file) {
                return Ok(Some(Self { path, _file: file }));
            }
        }
    }

    /// Clears away what killed processes have left of the files that have `label` in their names.
    pub fn clear_stale(folder: &Path, label: &str) {
        for name in files::names_in(folder).iter().filter(|name| name.contains(label)) {
            if let Some(target) = name.strip_prefix('.').and_then(|name| name.strip_suffix(".lock")) {
                Self::try_take(&folder.join(target)).ok();
            }
        }
    }

    pub fn is_held(target: &Path) -> bool {
        File::open(hidden_beside(target, "lock"))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A holder that was killed may have left a half-written file.
        std::fs::remove_file(self.path.with_extension(TEMPORARY)).ok();
        std::fs::remove_file(&self.path).ok();
    }
}
