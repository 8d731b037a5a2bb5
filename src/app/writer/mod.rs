//! The one way in which a user's file is written. `docs/saving.md` has the rules that it keeps.

mod atomic;
mod numbered_names;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use atomic::{Lock, write_atomically};
pub use numbered_names::NumberedNames;

use super::console::Console;
use super::error::Error;
use super::files;
use crate::formats::text;
use crate::formats::waypoints::native::WaypointFile;

/// How many copies of one file are kept under one label.
const MAX_COPIES: usize = 8;

#[derive(Default)]
pub struct Writer {
    /// Whether every write is refused.
    is_frozen: bool,
    /// The files that the run reads, each with its role.
    inputs: BTreeMap<PathBuf, &'static str>,
    /// Why each file could not be written, until it has been.
    failures: BTreeMap<PathBuf, Error>,
    /// The changes since [`Self::begin`], while they may yet be rolled back.
    journal: Option<BTreeMap<PathBuf, FileChange>>,
}

/// What a file held before its first write and after its last. `None` is no file.
struct FileChange {
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
}

/// A file that no other Waypost writes until this is dropped.
pub struct LockedFile {
    /// The path as the user gave it.
    pub path: PathBuf,
    /// The path with symbolic links followed.
    destination: PathBuf,
    /// `None` if the file does not exist.
    pub content: Option<Vec<u8>>,
    /// `None` for a device or a pipe, which is written directly.
    lock: Option<Lock>,
}

impl Writer {
    pub fn new(is_frozen: bool) -> Self {
        Self { is_frozen, ..Self::default() }
    }

    /// Forbids writing to an input. `role` is a noun, such as "level".
    pub fn protect(&mut self, input: &Path, role: &'static str) {
        self.inputs.insert(input.into(), role);
    }

    /// Refuses a file that the run has no business writing.
    pub fn check_allowed(&self, path: &Path) -> Result<(), Error> {
        self.check_not_frozen()?;
        let input = self.inputs.iter().find(|(input, _)| files::is_same_file(input, path));
        let Some((_, role)) = input else { return Ok(()) };
        Err(Error::not_overwritten(path, format!("it is the {role} too; name another file")))
    }

    /// Refuses early what [`Self::lock`] would, so that no work is done in vain.
    pub fn check(&self, path: &Path) -> Result<(), Error> {
        self.check_allowed(path)?;
        check_permission(path).map_err(|error| files::io_error(path, "write", &error))
    }

    pub fn lock(&mut self, path: &Path) -> Result<LockedFile, Error> {
        self.check_allowed(path)?;
        let is_special = path.metadata().is_ok_and(|file| !file.is_file());
        let destination = if is_special { path.into() } else { files::destination(path) };
        check_permission(path).map_err(|error| self.record_failure(path, &error))?;
        let lock = if is_special { Ok(None) } else { Lock::take(&destination).map(Some) };
        let lock = lock.map_err(|error| self.record_failure(path, &error))?;
        let content = path.is_file().then(|| files::read(path)).transpose()?;
        Ok(LockedFile { path: path.into(), destination, content, lock })
    }

    /// Replaces a file in one step: a process that is killed leaves the old file or the new.
    pub fn replace(&mut self, file: LockedFile, bytes: &[u8]) -> Result<(), Error> {
        let written = match file.lock {
            Some(_) => write_atomically(&file.destination, bytes, None),
            None => File::create(&file.destination).and_then(|mut device| device.write_all(bytes)),
        };
        written.map_err(|error| self.record_failure(&file.path, &error))?;
        self.failures.remove(&file.path);
        if file.lock.is_some() {
            self.log_change(&file.destination, file.content, Some(bytes));
        }
        Ok(())
    }

    /// Writes anything but a graph. What was there is kept as a copy, unless it `is_disposable`.
    pub fn write(
        &mut self,
        path: &Path,
        bytes: &[u8],
        is_disposable: fn(&[u8]) -> bool,
        console: &mut Console,
    ) -> Result<(), Error> {
        let file = self.lock(path)?;
        self.replace_keeping_copy(file, bytes, is_disposable, console)
    }

    /// As [`Self::write`], for a file that is locked already.
    pub fn replace_keeping_copy(
        &mut self,
        file: LockedFile,
        bytes: &[u8],
        is_disposable: fn(&[u8]) -> bool,
        console: &mut Console,
    ) -> Result<(), Error> {
        if file.content.as_deref() != Some(bytes) {
            self.back_up(&file, is_disposable, console)?;
        }
        self.replace(file, bytes)
    }

    /// As [`Self::write`], for a file that grows while a run lasts. Nothing else can write it until the lock is dropped.
    pub fn open_stream(
        &mut self,
        path: &Path,
        is_disposable: fn(&[u8]) -> bool,
        console: &mut Console,
    ) -> Result<(File, Option<Lock>), Error> {
        if Lock::is_held(&files::destination(path)) {
            return Err(Error::not_overwritten(path, "another run is writing it; name another file"));
        }
        let locked = self.lock(path)?;
        self.back_up(&locked, is_disposable, console)?;
        let file =
            File::create(&locked.destination).map_err(|error| files::io_error(path, "write", &error))?;
        Ok((file, locked.lock))
    }

    fn back_up(
        &mut self,
        file: &LockedFile,
        is_disposable: fn(&[u8]) -> bool,
        console: &mut Console,
    ) -> Result<(), Error> {
        let path = &file.path;
        if let Some(old) = &file.content
            && !old.trim_ascii().is_empty()
            && !is_disposable(old)
        {
            if WaypointFile::parse(text::decode(old)).is_ok() {
                return Err(Error::not_overwritten(path, "it is a waypoint file; name another"));
            }
            let copy = self.keep_copy(path, &NumberedNames::of_copies(path, "backup"), old, |_| true)?;
            console.note(&format!("{} as it was is kept as {}", path.display(), copy.display()));
        }
        Ok(())
    }

    /// Writes a file under the next free one of the `names`, and returns its path.
    pub fn create(&mut self, names: &NumberedNames, bytes: &[u8]) -> Result<PathBuf, Error> {
        self.check_not_frozen()?;
        let (path, _lock) = names.claim_next()?;
        write_atomically(&path, bytes, None).map_err(|error| files::io_error(&path, "write", &error))?;
        Ok(path)
    }

    /// Keeps `bytes` beside the `original`, unless a copy has them already, and returns the copy's path.
    ///
    /// Past the limit, the first copy stays, since it may be all that there is from before Waypost. Of
    /// the other copies the oldest is deleted, and valuable copies are deleted last.
    pub fn keep_copy(
        &mut self,
        original: &Path,
        names: &NumberedNames,
        bytes: &[u8],
        is_valuable: impl Fn(&[u8]) -> bool,
    ) -> Result<PathBuf, Error> {
        let read = |path: PathBuf| Some((files::read(&path).ok()?, path));
        let mut copies: Vec<_> = names.existing().into_iter().filter_map(read).collect();
        if let Some(same) = copies.iter().position(|(content, _)| content == bytes) {
            return Ok(copies.swap_remove(same).1);
        }
        self.check_not_frozen()?;
        let (path, _lock) = names.claim_next()?;
        write_atomically(&path, bytes, Some(original)).map_err(|error| self.record_failure(&path, &error))?;
        self.log_change(&path, None, Some(bytes));
        while copies.len() >= MAX_COPIES {
            let expendable = (1..copies.len()).find(|&index| !is_valuable(&copies[index].0));
            let (content, path) = copies.remove(expendable.unwrap_or(1));
            if std::fs::remove_file(&path).is_ok() {
                self.log_change(&path, Some(content), None);
            }
        }
        Ok(path)
    }

    /// Fails if the last write of any file did, even if a script ignored the error.
    pub fn check_failures(&mut self) -> Result<(), Error> {
        self.failures.pop_first().map_or(Ok(()), |(_, error)| Err(error))
    }

    /// Starts a journal, so that later writes can be rolled back.
    pub fn begin(&mut self) {
        self.journal = Some(BTreeMap::new());
    }

    pub fn commit(&mut self) {
        self.journal = None;
    }

    /// Puts each file back as it was at [`Self::begin`], unless someone else has written it since.
    pub fn roll_back(&mut self, console: &mut Console) {
        for (path, change) in self.journal.take().unwrap_or_default() {
            if let Err(error) = self.undo(&path, change) {
                console.error(error);
            }
        }
    }

    fn undo(&mut self, path: &Path, FileChange { before, after }: FileChange) -> Result<(), Error> {
        let file = self.lock(path)?;
        if file.content != after {
            return Ok(());
        }
        match before {
            Some(bytes) => self.replace(file, &bytes),
            None if after.is_none() => Ok(()),
            None => std::fs::remove_file(path).map_err(|error| files::io_error(path, "remove", &error)),
        }
    }

    fn check_not_frozen(&self) -> Result<(), Error> {
        if self.is_frozen { Err(Error::Frozen("write files")) } else { Ok(()) }
    }

    fn log_change(&mut self, path: &Path, before: Option<Vec<u8>>, after: Option<&[u8]>) {
        if let Some(journal) = &mut self.journal {
            journal.entry(path.into()).or_insert(FileChange { before, after: None }).after =
                after.map(Vec::from);
        }
    }

    fn record_failure(&mut self, path: &Path, error: &io::Error) -> Error {
        let failure = files::io_error(path, "write", error);
        self.failures.insert(path.into(), failure.clone());
        failure
    }
}

/// Renaming needs no permission for the file that it replaces, so the permission is checked here.
fn check_permission(path: &Path) -> io::Result<()> {
    match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
        Ok(file) if file.is_dir() => Err(io::Error::other("it is a folder")),
        Ok(file) if file.permissions().readonly() => Err(io::Error::other("it is read-only")),
        Ok(file) if file.is_file() => File::options().append(true).open(path).map(drop),
        Ok(_) => Ok(()),
    }
}
