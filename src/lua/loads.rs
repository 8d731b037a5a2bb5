//! Which load of the script is running, and what it owns and depends on.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::scheduler::{JobId, LoadId};
use crate::app::FileStamp;
use crate::bots::BotId;
use crate::geometry::Vec3;
use crate::level::{LayerId, ObstructionId, PatchId};
use crate::waypoints::ConnectionId;

const MAX_SOURCES: usize = 10_000;

#[derive(Default)]
pub struct Loads {
    pub last_id: LoadId,
    pub current: Option<LoadId>,
    /// The new load, until its first wait.
    pub pending: Option<LoadId>,
    /// The jobs of others that the pending load has asked to cancel.
    pub deferred_cancels: Vec<JobId>,
    /// The bots that the pending load has given an order. Discarding the old load must not stop them.
    pub ordered_bots: BTreeSet<BotId>,
    /// The obstructions that a reload removes.
    pub obstructions: BTreeSet<ObstructionId>,
    /// The script's own links, which a reload removes too.
    pub connections: BTreeSet<ConnectionId>,
    /// The names of the fixtures whose locks and holds a reload undoes.
    pub fixtures: BTreeSet<String>,
    /// For a layer and the bits of a position: the last load to add patches there before its first wait, and those patches.
    pub patches: BTreeMap<(LayerId, [u64; 3]), (LoadId, Vec<PatchId>)>,
    /// The script and every path at which a module was looked for, each with its stamp at that time.
    pub sources: BTreeMap<PathBuf, FileStamp>,
}

impl Loads {
    pub fn is_being_replaced(&self, load: Option<LoadId>) -> bool {
        self.pending.is_some() && load.is_some() && load == self.current
    }

    /// A pending load may yet fail, so its cancelling of another's job is put off. Returns whether it was.
    pub fn defer_cancel(&mut self, job: JobId, owner: Option<LoadId>) -> bool {
        let is_deferred = self.pending.is_some() && owner != self.pending;
        if is_deferred {
            self.deferred_cancels.push(job);
        }
        is_deferred
    }

    /// Notes a new patch, and gives those that it replaces. Layers outlive a reload, so a script that sets one up would else add twins.
    pub fn add_patch(&mut self, layer: LayerId, pos: Vec3, id: PatchId) -> Vec<PatchId> {
        let Some(load) = self.pending else { return Vec::new() };
        let (owner, ids) = self.patches.entry((layer, pos.to_array().map(f64::to_bits))).or_default();
        let replaced = if std::mem::replace(owner, load) == load { Vec::new() } else { std::mem::take(ids) };
        ids.push(id);
        replaced
    }

    /// Notes that the running code depends on a file. Call this before the file is read.
    pub fn add_source(&mut self, path: &Path) {
        if self.sources.len() < MAX_SOURCES {
            self.sources.entry(path.into()).or_insert_with(|| FileStamp::of(path));
        }
    }
}
