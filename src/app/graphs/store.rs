//! All that is on disk for one class's graph: its file, this run's draft, and the drafts of earlier runs.

use std::path::PathBuf;

use super::drafts::{self, Draft};
use super::file::GraphFile;
use super::io::GraphIo;
use crate::app::error::Error;
use crate::app::files;
use crate::authoring::proofs;
use crate::waypoints::Graph;
use crate::world::ClassNav;

/// This many orphans are merged into one.
const MAX_ORPHANS: usize = 8;

#[derive(Default)]
pub struct GraphStore {
    pub file: GraphFile,
    /// Why the last save failed.
    pub save_error: Option<Error>,
    /// A revision that differs from the file but needs no draft, since a script made it or another file holds it.
    pub safe_revision: Option<u64>,
    /// This run's draft.
    pub draft: Option<Draft>,
    /// The revisions of the graph and of the saved graph when the draft was last written.
    draft_revisions: Option<[u64; 2]>,
    /// Why the last write of the draft failed.
    pub draft_error: Option<String>,
    /// The drafts of earlier runs, oldest first, as of the last search.
    pub orphans: Vec<PathBuf>,
    /// The orphans whose edits are now in the graph. Each is removed once its edits are in another file.
    pub restored: Vec<Draft>,
    /// The revisions before and after the last load that overrode unsaved edits.
    last_overridden: [u64; 2],
}

impl GraphStore {
    /// False if the graph is saved, or if a script can make it again.
    pub fn needs_draft(&self, graph: &Graph, is_editable: bool) -> bool {
        let is_edited = is_editable && self.safe_revision != Some(graph.revision());
        (is_edited || self.save_error.is_some() || !self.restored.is_empty())
            && self.file.saved.revision() != graph.revision()
    }

    pub fn is_draft_current(&self, graph: &Graph) -> bool {
        self.draft_revisions == Some([graph.revision(), self.file.saved.revision()])
            && self.restored.is_empty()
    }

    /// Writes the graph to this run's draft. Of several failures in a row, only the first is reported.
    pub fn write_draft(&mut self, class_nav: &ClassNav, io: &mut GraphIo) {
        if self.draft.is_none() {
            drafts::clear_stale_locks(&self.file.path, io.may_use_home);
            self.find_orphans(class_nav, io);
            if self.orphans.len() >= MAX_ORPHANS && !self.file.is_fresh {
                self.merge_orphans(class_nav, io).unwrap_or_else(|error| io.console.warn(error));
            }
        }
        if let Err(error) = drafts::write(&mut self.draft, &class_nav.graph, &self.file, class_nav, io) {
            if self.draft_error.is_none() {
                io.console.error(format!("unsaved edits cannot be kept aside: {error}"));
            }
            self.draft_error = Some(error.to_string());
            return;
        }
        self.draft_revisions = Some([class_nav.graph.revision(), self.file.saved.revision()]);
        self.draft_error = None;
        drafts::remove(self.restored.drain(..), io);
    }

    /// Removes this run's draft and the restored ones, once the graph has no edits that could be lost.
    pub fn remove_drafts(&mut self, io: &mut GraphIo) {
        drafts::remove(self.draft.take().into_iter().chain(self.restored.drain(..)), io);
        self.draft_revisions = None;
        self.draft_error = None;
    }

    /// Backs up the graph as it was `before` a load, if the load has overridden any of its unsaved edits.
    pub fn back_up_if_overridden(
        &mut self,
        before: &Graph,
        saved_before: &Graph,
        class_nav: &ClassNav,
        io: &mut GraphIo,
    ) {
        if self.draft.is_none() {
            return;
        }
        let changes = before.diff(&class_nav.graph);
        if changes.is_empty() || !changes.overlaps(&saved_before.diff(before)) {
            return;
        }
        // A script that builds its graph at each reload overrides only itself, until a person edits again.
        let is_repeat = self.last_overridden.contains(&before.revision());
        self.last_overridden = [before.revision(), class_nav.graph.revision()];
        if is_repeat {
            return;
        }
        match io.keep_graph(&self.file.path, "backup", before, class_nav) {
            Ok(copy) => io.console.warn(format!(
                "unsaved edits were replaced. The graph with them is kept as {}",
                copy.display()
            )),
            Err(error) => io.console.error(error),
        }
    }

    pub fn find_orphans(&mut self, class_nav: &ClassNav, io: &mut GraphIo) {
        let class = &class_nav.class().name;
        self.orphans = drafts::find_orphans(&self.file.path, &self.file.skipped_paths, class, io);
    }

    /// Merges the orphans into the graph, as one step of undo.
    pub fn restore_orphans(&mut self, class_nav: &mut ClassNav, io: &mut GraphIo) -> Result<(), Error> {
        let claimed = self.claim_orphans(class_nav, io);
        if claimed.is_empty() {
            return Err(self.no_orphans_error());
        }
        let before = class_nav.graph.without_history();
        let graph = drafts::merge_into(before.clone(), &claimed, &self.file, class_nav, io)?;
        class_nav.graph.replace_with(&graph);
        self.file.prove_edits(&[&before], class_nav, io);
        self.restored.extend(claimed);
        self.orphans.clear();
        Ok(())
    }

    /// Turns the orphans into backups, and returns the backups' paths.
    pub fn discard_orphans(&mut self, class_nav: &ClassNav, io: &mut GraphIo) -> Result<Vec<PathBuf>, Error> {
        let mut backups = Vec::new();
        for draft in self.claim_orphans(class_nav, io) {
            let bytes = files::read(&draft.path)?;
            backups.push(io.keep_copy(&self.file.path, "backup", &bytes, class_nav.class())?);
            drafts::remove([draft], io);
        }
        self.orphans.clear();
        if backups.is_empty() { Err(self.no_orphans_error()) } else { Ok(backups) }
    }

    /// Replaces the orphans with one that has all their edits.
    fn merge_orphans(&mut self, class_nav: &ClassNav, io: &mut GraphIo) -> Result<(), Error> {
        let claimed = self.claim_orphans(class_nav, io);
        let mut graph = drafts::merge_into(self.file.saved.clone(), &claimed, &self.file, class_nav, io)?;
        proofs::prove_new(class_nav.physics(), &mut graph, &[&self.file.saved]);
        drafts::write(&mut None, &graph, &self.file, class_nav, io)?;
        drafts::remove(claimed, io);
        self.find_orphans(class_nav, io);
        Ok(())
    }

    fn claim_orphans(&mut self, class_nav: &ClassNav, io: &mut GraphIo) -> Vec<Draft> {
        self.find_orphans(class_nav, io);
        self.orphans.iter().filter_map(|path| Draft::claim(path)).collect()
    }

    fn no_orphans_error(&self) -> Error {
        Error::InvalidRequest(format!(
            "no earlier run has left unsaved edits of {}",
            self.file.path.display()
        ))
    }
}
