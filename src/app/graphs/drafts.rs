//! Drafts: the files that hold unsaved edits, so that the edits outlive the program.
//!
//! Each process has its own draft, and holds that draft's lock. A draft whose lock is free is an orphan:
//! the process that wrote it has ended.

use std::hash::Hasher;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::file::GraphFile;
use super::io::GraphIo;
use super::owner::Owner;
use super::parsed::ParsedFile;
use crate::app::error::Error;
use crate::app::files;
use crate::app::writer::{Lock, NumberedNames, write_atomically};
use crate::formats::waypoints::native;
use crate::waypoints::{Graph, Renumbering, Side, merge};
use crate::world::ClassNav;

const LABEL: &str = "unsaved";
/// The folder, within the home folder, for the drafts of graphs whose own folder cannot be written.
const FALLBACK_FOLDER: &str = ".waypost_unsaved";
/// The least time between drafts of the edits that are made during ticks.
const MIN_INTERVAL: Duration = Duration::from_millis(250);
/// Once a burst of edits has spent `MAX_BURST` on drafts, drafts get one part in `TIME_DIVISOR` of the time.
const MAX_BURST: Duration = Duration::from_secs(1);
const TIME_DIVISOR: u32 = 5;

pub struct Draft {
    pub path: PathBuf,
    _lock: Option<Lock>,
}

impl Draft {
    /// Locks an orphan, so that no two processes restore it. `None` if another process was first.
    pub fn claim(path: &Path) -> Option<Self> {
        let lock = match Lock::try_take(path) {
            Ok(lock) => Some(lock?),
            // A folder that cannot be written has no locks, but its drafts can still be read.
            Err(_) => None,
        };
        path.exists().then(|| Self { path: path.into(), _lock: lock })
    }
}

/// The orphans of a class's graph, oldest first, under its file's name or one of the `skipped_paths`.
pub fn find_orphans(
    graph_path: &Path,
    skipped_paths: &[PathBuf],
    class: &str,
    io: &mut GraphIo,
) -> Vec<PathBuf> {
    let mut orphans = Vec::new();
    for name in skipped_paths.iter().map(PathBuf::as_path).chain([graph_path]) {
        let names = draft_names(name, io.may_use_home);
        for path in names.iter().flat_map(NumberedNames::existing).filter(|path| !Lock::is_held(path)) {
            let is_ours = |draft: &ParsedFile| {
                let is_for_level_copy =
                    name != graph_path && io.level.find_owner(&path, &draft.level()) == Owner::LevelCopy;
                draft.refusal(io.level, class).is_none() && !is_for_level_copy
            };
            match ParsedFile::read_if_exists(&path) {
                Ok(Some(draft)) if is_ours(&draft) => orphans.push(path),
                Ok(_) => {}
                Err(error) => io.console.warn_once(&error.to_string(), || error.to_string()),
            }
        }
    }
    orphans
}

/// A quick test by file names: false if no graph that is named after the same level has a draft.
pub fn may_have_drafts(graph_path: &Path, may_use_home: bool) -> bool {
    let own_name = graph_path.file_name().unwrap_or_default().to_string_lossy();
    let stem = own_name.split(['.', '@']).next().unwrap_or_default();
    // A symbolic link's drafts are named after its target.
    let is_related = |name: &str| graph_path.is_symlink() || name.starts_with(stem);
    let is_draft = |name: &String| is_related(name) && name.contains(&format!(".{LABEL}"));
    let has_draft = |names: &NumberedNames| files::names_in(&names.folder).iter().any(is_draft);
    draft_names(graph_path, may_use_home).iter().any(has_draft)
}

/// Removes the locks and half-written drafts that killed processes have left.
pub fn clear_stale_locks(graph_path: &Path, may_use_home: bool) {
    for names in draft_names(graph_path, may_use_home) {
        Lock::clear_stale(&names.folder, &format!(".{LABEL}"));
    }
}

/// Where a graph's drafts go: beside its file, or else in the home folder. A graph with no file has no drafts.
fn draft_names(graph_path: &Path, may_use_home: bool) -> Vec<NumberedNames> {
    if graph_path.as_os_str().is_empty() {
        return Vec::new();
    }
    let path = if graph_path.is_symlink() { &files::destination(graph_path) } else { graph_path };
    let mut names = vec![NumberedNames::of_graphs(path, LABEL)];
    if may_use_home && let Some(home) = std::env::home_dir() {
        let folder = std::path::absolute(path).unwrap_or_default().with_file_name("");
        let mut hash = fnv::FnvHasher::default();
        hash.write(folder.as_os_str().as_encoded_bytes());
        let mut fallback = NumberedNames::of_graphs(path, LABEL);
        fallback.folder = home.join(FALLBACK_FOLDER).join(format!("{:016x}", hash.finish()));
        names.push(fallback);
    }
    names
}

/// Writes `graph` to the `draft`. With no draft, or if that fails, makes a new one in the first folder that allows it.
pub fn write(
    draft: &mut Option<Draft>,
    graph: &Graph,
    file: &GraphFile,
    class_nav: &ClassNav,
    io: &mut GraphIo,
) -> Result<(), Error> {
    file.check_has_path()?;
    let write_to = |path: &Path| {
        let text = native::write_unsaved(graph, &file.saved, &io.level.header(path, class_nav));
        write_atomically(path, text.as_bytes(), Some(&file.path))
            .map_err(|error| files::io_error(path, "write", &error))
    };
    let mut first_error = None;
    if let Some(draft) = draft {
        let Err(error) = write_to(&draft.path) else { return Ok(()) };
        first_error = Some(error);
    }
    for names in draft_names(&file.path, io.may_use_home) {
        match names.claim_next().and_then(|(path, lock)| write_to(&path).map(|()| (path, lock))) {
            Ok((path, lock)) => {
                remove(draft.replace(Draft { path, _lock: Some(lock) }), io);
                return Ok(());
            }
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    first_error.map_or(Ok(()), Err)
}

pub fn remove(drafts: impl IntoIterator<Item = Draft>, io: &mut GraphIo) {
    for draft in drafts {
        if let Err(error) = std::fs::remove_file(&draft.path)
            && draft.path.exists()
        {
            io.console.warn(files::io_error(&draft.path, "remove", &error));
        }
    }
}

/// Merges each draft's edits into `graph`. In a conflict the later edits win, and the earlier are kept in a copy.
pub fn merge_into(
    mut graph: Graph,
    drafts: &[Draft],
    file: &GraphFile,
    class_nav: &ClassNav,
    io: &mut GraphIo,
) -> Result<Graph, Error> {
    let frame = class_nav.physics().level.frame;
    for Draft { path, .. } in drafts {
        let parsed = ParsedFile::read(path)?;
        // A draft that does not say what it was made from stands for the whole graph.
        let base = parsed.graph_before(frame, class_nav.class())?.unwrap_or(file.saved.clone());
        let edited = parsed.graph(frame, class_nav.class(), io.console)?;
        // The saved graph knows a waypoint by where it was before the edits.
        let mut unmoved = edited.clone();
        for waypoint in base.waypoints() {
            unmoved.put(waypoint.clone());
        }
        let ids = Renumbering::default().updated(&graph, &graph, &unmoved, base.last_id());
        let merged = merge(&ids.apply(&base), &graph, &ids.apply(&edited), Side::Theirs);
        if merged.has_losses {
            let copy = io.keep_graph(&file.path, "theirs", &graph, class_nav)?;
            io.console.warn(format!(
                "{} conflicts with other edits. Its own stand, and the graph without them is kept as {}",
                path.display(),
                copy.display()
            ));
        }
        graph = merged.graph;
    }
    Ok(graph)
}

/// How soon unsaved edits must be in a draft.
#[derive(Clone, Copy, PartialEq)]
pub enum DraftDeadline {
    /// Between ticks.
    Soon,
    /// A person is about to be told that an edit is done.
    BeforeAnswer,
    /// The run is ending.
    Now,
}

/// Limits how often drafts are written, so that editing a large graph stays quick.
#[derive(Default)]
pub struct DraftThrottle {
    last_write: Option<Instant>,
    /// When the time spent on writes so far will be back within its share.
    within_budget_at: Option<Instant>,
}

impl DraftThrottle {
    pub fn allows(&self, deadline: DraftDeadline) -> bool {
        let is_due = self.last_write.is_none_or(|last| last.elapsed() >= MIN_INTERVAL);
        let has_budget =
            self.within_budget_at.is_none_or(|at| at <= Instant::now() + MAX_BURST * TIME_DIVISOR);
        match deadline {
            DraftDeadline::Soon => is_due && has_budget,
            DraftDeadline::BeforeAnswer => has_budget,
            DraftDeadline::Now => true,
        }
    }

    /// Counts a write that began at `start` and has just ended.
    pub fn count_write(&mut self, start: Instant) {
        let from = self.within_budget_at.unwrap_or(start).max(start);
        self.within_budget_at = Some(from + start.elapsed() * TIME_DIVISOR);
        self.last_write = Some(Instant::now());
    }
}
