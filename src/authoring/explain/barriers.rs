//! The obstruction or the fixture that keeps a route off a way, in words.
//!
//! The way is found again with no obstructions and every fixture at the body's service. What stands on that way is to blame.

use super::comparer::Comparer;
use super::through::{passing_distance, stand_at_or_above};
use crate::body::{FixtureStates, Leg, Move, Physics};
use crate::bots::Via;
use crate::geometry::{Vec3, round_for_display};
use crate::nav::access::{Access, Impassable};
use crate::nav::grid::ZonedPos;
use crate::nav::mesh::MeshError;
use crate::waypoints::Route;
use crate::world::ClassNav;

/// A barrier is to blame if it makes a way take this many times as long, and so many seconds more.
const MIN_STRETCH: f64 = 1.05;
const MIN_SECONDS: f64 = 0.3;

/// The same question, in the level as it would be with no barriers.
struct Unbarred<'a> {
    barred: Comparer<'a>,
    /// `None` if there are no obstructions to do without.
    copy: Option<ClassNav>,
    /// No fixture is locked in these, and none waits for a button.
    states: FixtureStates,
}

impl Comparer<'_> {
    /// What keeps the route, if there is one, from a quicker way; or what leaves no way at all.
    pub fn describe_barrier(&self, ends: [ZonedPos; 2], route: Option<&Route>) -> Option<String> {
        let free = Unbarred::new(*self)?.way(&ends)?;
        let Some(route) = route else {
            return Some(format!(
                "There would be a way, but {}.",
                self.barrier_on(&free, ends[1].pos, None)?
            ));
        };
        // A route that goes to a button first says so in its legs.
        let plain = self
            .plain_way(ends, self.options)
            .filter(|plain| is_much_longer(plain, &free) && !has_button(plain))?;
        let barrier = self.barrier_on(&free, ends[0].pos, Some(&plain))?;
        Some(format!(
            "A way that is {} s shorter is shut: {barrier}.",
            round_for_display(route.seconds() - free.seconds())
        ))
    }

    /// Why a route misses a point, if a barrier is the cause.
    pub fn blame_barrier(&self, [from, point, to]: [ZonedPos; 3], route: Option<&Route>) -> Option<String> {
        let navcells = &self.class_nav.nav.navcells;
        let unbarred = Unbarred::new(*self)?;
        let bare = navcells.unobstructed();
        let point = ZonedPos { pos: stand_at_or_beside(&bare.physics, point.pos)?, ..point };
        if route.is_some_and(|route| passing_distance(navcells, route, point.pos).is_some()) {
            return None;
        }
        let passes = |way: &Route| passing_distance(&bare, way, point.pos).is_some();
        let is_turned_aside = || self.plain_way([from, to], self.options).is_none_or(|plain| !passes(&plain));
        let barred = self.plain_way_by(&[from, point, to], self.options);
        let free =
            unbarred.way(&[from, to]).filter(|free| passes(free) && is_turned_aside()).or_else(|| {
                let free = unbarred.way(&[from, point, to])?;
                barred.as_ref().is_none_or(|barred| is_much_longer(barred, &free)).then_some(free)
            })?;
        let barrier = self.barrier_on(&free, point.pos, barred.as_ref())?;
        let verdict = match route.map(|route| route.seconds() - free.seconds()) {
            Some(saved) if saved >= MIN_SECONDS => {
                format!(" But for that, it would save {} s.", round_for_display(saved))
            }
            Some(saved) if saved <= -MIN_SECONDS => {
                format!(" Even without that, it would take {} s longer.", round_for_display(-saved))
            }
            _ => String::new(),
        };
        let place = bare.physics.level.frame.format_position(point.pos);
        Some(format!("Why not through {place}? On that way, {barrier}.{verdict}"))
    }

    /// A clause for the barrier on a `free` way that is nearest to a position. `barred` is the way that there is in its place.
    fn barrier_on(&self, free: &Route, near: Vec3, barred: Option<&Route>) -> Option<String> {
        let navcells = &self.class_nav.nav.navcells;
        let (physics, level) = (&navcells.physics, &navcells.physics.level);
        let mut barriers = Vec::new();
        for leg in free.legs() {
            let obstructions =
                level.obstructions().near(leg.from.truncate(), leg.to.truncate(), physics.class.size());
            for site in obstructions.iter().filter(|site| navcells.hits_obstruction(leg, site)) {
                barriers.push((
                    site.pos(),
                    format!("the obstruction at {} is in the way", level.frame.format_position(site.pos())),
                ));
            }
            for id in physics.fixtures_on(leg) {
                let words = match self.access.refusal(&level.fixtures, id) {
                    Some(cause) => Some(Impassable { id, cause }.describe_cause(&level.fixtures)),
                    None if self.access.shut(&level.fixtures).contains(id) => {
                        self.describe_button(leg, free.start, barred)
                    }
                    None => None,
                };
                let name = level.fixtures.describe(id);
                barriers
                    .extend(words.map(|words| (leg.from, format!("the body needs {name}, which {words}"))));
            }
        }
        barriers.into_iter().min_by_key(|(pos, _)| pos.distance(near).to_bits()).map(|(_, words)| words)
    }

    /// The words that follow the name of a fixture that waits for a button, which is on a leg of a way from `start`.
    fn describe_button(&self, leg: &Leg, start: Vec3, barred: Option<&Route>) -> Option<String> {
        let physics = self.class_nav.physics();
        let fixtures = &physics.level.fixtures;
        if !physics.fixtures_on(leg).into_iter().any(|id| physics.needs_press(id, leg)) {
            return None;
        }
        if let Err(MeshError::Impassable(fixture)) =
            self.router().mesh_route(self.access, [start, leg.to], self.options, false)
        {
            return Some(fixture.describe_cause(fixtures));
        }
        let pressing =
            barred.into_iter().flat_map(Route::legs).find(|leg| matches!(leg.movement, Move::Button { .. }));
        let button = pressing.and_then(|leg| physics.fixtures_on(leg).first().copied());
        Some(format!(
            "works only after a walk to {}",
            button.map_or("its button".into(), |id| fixtures.describe(id))
        ))
    }
}

impl<'a> Unbarred<'a> {
    /// `None` if nothing could be a barrier.
    fn new(barred: Comparer<'a>) -> Option<Self> {
        let level = &barred.class_nav.physics().level;
        let copy = (!level.obstructions().is_empty()).then(|| barred.class_nav.copy_into(level.bare_copy()));
        let has_shut_fixture = !barred.access.shut(&level.fixtures).is_empty();
        (copy.is_some() || has_shut_fixture).then(|| Self { barred, copy, states: FixtureStates::default() })
    }

    /// By the same means; or over the floor, if the waypoints give none.
    fn way(&self, points: &[ZonedPos]) -> Option<Route> {
        let access = Access { states: &self.states, ..self.barred.access };
        let free = Comparer {
            class_nav: self.copy.as_ref().unwrap_or(self.barred.class_nav),
            access,
            ..self.barred
        };
        let options = self.barred.options;
        free.plain_way_by(points, options).or_else(|| {
            let over_floor = Comparer { via: Via::over_floor(free.router()), ..free };
            (free.via == Via::Waypoints).then(|| over_floor.plain_way_by(points, options))?
        })
    }
}

/// No body can stand in a shut door, and that is just where one asks.
fn stand_at_or_beside(physics: &Physics, pos: Vec3) -> Option<Vec3> {
    let offsets = [Vec3::ZERO, Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y];
    offsets
        .into_iter()
        .find_map(|offset| stand_at_or_above(physics, pos + 1.5 * physics.class.size() * offset).ok())
}

fn is_much_longer(way: &Route, than: &Route) -> bool {
    way.seconds() > MIN_STRETCH * than.seconds() + MIN_SECONDS
}

fn has_button(way: &Route) -> bool {
    way.legs().any(|leg| matches!(leg.movement, Move::Button { .. }))
}
