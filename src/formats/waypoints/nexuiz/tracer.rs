//! The game's traces, by which it places an item's waypoint and moves those of a file.

use super::game::ORIGIN_HEIGHT;
use crate::body::Physics;
use crate::geometry::{Aabb, Vec3, offset_up};
use crate::level::{Contents, Hull, Place};

/// A player's box, and the wider one that a waypoint must have room for, about their origins.
pub const PLAYER: Aabb =
    Aabb { min: Vec3::new(-16.0, -16.0, -ORIGIN_HEIGHT), max: Vec3::new(16.0, 16.0, 45.0) };
const WAYPOINT: Aabb =
    Aabb { min: Vec3::new(-17.0, -17.0, -ORIGIN_HEIGHT), max: Vec3::new(17.0, 17.0, 45.0) };
/// The top of a crouching player's box.
const CROUCHED_TOP: f64 = 25.0;
/// The game's traces stop this short of what they hit.
const TRACE_EPSILON: f64 = 1.0 / 32.0;
pub const WITHOUT_CLIPS: Contents = Contents::OPAQUE.union(Contents::TANGIBLE);
/// In seconds.
const TOSS_STEP: f64 = 0.05;
const MAX_TOSS_STEPS: usize = 200;
/// How far the game drops an item, and then the item's waypoint.
const ITEM_DROP: f64 = 256.0;
const WAYPOINT_DROP: f64 = 537.0;

pub struct Tracer<'a>(pub &'a Physics);

impl Tracer<'_> {
    /// A hull of this shape, and the offset from its origin to its feet.
    fn hull(&self, shape: Aabb, stopped_by: Contents) -> (Hull, Vec3) {
        let hull =
            Hull { half_size: shape.size() / 2.0, skin: TRACE_EPSILON / 8.0, stopped_by, ..self.0.hull };
        (hull, shape.center().with_z(shape.min.z))
    }

    fn fits(&self, shape: Aabb, origin: Vec3) -> bool {
        let (hull, feet) = self.hull(shape.expanded(Vec3::splat(TRACE_EPSILON / 4.0)), Contents::SOLID);
        self.0.level.collision.geometry.fits(&hull, origin + feet)
    }

    pub fn has_room_for_player(&self, origin: Vec3) -> bool {
        self.fits(PLAYER.expanded(Vec3::splat(-TRACE_EPSILON / 2.0)), origin)
    }

    /// The share of a move that is free.
    fn trace(&self, shape: Aabb, origin: Vec3, motion: Vec3, stopped_by: Contents) -> f64 {
        let (hull, feet) = self.hull(shape, stopped_by);
        let contact = self.0.level.collision.geometry.sweep(&hull, origin + feet, motion);
        contact.map_or(1.0, |contact| (contact.fraction - TRACE_EPSILON / motion.length()).max(0.0))
    }

    /// Where a box comes to rest within `depth` below.
    pub fn drop(&self, shape: Aabb, from: Vec3, depth: f64, stopped_by: Contents) -> Vec3 {
        offset_up(from, -depth * self.trace(shape, from, Vec3::NEG_Z * depth, stopped_by))
    }

    /// The waypoint that the game makes for an item or a flag, which is dropped to the floor first.
    pub fn item_point(&self, item: &Place) -> Option<Vec3> {
        let flags = item.props.get("spawnflags").and_then(|flags| flags.as_str()?.parse::<i64>().ok());
        let is_floating = flags.unwrap_or(0) & 1 != 0;
        if !["item", "flag"].contains(&item.kind.as_str()) || is_floating {
            return None;
        }
        let item_box = Aabb { min: PLAYER.min.with_z(0.0), max: PLAYER.max.with_z(32.0) };
        let rest = self.drop(item_box, offset_up(item.pos, 1.0), ITEM_DROP, WITHOUT_CLIPS);
        let start = offset_up(rest, ORIGIN_HEIGHT + 1.0);
        self.push_out_of_walls(self.drop(PLAYER, start, WAYPOINT_DROP, WITHOUT_CLIPS))
    }

    /// Where a player's box first hits anything when it is thrown. `early_gravity` is the share of gravity that
    /// an engine applies before each step: all of it, or half.
    pub fn toss(
        &self,
        mut origin: Vec3,
        mut velocity: Vec3,
        early_gravity: f64,
        stopped_by: Contents,
    ) -> Vec3 {
        let gravity = self.0.class.gravity;
        for _ in 0..MAX_TOSS_STEPS {
            let motion = offset_up(velocity, -early_gravity * gravity * TOSS_STEP) * TOSS_STEP;
            let free = self.trace(PLAYER, origin, motion, stopped_by);
            origin += motion * free;
            velocity = offset_up(velocity, -gravity * TOSS_STEP);
            if free < 1.0 {
                break;
            }
        }
        origin
    }

    /// Where the game pushes a point that is too near a wall: it grows a box there, a side at a time.
    pub fn push_out_of_walls(&self, mut origin: Vec3) -> Option<Vec3> {
        if self.fits(WAYPOINT, origin) {
            return Some(origin);
        }
        let mut shape = Aabb { min: Vec3::ZERO, max: Vec3::ZERO };
        for reach in Vec3::AXES.into_iter().flat_map(|axis| [axis * WAYPOINT.min, axis * WAYPOINT.max]) {
            let padded = shape.expanded(Vec3::splat(2.0 * TRACE_EPSILON));
            if self.fits(padded, origin) {
                origin -= reach * (1.0 - self.trace(padded, origin, reach, Contents::SOLID));
            }
            shape = shape.union(Aabb::from_points([reach]));
        }
        self.fits(WAYPOINT, origin).then_some(origin)
    }

    /// A point for a standing spot that the game will leave where it is, to the file's one decimal.
    pub fn file_point(&self, feet: Vec3, is_crouched: bool) -> Option<Vec3> {
        let top = if is_crouched { CROUCHED_TOP } else { WAYPOINT.max.z };
        let roomy = Aabb { max: WAYPOINT.max.with_z(top), ..WAYPOINT }.expanded(Vec3::splat(0.1));
        let lifts = [0.3, 1.0, 2.5, 8.0, 17.0].into_iter();
        let shifts = [0.0, 1.5, -1.5, 4.0, -4.0];
        let offsets = lifts.flat_map(|z| {
            shifts.into_iter().flat_map(move |y| shifts.map(|x| Vec3::new(x, y, ORIGIN_HEIGHT + z)))
        });
        offsets.map(|offset| ((feet + offset) * 10.0).round() / 10.0).find(|&origin| self.fits(roomy, origin))
    }
}
