//! Unsaved edits, written aside so that they outlive the program.
//!
//! Each process has a draft of its own, and holds its lock. One whose lock is free was left by a
//! process that has ended.

use std::hash::Hasher;
use std::path::{Path, PathBuf};

use super::file::GraphFile;
use super::owner::Owner;
use super::reading::Reading;
use super::{Access, copies};
use crate::app::error::Error;
use crate::app::files;
use crate::app::writer::{Lock, Series, claim_name, write_atomically};
use crate::authoring::proofs;
use crate::formats::waypoints::native;
use crate::waypoints::{Graph, Renumbering, Side, merge};
use crate::world::ClassNav;

const LABEL: &str = "unsaved";
/// In the home folder. It takes the drafts of graphs whose own folder cannot be written.
const SPARE_FOLDER: &str = ".waypost_unsaved";
/// So many drafts that nobody has taken back are merged into one.
const MAX_LEFT: usize = 8;

pub struct Draft {
    pub path: PathBuf,
    _lock: Option<Lock>,
}

#[derive(Default)]
pub struct Drafts {
    pub own: Option<Draft>,
    /// The revisions of the graph and of the saved one, when the own draft was last brought up to date.
    kept: Option<[u64; 2]>,
    /// Those of earlier runs whose edits are now in the graph. They go once those are safe again.
    pub restored: Vec<Draft>,
    /// Those of earlier runs, oldest first, as they were when they were last looked for.
    pub left: Vec<PathBuf>,
    /// Why the edits could not be written aside, the last time.
    pub failure: Option<String>,
}

impl Drafts {
    /// Looks for what earlier runs have left of this level's and class's graph.
    pub fn look(&mut self, file: &GraphFile, class_nav: &ClassNav, access: &mut Access) {
        self.left = left_for(&file.path, &file.passed_over, &class_nav.class().name, access);
    }

    pub fn is_current(&self, file: &GraphFile, graph: &Graph) -> bool {
        self.kept == Some([graph.revision(), file.saved.revision()]) && self.restored.is_empty()
    }

    /// Writes the graph aside.
    pub fn keep(&mut self, file: &GraphFile, class_nav: &ClassNav, access: &mut Access) -> Result<(), Error> {
        if self.own.is_none() {
            for series in places_for(&file.path, access.may_use_home) {
                Lock::clear_stale(series.folder(), &format!(".{LABEL}"));
            }
            self.look(file, class_nav, access);
            if self.left.len() >= MAX_LEFT && !file.is_fresh() {
                self.merge_left(file, class_nav, access).unwrap_or_else(|why| access.console.warn(why));
            }
        }
        write(&mut self.own, &class_nav.graph, file, class_nav, access)?;
        self.kept = Some([class_nav.graph.revision(), file.saved.revision()]);
        remove(self.restored.drain(..), access);
        Ok(())
    }

    /// For when the graph has nothing that is not in a file.
    pub fn clear(&mut self, access: &mut Access) {
        remove(self.own.take().into_iter().chain(self.restored.drain(..)), access);
        (self.kept, self.failure) = (None, None);
    }

    /// Merges what earlier runs left into the graph, as one step of undo. False if they left nothing.
    pub fn restore(
        &mut self,
        file: &GraphFile,
        class_nav: &mut ClassNav,
        access: &mut Access,
    ) -> Result<bool, Error> {
        let drafts = self.claim_left(file, class_nav, access);
        if drafts.is_empty() {
            return Ok(false);
        }
        let before = class_nav.graph.without_history();
        let graph = merged(before.clone(), &drafts, file, class_nav, access)?;
        class_nav.graph.replace_with(&graph);
        file.prove_edits(&[&before], class_nav, access);
        self.restored.extend(drafts);
        self.left.clear();
        Ok(true)
    }

    /// Stops offering what earlier runs left. Gives the backups that it has become.
    pub fn discard(
        &mut self,
        file: &GraphFile,
        class_nav: &ClassNav,
        access: &mut Access,
    ) -> Result<Vec<PathBuf>, Error> {
        let mut backups = Vec::new();
        for draft in self.claim_left(file, class_nav, access) {
            backups.push(copies::keep(
                &file.path,
                "backup",
                &files::read(&draft.path)?,
                class_nav.class(),
                access,
            )?);
            remove([draft], access);
        }
        self.left.clear();
        Ok(backups)
    }

    /// Locks them, so that no two processes take back the same.
    fn claim_left(&mut self, file: &GraphFile, class_nav: &ClassNav, access: &mut Access) -> Vec<Draft> {
        self.look(file, class_nav, access);
        // In a folder that cannot be written there is no lock to be had, but the draft can still be read.
        let claim = |path: &PathBuf| match Lock::try_take(path) {
            Ok(None) => None,
            lock => path.exists().then(|| Draft { path: path.clone(), _lock: lock.ok().flatten() }),
        };
        self.left.iter().filter_map(claim).collect()
    }

    fn merge_left(
        &mut self,
        file: &GraphFile,
        class_nav: &ClassNav,
        access: &mut Access,
    ) -> Result<(), Error> {
        let drafts = self.claim_left(file, class_nav, access);
        let mut graph = merged(file.saved.clone(), &drafts, file, class_nav, access)?;
        proofs::prove_new(class_nav.physics(), &mut graph, &[&file.saved]);
        write(&mut None, &graph, file, class_nav, access)?;
        remove(drafts, access);
        self.look(file, class_nav, access);
        Ok(())
    }
}

/// What ended runs have left of a class's graph, under its file's name or one that it has `passed_over`.
pub fn left_for(graph: &Path, passed_over: &[PathBuf], class: &str, access: &mut Access) -> Vec<PathBuf> {
    let mut left = Vec::new();
    for name in passed_over.iter().map(PathBuf::as_path).chain([graph]) {
        let places = places_for(name, access.may_use_home);
        for path in places.iter().flat_map(Series::existing).filter(|path| !Lock::is_held(path)) {
            let is_ours = |draft: &Reading| {
                let is_a_twins = name != graph && access.level.owner_of(&path, &draft.level()) == Owner::Twin;
                draft.refusal(access.level, class).is_none() && !is_a_twins
            };
            match Reading::of_file(&path) {
                Ok(Some(draft)) if is_ours(&draft) => left.push(path),
                Ok(_) => {}
                Err(error) => access.console.warn_once(&error.to_string(), || error.to_string()),
            }
        }
    }
    left
}

/// False if none of the graphs that are named after the same level can have any.
pub fn may_be_near(graph: &Path, may_use_home: bool) -> bool {
    let own_name = graph.file_name().unwrap_or_default().to_string_lossy();
    let stem = own_name.split(['.', '@']).next().unwrap_or_default();
    // A link's drafts are named after its target.
    let is_related = |name: &str| graph.is_symlink() || name.starts_with(stem);
    let is_draft = |name: &String| is_related(name) && name.contains(&format!(".{LABEL}"));
    places_for(graph, may_use_home).iter().any(|series| files::names_in(series.folder()).iter().any(is_draft))
}

/// Beside the graph's file, and then in the home folder. A graph with no file has no drafts.
fn places_for(graph: &Path, may_use_home: bool) -> Vec<Series> {
    if graph.as_os_str().is_empty() {
        return Vec::new();
    }
    let graph = if graph.is_symlink() { &files::destination(graph) } else { graph };
    let mut hash = fnv::FnvHasher::default();
    hash.write(
        std::path::absolute(graph).unwrap_or_default().with_file_name("").as_os_str().as_encoded_bytes(),
    );
    let spare = std::env::home_dir()
        .filter(|_| may_use_home)
        .map(|home| home.join(SPARE_FOLDER).join(format!("{:016x}", hash.finish())));
    let series = || Series::of_graphs(graph, LABEL);
    [series()].into_iter().chain(spare.map(|folder| series().in_folder(folder))).collect()
}

/// To the draft that there is, or else to a new one in the first place that takes it.
fn write(
    draft: &mut Option<Draft>,
    graph: &Graph,
    file: &GraphFile,
    class_nav: &ClassNav,
    access: &mut Access,
) -> Result<(), Error> {
    file.check_has_path()?;
    let write_to = |path: &Path| {
        let text = native::write_unsaved(graph, &file.saved, &super::header(path, access.level, class_nav));
        write_atomically(path, text.as_bytes(), Some(&file.path))
            .map_err(|error| files::io_error(path, "write", &error))
    };
    let mut first_failure = match draft.as_ref().map(|draft| write_to(&draft.path)) {
        Some(Ok(())) => return Ok(()),
        failed => failed.and_then(Result::err),
    };
    for series in places_for(&file.path, access.may_use_home) {
        match claim_name(&series)
            .and_then(|(path, lock)| write_to(&path).map(|()| Draft { path, _lock: Some(lock) }))
        {
            Ok(new) => {
                remove(draft.replace(new), access);
                return Ok(());
            }
            Err(failure) => _ = first_failure.get_or_insert(failure),
        }
    }
    first_failure.map_or(Ok(()), Err)
}

fn remove(drafts: impl IntoIterator<Item = Draft>, access: &mut Access) {
    for draft in drafts {
        if let Some(error) = std::fs::remove_file(&draft.path).err().filter(|_| draft.path.exists()) {
            access.console.warn(files::io_error(&draft.path, "remove", &error));
        }
    }
}

/// The graph with the edits of each draft. Where they clash, the later stand and the earlier are kept in a copy.
fn merged(
    mut graph: Graph,
    drafts: &[Draft],
    file: &GraphFile,
    class_nav: &ClassNav,
    access: &mut Access,
) -> Result<Graph, Error> {
    let (frame, class) = (class_nav.physics().level.frame, class_nav.class());
    for Draft { path, .. } in drafts {
        let reading = Reading::parse(path, files::read_text(path)?)?;
        let before = reading.own().map(|draft| draft.graph_before(frame, class)).transpose();
        // A draft that does not say what it was made from stands for the whole graph.
        let base = before.map_err(|flaw| Error::in_file(path, flaw))?.flatten().unwrap_or(file.saved.clone());
        let edited = reading.graph(frame, class, access.console)?;
        // The saved graph knows a waypoint by where it was before the edits.
        let mut numbered = edited.clone();
        for waypoint in base.waypoints() {
            numbered.put(waypoint.clone());
        }
        let ids = Renumbering::default().updated(&graph, &graph, &numbered, base.last_id());
        let outcome = merge(&ids.apply(&base), &graph, &ids.apply(&edited), Side::Theirs);
        if outcome.has_losses {
            let copy = copies::keep_graph(&file.path, "theirs", &graph, class_nav, access)?;
            access.console.warn(format!(
                "{} conflicts with other edits. Its own stand, and the graph without them is kept as {}",
                path.display(),
                copy.display()
            ));
        }
        graph = outcome.graph;
    }
    Ok(graph)
}
