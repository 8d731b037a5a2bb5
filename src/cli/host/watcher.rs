//! Noticing that a file has been saved.
//!
//! Folders are watched, because editors save by renaming or by deleting and making anew. An event
//! only prompts a look: once things are quiet, each file is compared with how it last was.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::live::Event;
use crate::app::files::{FileStamp, real_path};

/// A save is taken to be over after this much quiet.
const QUIET: Duration = Duration::from_millis(25);
/// An empty file is more likely half saved, and is given this long.
const QUIET_IF_EMPTY: Duration = Duration::from_millis(400);
/// How often the list of files is renewed, and each is looked at in case its folder tells nothing,
/// as on some network drives.
const ROUND: Duration = Duration::from_millis(250);

struct Watched {
    stamp: FileStamp,
    /// The path as events give it, with links followed.
    real: PathBuf,
}

pub struct Watcher {
    notifier: RecommendedWatcher,
    folders: BTreeSet<PathBuf>,
    files: BTreeMap<PathBuf, Watched>,
    stirred: Option<Instant>,
    quiet: Duration,
    last_round: Instant,
}

impl Watcher {
    pub fn new(events: Sender<Event>) -> notify::Result<Self> {
        let notifier = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if let Some(event) = event.ok().filter(|event| !matches!(event.kind, EventKind::Access(_))) {
                events.send(Event::Stirring(event.paths)).ok();
            }
        })?;
        Ok(Self {
            notifier,
            folders: BTreeSet::new(),
            files: BTreeMap::new(),
            stirred: None,
            quiet: QUIET,
            last_round: Instant::now(),
        })
    }

    /// Watches just these files. A new one is compared with the stamp given, or with how it is now.
    pub fn follow(&mut self, files: Vec<(PathBuf, Option<FileStamp>)>) {
        let watched = |(path, stamp): (PathBuf, Option<FileStamp>)| {
            let stamp = self
                .files
                .get(&path)
                .map(|known| known.stamp)
                .or(stamp)
                .unwrap_or_else(|| FileStamp::of(&path));
            let real = real_path(&path).or_else(|| std::path::absolute(&path).ok()).unwrap_or_default();
            (path, Watched { stamp, real })
        };
        self.files = files.into_iter().map(watched).collect();
        // A folder that does not exist yet is watched for from the nearest that does.
        let folder_of =
            |file: &Watched| file.real.ancestors().skip(1).find(|folder| folder.is_dir()).map(Path::to_owned);
        let folders: BTreeSet<_> = self.files.values().filter_map(folder_of).collect();
        self.folders.difference(&folders).for_each(|gone| _ = self.notifier.unwatch(gone));
        folders
            .difference(&self.folders)
            .for_each(|new| _ = self.notifier.watch(new, RecursiveMode::NonRecursive));
        (self.folders, self.last_round) = (folders, Instant::now());
        if self.stirred.is_none() && self.differing().next().is_some() {
            self.stirred = Some(Instant::now());
        }
    }

    pub fn follow_now_and_then(&mut self, files: impl FnOnce() -> Vec<(PathBuf, Option<FileStamp>)>) {
        if self.last_round.elapsed() >= ROUND {
            self.follow(files());
        }
    }

    pub fn stir(&mut self, paths: &[PathBuf]) {
        if paths.iter().any(|path| self.files.values().any(|file| file.real.starts_with(path))) {
            (self.stirred, self.quiet) = (Some(Instant::now()), QUIET);
        }
    }

    /// When [`Self::settled_changes`] may have something to give.
    pub fn deadline(&self) -> Option<Instant> {
        self.stirred.map(|stirred| stirred + self.quiet)
    }

    /// The files that have been saved. One that is missing is waited for.
    pub fn settled_changes(&mut self) -> Vec<PathBuf> {
        if self.deadline().is_none_or(|deadline| Instant::now() < deadline) {
            return Vec::new();
        }
        let changed: Vec<_> = self.differing().collect();
        if self.quiet == QUIET
            && changed.iter().any(|(_, stamp)| matches!(stamp, FileStamp::Present { bytes: 0, .. }))
        {
            self.quiet = QUIET_IF_EMPTY;
            return Vec::new();
        }
        (self.stirred, self.quiet) = (None, QUIET);
        for (path, stamp) in &changed {
            self.files.entry(path.clone()).and_modify(|file| file.stamp = *stamp);
        }
        changed.into_iter().map(|(path, _)| path).collect()
    }

    fn differing(&self) -> impl Iterator<Item = (PathBuf, FileStamp)> {
        let now = self.files.iter().map(|(path, file)| (path, file.stamp, FileStamp::of(path)));
        now.filter(|&(_, before, now)| now != before && now != FileStamp::Missing)
            .map(|(path, _, now)| (path.clone(), now))
    }
}
