//! The floor just round a standing body: where a short step ends, without a fall, a hazard or a wall.
//!
//! The navmesh answers, since a step over it is many times quicker than a sweep. Where the body is off it, and in a
//! room, whose zones it does not know, the body's box is swept.

use super::context::{BotView, move_in_zones, room_grid};
use crate::body::{Leg, Physics};
use crate::geometry::{Vec2, Vec3, horizontal_distance};
use crate::level::Contents;
use crate::nav::Nav;
use crate::nav::grid::{Grid, PathGoal, PathOptions, ZonedPos};
use crate::nav::mesh::{MeshOptions, MeshPoint, PolygonId};
use crate::waypoints::Router;

/// In skins, how far a body's feet may be from the navmesh and still be on it.
const MAX_GAP: f64 = 4.0;
/// A way back to a route may be this many times as long as the straight line, and so many body widths more.
const WAY_BACK: [f64; 2] = [3.0, 24.0];
/// The same, for a way over the navmesh that is to count as the same walk.
const SAME_WAY: [f64; 2] = [1.1, 1.0];

/// Where a body stands.
#[derive(Clone, Copy)]
pub struct Footing {
    pub at: ZonedPos,
    pub polygon: Option<PolygonId>,
}

impl Footing {
    pub fn on_mesh(self) -> Option<MeshPoint> {
        Some(MeshPoint { polygon: self.polygon?, pos: self.at.pos })
    }
}

#[derive(Clone, Copy)]
pub struct Ground<'a> {
    physics: &'a Physics,
    nav: &'a Nav,
    room: Option<&'a Grid>,
    pub here: Footing,
}

impl<'a> Ground<'a> {
    /// `known` is where the body was last found on the navmesh.
    #[inline]
    pub fn new(bot: BotView<'a>, known: Option<MeshPoint>, router: Router<'a>) -> Self {
        let (pos, room) = (bot.body.pos, room_grid(router));
        let locate = || {
            let gap = MAX_GAP * bot.physics.hull.skin;
            router.nav.mesh.tiles().floor_at(pos.truncate(), pos.z - gap..pos.z + gap)
        };
        let is_on_floor = bot.body.is_grounded && room.is_none();
        let point = if is_on_floor { known.filter(|known| known.pos == pos).or_else(locate) } else { None };
        let here = Footing { at: bot.zoned_pos(), polygon: point.map(|point| point.polygon) };
        Self { physics: bot.physics, nav: router.nav, room, here }
    }

    /// Where a straight step ends, if all of it is on the navmesh.
    #[inline]
    pub fn step_on_mesh(&self, motion: Vec2) -> Option<Footing> {
        let from = self.here.on_mesh()?;
        let (end, has_arrived) = self.nav.mesh.tiles().walk_towards(from, from.pos.truncate() + motion);
        has_arrived.then(|| self.footing_at(end))
    }

    /// Where a step ends that slides along walls and ledges.
    pub fn slide(&self, motion: Vec2) -> Footing {
        match self.here.on_mesh() {
            _ if motion == Vec2::ZERO => self.here,
            Some(from) => self.footing_at(self.nav.mesh.tiles().slide(from, motion)),
            None => slides(motion).find_map(|motion| self.sweep(motion)).unwrap_or(self.here),
        }
    }

    /// What [`Self::slide`] leaves of a motion.
    pub fn clip(&self, motion: Vec2) -> Vec2 {
        (self.slide(motion).at.pos - self.here.at.pos).truncate()
    }

    /// The footing after a straight move that the physics allows, unless a room's zones forbid it.
    pub fn in_zones(&self, pos: Vec3) -> Option<Footing> {
        Some(Footing { at: move_in_zones(self.room, self.here.at, pos)?, polygon: None })
    }

    /// Whether a straight walk leads to a standing spot. It errs on the safe side.
    pub fn can_walk(&self, to: Vec3) -> bool {
        match (self.room, self.here.on_mesh()) {
            (Some(grid), _) => grid.can_walk(self.here.at, to),
            (None, Some(from)) => self.nav.mesh.can_walk_from(from, to),
            (None, None) => self.nav.mesh.can_walk(self.here.at.pos, to),
        }
    }

    /// Whether the body is as near to a spot as the navmesh lets it get, give or take `reach`.
    pub fn is_at(&self, spot: Vec3, reach: f64) -> bool {
        let is_near = |spot: Vec3| horizontal_distance(self.here.at.pos, spot) <= reach;
        let may_be_off_mesh = self.here.polygon.is_some()
            && self.here.at.pos.distance(spot) <= reach + self.physics.class.size();
        is_near(spot)
            || may_be_off_mesh && self.nav.mesh.tiles().locate(spot).is_some_and(|point| is_near(point.pos))
    }

    /// The walks to a spot that is just round a corner.
    pub fn way_to(&self, to: Vec3) -> Option<Vec<Leg>> {
        let from = self.here.at;
        if let Some(grid) = self.room {
            let path = grid.path(from, &PathGoal::At(to.into()), &PathOptions::default());
            return Some(path.ok()?.legs().collect());
        }
        self.way_over_mesh(from.pos, to, WAY_BACK)
    }

    /// Whether the navmesh has a walk, or very nearly, so that a body need not keep to its line.
    pub fn joins(&self, from: Vec3, to: Vec3) -> bool {
        self.room.is_some()
            || self.nav.mesh.can_walk(from, to)
            || self.way_over_mesh(from, to, SAME_WAY).is_some()
    }

    fn way_over_mesh(&self, from: Vec3, to: Vec3, [stretch, extra]: [f64; 2]) -> Option<Vec<Leg>> {
        let mesh = &self.nav.mesh;
        let [start, end] = [mesh.tiles().locate(from)?, mesh.tiles().locate(to)?].map(|point| point.pos);
        let max_cost = stretch * from.distance(to) + extra * self.physics.class.size();
        let mut legs =
            mesh.path(start, end, &MeshOptions { max_cost, is_taut: true, ..MeshOptions::WALKS }).ok()?.legs;
        legs.last_mut()?.to = to;
        Some(legs)
    }

    #[inline]
    fn footing_at(&self, point: MeshPoint) -> Footing {
        Footing { at: ZonedPos { pos: point.pos, ..self.here.at }, polygon: Some(point.polygon) }
    }

    fn sweep(&self, motion: Vec2) -> Option<Footing> {
        let from = self.here.at.pos;
        let is_in_sweep = self.physics.fixture_states.is_live()
            && self.physics.hazards(from).contains(Contents::SWEPT)
            && self.physics.is_on_fixed_floor(from);
        let amid_movers = is_in_sweep.then(|| self.physics.amid_movers());
        let physics = amid_movers.as_ref().unwrap_or(self.physics);
        let pos = physics.walk_step(from, from.truncate() + motion).ok()?;
        // A body that is on a ledge's edge already may only step back from it.
        let is_safe = physics.is_secure(pos) || {
            let secure = physics.away_from_edges(from);
            horizontal_distance(pos, secure) < horizontal_distance(from, secure)
        };
        if is_safe { self.in_zones(pos) } else { None }
    }
}

/// A motion, and then those to try in its place, best first: along an axis, or turned halfway to a side.
#[inline]
pub fn slides(motion: Vec2) -> impl Iterator<Item = Vec2> {
    let [long, short] =
        if motion.x.abs() >= motion.y.abs() { [Vec2::X, Vec2::Y] } else { [Vec2::Y, Vec2::X] };
    let turned = [1.0, -1.0].map(|side| (motion + motion.perp() * side) / 2.0);
    let others = [motion * long, motion * short, turned[0], turned[1]];
    [motion]
        .into_iter()
        .chain(others.into_iter().filter(move |&slide| slide != Vec2::ZERO && slide != motion))
}
