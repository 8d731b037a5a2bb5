//! The `proof` of a row: a hash of its position, and a hash of all that its links were proved with.
//!
//! Each row has its own stamp, so that files still merge line by line, and only what was edited is proved again.

use std::collections::BTreeSet;
use std::hash::Hasher;

use fnv::FnvHasher;

use crate::geometry::{Frame, Vec3};
use crate::waypoints::{Graph, LinkOrigin, WaypointId};

pub fn row_stamp(graph: &Graph, id: WaypointId, frame: Frame) -> String {
    let mut hash = FnvHasher::default();
    hash.write(&id.0.to_le_bytes());
    add_position(&mut hash, graph.pos(id), frame);
    let position = hash.finish();
    for (to, link) in graph.open_and_closed_links_from(id) {
        add_position(&mut hash, graph.pos(to), frame);
        add_position(&mut hash, link.movement.aim_point().unwrap_or_default(), frame);
        hash.write(link.movement.kind().as_bytes());
        for number in [
            link.movement.speed_share(),
            link.movement.run_up().unwrap_or(0.0),
            link.movement.coast().unwrap_or(0.0),
        ] {
            hash.write(&number.to_le_bytes());
        }
        let is_unproved = matches!(link.origin, LinkOrigin::Forced | LinkOrigin::Unproved);
        hash.write(&[link.is_closed.into(), is_unproved.into()]);
    }
    let [position, links] = [position, hash.finish()].map(|hash| (hash ^ hash >> 32) & 0xff_ffff);
    format!("{position:06x}-{links:06x}")
}

fn add_position(hash: &mut FnvHasher, pos: Vec3, frame: Frame) {
    for coordinate in frame.to_external(pos) {
        // Adding 0 makes -0 the same as 0.
        hash.write(&(coordinate + 0.0).to_le_bytes());
    }
}

/// The waypoints whose rows have been changed since Waypost wrote them.
#[derive(Default)]
pub struct HandEdits {
    pub added: BTreeSet<WaypointId>,
    pub moved: BTreeSet<WaypointId>,
    /// The waypoints with a link that has changed, or has had an end moved.
    pub unproved: BTreeSet<WaypointId>,
}

impl HandEdits {
    pub(super) fn find(graph: &Graph, frame: Frame, stamps: Vec<(WaypointId, Option<&str>)>) -> Self {
        // In a file with no proofs at all, a row without one says nothing of who wrote it.
        let has_stamps = stamps.iter().any(|(_, stamp)| stamp.is_some());
        let mut edits = Self::default();
        for (id, stamp) in stamps {
            let Some(stamp) = stamp else {
                edits.unproved.insert(id);
                if has_stamps {
                    edits.added.insert(id);
                }
                continue;
            };
            let expected = row_stamp(graph, id, frame);
            if stamp != expected {
                edits.unproved.insert(id);
            }
            if stamp.split('-').next() != expected.split('-').next() {
                edits.moved.insert(id);
            }
        }
        edits
    }
}
