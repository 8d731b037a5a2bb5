//! The ways out of an obstruction that has been put on a body, down from its top, or off the site of one that is planned;
//! and the way out of a mover's path.

use std::f64::consts::TAU;

use super::context::{BotView, move_in_zones, room_grid};
use crate::body::{Class, Leg, Move};
use crate::geometry::{SortByNumber, Vec2, Vec3, path_length};
use crate::level::{Mover, Obstruction};
use crate::nav::grid::{Path, ZonedPos};
use crate::waypoints::{Route, Router};

/// The number of directions that are tried.
const DIRECTIONS: u32 = 12;
/// A way that meets a wall turns along it by one of these angles, in radians, and may turn so many times.
const TURNS: [f64; 6] = [0.4, -0.4, 0.8, -0.8, 1.2, -1.2];
const MAX_TURNS: usize = 8;
/// In body widths: the length of a step, and how far past the obstruction a way may go to find a spot that is wanted.
const STRIDE: f64 = 0.5;
const MAX_OVERRUN: f64 = 12.0;
/// In skins, how far under its feet a body looks for an obstruction that it stands on.
const FOOTING_DEPTH: f64 = 4.0;
/// A drop off an obstruction is slow, so that it lands near.
const DROP_SPEED_SHARE: f64 = 0.3;

/// The corners of a walk, from the body to a spot that is clear.
pub struct WayOut(Vec<ZonedPos>);

impl WayOut {
    pub fn end(&self) -> ZonedPos {
        self.0[self.0.len() - 1]
    }

    pub fn route(&self, class: &Class) -> Route {
        Route::from_path(class, &Path::walk(self.0.clone()))
    }

    pub fn length(&self) -> f64 {
        path_length(&self.0.iter().map(|corner| corner.pos).collect::<Vec<_>>())
    }
}

/// A way in each direction that has one, to the first spot that is clear of all obstructions and `is_wanted`.
pub fn ways_out(
    bot: &BotView,
    router: Router,
    site: &Obstruction,
    is_wanted: impl Fn(ZonedPos) -> bool,
) -> Vec<WayOut> {
    let physics = bot.physics;
    let stride = STRIDE * physics.class.size();
    let padded = physics.hull.with_width(physics.class.size() + 2.0 * physics.class.cell());
    let is_outside = |pos: Vec3| {
        !site.blocks_at(&padded, pos) && physics.level.obstructions().blocking_at(&padded, pos).is_none()
    };

    let step = |from: ZonedPos, direction: Vec2| {
        let pos = physics.walk_step(from.pos, from.pos.truncate() + direction * stride).ok()?;
        // A body swings wide at a turn, so a way keeps off a ledge's very edge.
        if physics.is_secure(pos) || !physics.is_secure(from.pos) {
            move_in_zones(room_grid(router), from, pos)
        } else {
            None
        }
    };
    let march = |mut direction: Vec2| {
        let mut corners = vec![bot.zoned_pos(); 2];
        let mut overrun = 0.0;
        while overrun < MAX_OVERRUN && corners.len() < MAX_TURNS + 2 {
            let here = corners.pop()?;
            let next = step(here, direction).or_else(|| {
                corners.push(here);
                let mut turned = TURNS.into_iter().map(|angle| direction.rotate(Vec2::from_angle(angle)));
                let (way, next) = turned.find_map(|way| Some((way, step(here, way)?)))?;
                direction = way;
                Some(next)
            })?;
            corners.push(next);
            if is_outside(next.pos) {
                if physics.is_secure(next.pos) && is_wanted(next) {
                    corners.dedup();
                    return Some(WayOut(corners));
                }
                overrun += STRIDE;
            }
        }
        None
    };
    directions_from(site, bot.body.pos).filter_map(march).collect()
}

/// The shortest drop to safe floor, for a body that has landed on top of an obstruction.
pub fn way_down(bot: &BotView) -> Option<Leg> {
    let (physics, from) = (bot.physics, bot.body.pos);
    let obstructions = physics.level.obstructions();
    let below = |pos: Vec3| pos - Vec3::Z * FOOTING_DEPTH * physics.hull.skin;
    let perch = obstructions.blocking_at(&physics.hull, below(from))?;
    if physics.unobstructed().floor_below(from, 0.0).is_some() {
        return None;
    }
    let stride = STRIDE * physics.class.size();
    let padded = physics.hull.with_width(physics.class.size() + 2.0 * stride);
    let landing = |direction: Vec2| {
        let mut points = (1..).map(|strides| from + direction.extend(0.0) * stride * f64::from(strides));
        let edge = points.find(|&pos| obstructions.blocking_at(&padded, below(pos)).is_none())?;
        let floor = physics.floor_below(edge, perch.height + physics.class.step)?;
        let is_clear = physics.sweep(from, edge - from).1.is_none();
        physics.stand(floor).ok().filter(|_| is_clear)
    };
    let to =
        directions_from(&perch, from).filter_map(landing).min_by_key(|to| to.distance(from).to_bits())?;
    Some(Leg { from, to, movement: Move::Drop { speed_share: DROP_SPEED_SHARE } })
}

/// The shortest walk to the navmesh, for a body on floor that a lift or a platform passes over.
pub fn way_out_of_sweep(bot: &BotView, router: Router) -> Option<Leg> {
    let (from, mesh) = (bot.body.pos, &router.nav.mesh);
    let hull = &bot.physics.hull;
    let is_in_path = |mover: &Mover| {
        mover.swept.expanded(hull.half_size + bot.physics.class.step).contains(hull.center(from))
    };
    if !bot.physics.level.fixtures.movers.iter().any(is_in_path) || mesh.stand(from).is_ok() {
        return None;
    }
    let physics = router.physics().amid_movers();
    let size = physics.class.size();
    let mut spots: Vec<_> =
        mesh.tiles().points_near(from.truncate(), MAX_OVERRUN * size).map(|it| it.pos).collect();
    spots.sort_by_number(|spot| spot.distance(from));
    let is_walk = |to: &Vec3| {
        let strides = (from.distance(*to) / (STRIDE * size)).ceil().max(1.0);
        let mut points =
            (1..=strides as u32).map(|index| from.lerp(*to, f64::from(index) / strides).truncate());
        points
            .try_fold(from, |feet, point| physics.walk_step(feet, point))
            .is_ok_and(|end| (end.z - to.z).abs() <= physics.class.step)
    };
    let to =
        spots.into_iter().map(|spot| router.physics().away_from_walls(spot, size / 2.0)).find(is_walk)?;
    Some(Leg { from, to, movement: Move::Walk })
}

/// All round, starting with the one that leads straight out of an obstruction.
fn directions_from(site: &Obstruction, pos: Vec3) -> impl Iterator<Item = Vec2> {
    let (_, outward) = site.footprint.distance_and_normal(pos.truncate());
    (0..DIRECTIONS)
        .map(move |turn| outward.rotate(Vec2::from_angle(TAU * f64::from(turn) / f64::from(DIRECTIONS))))
}

/// The shortest way to ground that is open, and not a yard that the obstructions have closed.
pub fn way_to_open_ground(mut ways: Vec<WayOut>, router: Router) -> Option<WayOut> {
    /// In square body widths, the floor that counts as open.
    const OPEN_AREA: f64 = 1024.0;
    let tiles = router.nav.mesh.tiles();
    let enough = OPEN_AREA * router.class().size().powi(2);
    let area =
        |way: &WayOut| tiles.locate(way.end().pos).map_or(0.0, |end| tiles.island_area(end.polygon, enough));
    ways.sort_by_number(|way| way.length());
    let mut best: Option<(f64, WayOut)> = None;
    for way in ways {
        let area = area(&way);
        if best.as_ref().is_none_or(|&(known, _)| area > 2.0 * known) {
            best = Some((area, way));
        }
        if area >= enough {
            break;
        }
    }
    best.map(|(_, way)| way)
}
