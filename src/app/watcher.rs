//! Noticing that files have been saved.
//!
//! Each file is compared with how it last was. That needs no thread, and works on any drive and for any way of saving.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::file_stamp::FileStamp;

/// A save is taken to be over after this much quiet.
const QUIET: Duration = Duration::from_millis(25);
/// An empty file is more likely half saved, and is given this long.
const QUIET_IF_EMPTY: Duration = Duration::from_millis(400);
const MIN_INTERVAL: Duration = Duration::from_millis(10);
const MAX_INTERVAL: Duration = Duration::from_secs(1);
/// The next look waits this many times as long as the last one took, for the sake of a slow drive.
const INTERVAL_FACTOR: u32 = 100;
/// A caller that asks less often than this has no frames to keep up, so it waits for a save to be over.
const SELDOM: Duration = Duration::from_millis(200);

/// A file, with its stamp from when it was read, where that is known.
pub type WatchedFile = (PathBuf, Option<FileStamp>);

pub struct Watcher {
    /// Each file as it was when it was read, or last reported.
    stamps: BTreeMap<PathBuf, FileStamp>,
    /// The changes at the last look, and since when they have been just so.
    unsettled: (Vec<(PathBuf, FileStamp)>, Instant),
    next_look: Instant,
}

impl Default for Watcher {
    fn default() -> Self {
        Self { stamps: BTreeMap::new(), unsettled: (Vec::new(), Instant::now()), next_look: Instant::now() }
    }
}

impl Watcher {
    /// When [`Self::settled_changes`] may next have something to give.
    pub fn next_look(&self) -> Instant {
        self.next_look
    }

    /// Watches just these files from now on. A new one with no stamp is compared with how it is now.
    pub fn watch(&mut self, files: Vec<WatchedFile>) {
        let stamp = |(path, when_read): WatchedFile| {
            let stamp = self.stamps.get(&path).copied().or(when_read).unwrap_or_else(|| FileStamp::of(&path));
            (path, stamp)
        };
        self.stamps = files.into_iter().map(stamp).collect();
    }

    /// The files that have changed, even if a save is still under way.
    pub fn changes(&mut self, files: Vec<WatchedFile>) -> Vec<PathBuf> {
        let changed = self.look(files);
        self.report(changed)
    }

    /// The files that have changed, once all their saves are over. Call this as often as suits.
    pub fn settled_changes(&mut self, files: impl FnOnce() -> Vec<WatchedFile>) -> Vec<PathBuf> {
        let started = Instant::now();
        if started < self.next_look {
            return Vec::new();
        }
        let is_seldom_asked = started > self.next_look + SELDOM;
        let mut changed = self.look(files());
        self.next_look = started + (started.elapsed() * INTERVAL_FACTOR).clamp(MIN_INTERVAL, MAX_INTERVAL);
        if changed != self.unsettled.0 {
            self.unsettled = (changed.clone(), started);
            if is_seldom_asked && !changed.is_empty() {
                std::thread::sleep(QUIET);
                changed = self.compare();
            }
        }
        // A file's own time is no guide, since it may change only after the content does.
        let is_any_empty =
            changed.iter().any(|(_, stamp)| matches!(stamp, FileStamp::Present { bytes: 0, .. }));
        let settles_at = self.unsettled.1 + if is_any_empty { QUIET_IF_EMPTY } else { QUIET };
        if changed == self.unsettled.0 && Instant::now() >= settles_at {
            return self.report(changed);
        }
        self.next_look = self.next_look.min(settles_at.max(started + MIN_INTERVAL));
        Vec::new()
    }

    fn look(&mut self, files: Vec<WatchedFile>) -> Vec<(PathBuf, FileStamp)> {
        self.watch(files);
        self.compare()
    }

    /// A missing file is waited for, since some editors delete a file to save it.
    fn compare(&self) -> Vec<(PathBuf, FileStamp)> {
        let if_changed = |(path, old): (&PathBuf, &FileStamp)| {
            let stamp = FileStamp::of(path);
            (stamp != *old && stamp != FileStamp::Missing).then(|| (path.clone(), stamp))
        };
        self.stamps.iter().filter_map(if_changed).collect()
    }

    fn report(&mut self, changed: Vec<(PathBuf, FileStamp)>) -> Vec<PathBuf> {
        self.stamps.extend(changed.iter().cloned());
        changed.into_iter().map(|(path, _)| path).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn a_file_that_has_just_been_emptied_is_not_taken_for_saved_whatever_its_time_says() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "old").unwrap();
        let files = || vec![(file.path().to_owned(), None)];
        let mut watcher = Watcher::default();
        watcher.watch(files());
        file.as_file().set_len(0).and(file.as_file().set_modified(SystemTime::UNIX_EPOCH)).unwrap();
        let emptied = Instant::now();
        while watcher.settled_changes(files).is_empty() {
            std::thread::sleep(MIN_INTERVAL);
        }
        assert!(emptied.elapsed() >= QUIET_IF_EMPTY && watcher.changes(files()).is_empty());
    }
}
