//! The one way in which a user's file is written. `docs/saving.md` has the rules that it keeps.

mod atomic;
mod lock;
mod series;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use atomic::write_atomically;
pub use lock::Lock;
pub use series::Series;

use super::console::Console;
use super::error::Error;
use super::files;
use crate::formats::text;
use crate::formats::waypoints::native::WaypointFile;

/// Of one file, under one label.
const MAX_COPIES: usize = 8;

#[derive(Default)]
pub struct Writer {
    /// What the run reads, each with what it is.
    inputs: BTreeMap<PathBuf, &'static str>,
    /// Why each file could not be written, until it has been.
    failures: BTreeMap<PathBuf, Error>,
    /// While writes may yet be taken back, what each file held before its first and after its last.
    journal: Option<BTreeMap<PathBuf, Change>>,
}

/// `None` is no file.
struct Change {
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
}

/// A file that no other Waypost writes until this is dropped.
pub struct Locked {
    /// As the user knows it, and with links followed.
    pub path: PathBuf,
    destination: PathBuf,
    /// What it holds, if it exists.
    pub content: Option<Vec<u8>>,
    /// A device or a pipe has none, and is written as it is.
    lock: Option<Lock>,
}

impl Writer {
    /// `role` is a noun, such as "level".
    pub fn protect(&mut self, input: &Path, role: &'static str) {
        self.inputs.insert(input.into(), role);
    }

    pub fn refuse_input(&self, path: &Path) -> Result<(), Error> {
        match self.inputs.iter().find(|(input, _)| files::is_same_file(input, path)) {
            Some((_, role)) => Err(refusal(path, &format!("it is the {role} too; name another file"))),
            None => Ok(()),
        }
    }

    /// Refuses early what [`Self::lock`] would, so that no work is done in vain.
    pub fn check(&self, path: &Path) -> Result<(), Error> {
        self.refuse_input(path)?;
        check_permission(path).map_err(|error| files::io_error(path, "write", &error))
    }

    pub fn lock(&mut self, path: &Path) -> Result<Locked, Error> {
        self.refuse_input(path)?;
        let is_special = path.metadata().is_ok_and(|file| !file.is_file());
        let destination = if is_special { path.into() } else { files::destination(path) };
        let lock =
            check_permission(path).and_then(|()| (!is_special).then(|| Lock::take(&destination)).transpose());
        let lock = lock.map_err(|error| self.fail(path, &error))?;
        let content = path.is_file().then(|| files::read(path)).transpose()?;
        Ok(Locked { path: path.into(), destination, content, lock })
    }

    /// Whenever the process dies, the file is the old one or the new.
    pub fn replace(&mut self, file: Locked, bytes: &[u8]) -> Result<(), Error> {
        let written = match file.lock {
            Some(_) => write_atomically(&file.destination, bytes, None),
            None => File::create(&file.destination).and_then(|mut device| device.write_all(bytes)),
        };
        written.map_err(|error| self.fail(&file.path, &error))?;
        self.failures.remove(&file.path);
        if file.lock.is_some() {
            self.note_change(&file.destination, file.content, Some(bytes));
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
        let is_worth_keeping =
            |old: &&Vec<u8>| **old != bytes && !old.trim_ascii().is_empty() && !is_disposable(old);
        if let Some(old) = file.content.as_ref().filter(is_worth_keeping) {
            if WaypointFile::parse(text::decode(old)).is_ok() {
                return Err(refusal(path, "it is a waypoint file; name another"));
            }
            let copy = self.keep_copy(path, &Series::of_copies(path, "backup"), old, |_| true)?;
            console.note(&format!("{} as it was is kept as {}", path.display(), copy.display()));
        }
        self.replace(file, bytes)
    }

    /// Writes a file under the first name of a series that is free, and gives that name.
    pub fn create(&mut self, series: &Series, bytes: &[u8]) -> Result<PathBuf, Error> {
        let (path, _lock) = claim_name(series)?;
        write_atomically(&path, bytes, None).map_err(|error| files::io_error(&path, "write", &error))?;
        Ok(path)
    }

    /// Keeps `bytes` beside the `original`, unless a copy has them already, and gives the copy's name.
    ///
    /// Past the limit, the first copy stays, since it may be all that there is from before Waypost. Of
    /// the rest the oldest goes, and before that any that is not `precious`.
    pub fn keep_copy(
        &mut self,
        original: &Path,
        series: &Series,
        bytes: &[u8],
        is_precious: impl Fn(&[u8]) -> bool,
    ) -> Result<PathBuf, Error> {
        let read = |path: PathBuf| Some((files::read(&path).ok()?, path));
        let mut copies: Vec<_> = series.existing().into_iter().filter_map(read).collect();
        if let Some(same) = copies.iter().position(|(content, _)| content == bytes) {
            return Ok(copies.swap_remove(same).1);
        }
        let (path, _lock) = claim_name(series)?;
        write_atomically(&path, bytes, Some(original)).map_err(|error| self.fail(&path, &error))?;
        self.note_change(&path, None, Some(bytes));
        while copies.len() >= MAX_COPIES {
            let least_precious = (1..copies.len()).find(|&index| !is_precious(&copies[index].0));
            let (content, path) = copies.remove(least_precious.unwrap_or(1));
            if std::fs::remove_file(&path).is_ok() {
                self.note_change(&path, Some(content), None);
            }
        }
        Ok(path)
    }

    /// Fails if the last write of any file did, though a script may have passed over that.
    pub fn check_failures(&mut self) -> Result<(), Error> {
        self.failures.pop_first().map_or(Ok(()), |(_, error)| Err(error))
    }

    /// From here on, writes can be taken back.
    pub fn begin(&mut self) {
        self.journal = Some(BTreeMap::new());
    }

    pub fn commit(&mut self) {
        self.journal = None;
    }

    /// Puts each file back as it was at [`Self::begin`], unless someone else has written it since.
    pub fn roll_back(&mut self, console: &mut Console) {
        for (path, change) in self.journal.take().unwrap_or_default() {
            if let Err(why) = self.take_back(&path, change) {
                console.error(why);
            }
        }
    }

    fn take_back(&mut self, path: &Path, Change { before, after }: Change) -> Result<(), Error> {
        let file = self.lock(path)?;
        match before {
            _ if file.content != after => Ok(()),
            Some(bytes) => self.replace(file, &bytes),
            None if after.is_none() => Ok(()),
            None => std::fs::remove_file(path).map_err(|error| files::io_error(path, "remove", &error)),
        }
    }

    fn note_change(&mut self, path: &Path, before: Option<Vec<u8>>, after: Option<&[u8]>) {
        if let Some(journal) = &mut self.journal {
            journal.entry(path.into()).or_insert(Change { before, after: None }).after = after.map(Vec::from);
        }
    }

    fn fail(&mut self, path: &Path, error: &io::Error) -> Error {
        let failure = files::io_error(path, "write", error);
        self.failures.insert(path.into(), failure.clone());
        failure
    }
}

pub fn refusal(path: &Path, why: &str) -> Error {
    Error::NotOverwritten { path: path.into(), reason: why.into() }
}

/// The first name of a series that has no file, and that nobody else is about to use.
pub fn claim_name(series: &Series) -> Result<(PathBuf, Lock), Error> {
    for path in series.unused() {
        let lock = Lock::try_take(&path).map_err(|error| files::io_error(&path, "write", &error))?;
        if let Some(lock) = lock.filter(|_| path.symlink_metadata().is_err()) {
            return Ok((path, lock));
        }
    }
    unreachable!("a series has no end")
}

/// Renaming needs no permission for the file that it replaces, so that has to be asked for.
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
