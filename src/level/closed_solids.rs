//! Which closed meshes are solids, and which are rooms.
//!
//! A block and a sky box can be the same twelve triangles, so what a shell holds decides. A doubtful shell is a room:
//! floor that nobody can reach does less harm than a level with no floor.

use std::sync::OnceLock;

use smallvec::SmallVec;

use super::pieces::Pieces;
use super::shell::{Location, Shell};
use crate::geometry::{Aabb, Bvh, Vec3, offset_up};

/// A piece may stick out of a room's side by this share of the room's width, as the lip of a floor does.
const OVERHANG_SHARE: f64 = 0.05;
/// A place is raised by this share of a shell's height, so that one on a room's floor is in the room, and one on a
/// block's top is not in the block.
const PLACE_LIFT_SHARE: f64 = 0.01;
/// A shell stands on a floor that is nearer than this share of its own height.
const MIN_GAP_SHARE: f64 = 1e-3;
/// The inner surface of a hollow shell fills more than this share of the outer one.
const MIN_LINING_SHARE: f64 = 0.5;

pub struct ClosedSolids {
    shells: Vec<Shell>,
    shell_tree: Bvh,
    /// Whether each shell is a room, judged when a point is first found in it.
    is_room: Vec<OnceLock<bool>>,
    /// The bounds of the shells, and then of the open pieces.
    pieces: Vec<Aabb>,
    piece_tree: OnceLock<Bvh>,
    places: Vec<Vec3>,
    /// The level's lowest height.
    bottom: f64,
}

impl ClosedSolids {
    /// `triangles` lie within `bounds`, and are wound counter-clockwise, seen from their fronts.
    pub fn new(triangles: impl Iterator<Item = [Vec3; 3]>, bounds: Aabb, places: Vec<Vec3>) -> Self {
        let Pieces { shells, open } = Pieces::find(triangles, bounds);
        let mut pieces: Vec<_> = shells.iter().map(|shell| shell.bounds).collect();
        let shell_tree = Bvh::new(&pieces);
        pieces.extend(open);
        let is_room = vec![OnceLock::new(); shells.len()];
        Self {
            shells,
            shell_tree,
            is_room,
            pieces,
            piece_tree: OnceLock::new(),
            places,
            bottom: bounds.min.z,
        }
    }

    /// The smallest shell round a point decides, so a block in a room is solid and a cavity in a block is not.
    pub fn contains(&self, point: Vec3) -> bool {
        let mut around = SmallVec::<[usize; 8]>::new();
        self.shell_tree.sweep(point, Vec3::ZERO, Vec3::ZERO, |index| {
            if self.shells[index].contains(point) {
                around.push(index);
            }
            1.0
        });
        let volume = |index: usize| self.shells[index].box_volume();
        let Some(least) = around.iter().map(|&index| volume(index)).reduce(f64::min) else { return false };
        // Two are smallest where a mesh has its faces twice, once each way.
        around.retain(|index| volume(*index) == least);
        around.iter().all(|&index| !self.is_room[index].get_or_init(|| self.judge_room(index)))
    }

    fn judge_room(&self, index: usize) -> bool {
        let shell = &self.shells[index];
        let lift = PLACE_LIFT_SHARE * shell.bounds.size().z;
        shell.faces_inward
            || self.places.iter().any(|&place| shell.contains(offset_up(place, lift)))
            || self.is_lining(shell)
            || self.encloses_level(index)
    }

    /// Whether a shell floats in another and fills most of it, as the inner surface of a hollow wall does.
    fn is_lining(&self, shell: &Shell) -> bool {
        let mut is_lining = false;
        self.shell_tree.sweep(shell.bounds.center(), Vec3::ZERO, Vec3::ZERO, |index| {
            let outer = &self.shells[index];
            is_lining |=
                shell.box_volume() > MIN_LINING_SHARE * outer.box_volume() && floats_in(shell, outer);
            1.0
        });
        is_lining
    }

    /// Whether a shell has at least as many pieces in it as outside it. Foundations under the shell, pillars through
    /// its top and sky boxes round it count as neither.
    fn encloses_level(&self, index: usize) -> bool {
        let shell = &self.shells[index];
        let mut column = shell.bounds.expanded(shell.bounds.size().with_z(0.0) * OVERHANG_SHARE);
        column.min.z = self.bottom;
        let mut held = 0;
        let mut neither = 0;
        let tree = self.piece_tree.get_or_init(|| Bvh::new(&self.pieces));
        tree.sweep(column.center(), column.size() / 2.0, Vec3::ZERO, |other| {
            let piece = self.pieces[other];
            let is_in_column =
                [piece.min, piece.max].iter().all(|corner| column.contains(corner.with_z(self.bottom)));
            // The same bounds are those of the shell itself, or of a copy.
            if piece == shell.bounds || self.shells.get(other).is_some_and(|outer| floats_in(shell, outer)) {
                neither += 1;
            } else if is_in_column {
                match shell.locate(piece.center()) {
                    Location::Inside if piece.max.z < shell.bounds.max.z => held += 1,
                    Location::Inside | Location::Beneath => neither += 1,
                    Location::Elsewhere => {}
                }
            }
            1.0
        });
        let outside = self.pieces.len() - held - neither;
        held >= outside
    }
}

/// Whether `inner` is in `outer` and clear of its floor, as the inner surface of a wall is and a crate is not.
fn floats_in(inner: &Shell, outer: &Shell) -> bool {
    let Aabb { min, max } = inner.bounds;
    let just_under = offset_up(inner.bounds.center().with_z(min.z), -MIN_GAP_SHARE * (max.z - min.z));
    outer.bounds.contains(min) && outer.bounds.contains(max) && outer.contains(just_under)
}
