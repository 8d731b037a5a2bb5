//! Enough of a file's state to tell that it has been saved since.

use std::path::Path;
use std::time::SystemTime;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileStamp {
    Missing,
    Present { modified: Option<SystemTime>, created: Option<SystemTime>, bytes: u64 },
}

impl FileStamp {
    pub fn of(path: &Path) -> Self {
        #[cfg(windows)]
        if let Some(stamp) = Self::without_opening(path) {
            return stamp;
        }
        path.metadata().map_or(Self::Missing, |file| Self::Present {
            modified: file.modified().ok(),
            created: file.created().ok(),
            bytes: file.len(),
        })
    }

    /// On Windows, `metadata` opens the file, and an editor that saves by renaming is refused in that moment. Only
    /// `metadata` follows a symbolic link, though, or takes a very long path.
    #[cfg(windows)]
    fn without_opening(path: &Path) -> Option<Self> {
        use std::os::windows::ffi::OsStrExt;
        use std::time::Duration;

        use windows_sys::Win32::Foundation::FILETIME;
        use windows_sys::Win32::Storage::FileSystem::{
            FILE_ATTRIBUTE_REPARSE_POINT, GetFileAttributesExW, GetFileExInfoStandard,
            WIN32_FILE_ATTRIBUTE_DATA,
        };

        /// A `FILETIME` counts tenths of a microsecond from 1601.
        const FROM_1601_TO_1970: Duration = Duration::from_secs(11_644_473_600);
        let join = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        let time = |time: FILETIME| {
            let since_1601 = Duration::from_nanos(join(time.dwHighDateTime, time.dwLowDateTime)) * 100;
            SystemTime::UNIX_EPOCH.checked_sub(FROM_1601_TO_1970)?.checked_add(since_1601)
        };

        let name: Vec<u16> = path.as_os_str().encode_wide().chain([0]).collect();
        let mut file = WIN32_FILE_ATTRIBUTE_DATA::default();
        // SAFETY: the name ends in a null, and `file` is the struct that `GetFileExInfoStandard` asks for.
        let is_found =
            unsafe { GetFileAttributesExW(name.as_ptr(), GetFileExInfoStandard, (&raw mut file).cast()) }
                != 0;
        (is_found && file.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT == 0).then(|| Self::Present {
            modified: time(file.ftLastWriteTime),
            created: time(file.ftCreationTime),
            bytes: join(file.nFileSizeHigh, file.nFileSizeLow),
        })
    }
}

#[cfg(all(test, windows))]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_being_watched_can_always_be_saved_by_renaming() {
        let folder = tempfile::tempdir().unwrap();
        let (path, temporary) = (folder.path().join("été.lua"), folder.path().join("saving.tmp"));
        std::fs::write(&path, "old").unwrap();
        std::thread::scope(|scope| {
            let editor = scope.spawn(|| {
                for _ in 0..500 {
                    std::fs::write(&temporary, "newer").unwrap();
                    std::fs::rename(&temporary, &path).unwrap();
                }
            });
            while !editor.is_finished() {
                FileStamp::of(&path);
            }
        });
        let file = path.metadata().unwrap();
        let (modified, created) = (file.modified().ok(), file.created().ok());
        assert_eq!(FileStamp::of(&path), FileStamp::Present { modified, created, bytes: 5 });
    }
}
