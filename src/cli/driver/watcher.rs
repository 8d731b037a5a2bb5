//! Noticing that a file has been saved.
//!
//! Folders are watched, because editors save by renaming or by deleting and making anew. An event
//! only prompts a look: once things are quiet, each file is compared with how it last was.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};

use super::events::Event;
use crate::app::files::{FileStamp, real_path};

/// A save is taken to be over after this much quiet.
const DEBOUNCE: Duration = Duration::from_millis(25);
/// An empty file is more likely half saved, and is given this long.
const DEBOUNCE_IF_EMPTY: Duration = Duration::from_millis(400);
/// How often the list of files is renewed, and each is looked at in case its folder tells nothing,
/// as on some network drives.
const POLL_INTERVAL: Duration = Duration::from_millis(250);

struct Watched {
    stamp: FileStamp,
    /// The path as events give it, with links followed.
    real: PathBuf,
}

pub struct Watcher {
    notifier: RecommendedWatcher,
    folders: BTreeSet<PathBuf>,
    files: BTreeMap<PathBuf, Watched>,
    changed_at: Option<Instant>,
    debounce: Duration,
    last_poll: Instant,
}

impl Watcher {
    pub fn new(events: Sender<Event>) -> notify::Result<Self> {
        let notifier = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if let Ok(event) = event
                && !event.kind.is_access()
            {
                events.send(Event::FilesChanged(event.paths)).ok();
            }
        })?;
        Ok(Self {
            notifier,
            folders: BTreeSet::new(),
            files: BTreeMap::new(),
            changed_at: None,
            debounce: DEBOUNCE,
            last_poll: Instant::now(),
        })
    }

    /// Watches just these files. A new file is compared with the stamp given, or with how it is now.
    pub fn watch(&mut self, files: Vec<(PathBuf, Option<FileStamp>)>) {
        let old_files = std::mem::take(&mut self.files);
        for (path, stamp) in files {
            let old_stamp = old_files.get(&path).map(|file| file.stamp);
            let stamp = old_stamp.or(stamp).unwrap_or_else(|| FileStamp::of(&path));
            let real = real_path(&path).or_else(|| std::path::absolute(&path).ok()).unwrap_or_default();
            self.files.insert(path, Watched { stamp, real });
        }
        // A folder that does not exist yet is watched for from the nearest that does.
        let nearest_folder =
            |file: &Watched| file.real.ancestors().skip(1).find(|folder| folder.is_dir()).map(Path::to_owned);
        let folders: BTreeSet<_> = self.files.values().filter_map(nearest_folder).collect();
        for gone in self.folders.difference(&folders) {
            self.notifier.unwatch(gone).ok();
        }
        for new in folders.difference(&self.folders) {
            self.notifier.watch(new, RecursiveMode::NonRecursive).ok();
        }
        self.folders = folders;
        self.last_poll = Instant::now();
        if self.changed_at.is_none() && self.changed_files().next().is_some() {
            self.changed_at = Some(Instant::now());
        }
    }

    pub fn poll(&mut self, files: impl FnOnce() -> Vec<(PathBuf, Option<FileStamp>)>) {
        if self.last_poll.elapsed() >= POLL_INTERVAL {
            self.watch(files());
        }
    }

    pub fn on_change(&mut self, paths: &[PathBuf]) {
        if paths.iter().any(|path| self.files.values().any(|file| file.real.starts_with(path))) {
            self.changed_at = Some(Instant::now());
            self.debounce = DEBOUNCE;
        }
    }

    /// When [`Self::settled_changes`] may have something to give.
    pub fn deadline(&self) -> Option<Instant> {
        self.changed_at.map(|changed_at| changed_at + self.debounce)
    }

    /// The files that have been saved. A missing file is waited for.
    pub fn settled_changes(&mut self) -> Vec<PathBuf> {
        if self.deadline().is_none_or(|deadline| Instant::now() < deadline) {
            return Vec::new();
        }
        let changed: Vec<_> = self.changed_files().collect();
        if self.debounce == DEBOUNCE
            && changed.iter().any(|(_, stamp)| matches!(stamp, FileStamp::Present { bytes: 0, .. }))
        {
            self.debounce = DEBOUNCE_IF_EMPTY;
            return Vec::new();
        }
        self.changed_at = None;
        self.debounce = DEBOUNCE;
        for (path, stamp) in &changed {
            self.files.entry(path.clone()).and_modify(|file| file.stamp = *stamp);
        }
        changed.into_iter().map(|(path, _)| path).collect()
    }

    fn changed_files(&self) -> impl Iterator<Item = (PathBuf, FileStamp)> {
        self.files.iter().filter_map(|(path, file)| {
            let stamp = FileStamp::of(path);
            (stamp != file.stamp && stamp != FileStamp::Missing).then(|| (path.clone(), stamp))
        })
    }
}
