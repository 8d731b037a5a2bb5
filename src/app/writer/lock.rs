//! A lock on a file that is replaced by renaming.
//!
//! Renaming would leave a lock on the file itself behind, so the lock is held on a hidden file beside it. The
//! system lets go when a process dies, and the next holder clears that file away.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use same_file::Handle;

use super::atomic::{TEMPORARY, hidden_beside};
use crate::app::files;

const MAX_WAIT: Duration = Duration::from_secs(30);
const RETRY_INTERVAL: Duration = Duration::from_millis(1);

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
            let file = File::options().append(true).create(true).open(&path);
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
