//! Which fixtures a leg depends on. A link does not store them, so that its file outlives a change of names.

use smallvec::SmallVec;

use super::leg::{Leg, Move};
use super::ride::dock;
use crate::body::physics::Physics;
use crate::geometry::{Aabb, Vec3, offset_up};
use crate::level::{Activation, Fixture, FixtureId, Mover, MoverKind};

impl Physics {
    pub fn fixtures_on(&self, leg: &Leg) -> SmallVec<[FixtureId; 2]> {
        let nearest =
            |is_wanted: fn(Fixture) -> bool| self.nearest_fixture(leg.aim(), is_wanted).into_iter().collect();
        match leg.movement {
            Move::Door | Move::Break => self
                .level
                .fixtures
                .movers()
                .filter(|(_, mover)| self.bars(mover, leg))
                .map(|(id, _)| id)
                .collect(),
            Move::Lift { .. } | Move::Platform { .. } => self.fixtures_on_ride(leg),
            Move::Button { .. } => {
                nearest(|it| matches!(it, Fixture::Mover(mover) if !mover.targets.is_empty()))
            }
            Move::Pad { .. } => nearest(|it| matches!(it, Fixture::Pad(_))),
            Move::Teleport { .. } => nearest(|it| matches!(it, Fixture::Teleporter(_))),
            Move::Ladder { .. } => nearest(|it| matches!(it, Fixture::Ladder(_))),
            Move::Swim => {
                let around = Aabb::from_points([leg.from, leg.to]);
                let waters = self.level.fixtures.all().filter(|(_, it)| matches!(it, Fixture::Water(_)));
                waters.filter(|(_, water)| water.bounds().intersects(around)).map(|(id, _)| id).collect()
            }
            _ => SmallVec::new(),
        }
    }

    /// The deck; and then the doors between it and its two landings.
    fn fixtures_on_ride(&self, leg: &Leg) -> SmallVec<[FixtureId; 2]> {
        let fixtures = &self.level.fixtures;
        let is_deck = |it: Fixture| matches!(it, Fixture::Mover(mover) if mover.has_deck());
        let Some(deck) = self.nearest_fixture(leg.aim(), is_deck) else { return SmallVec::new() };
        let is_at_landing = |door: &Mover, end: Vec3| {
            let aboard = || (leg.aim() + dock(&fixtures.movers[deck.0], end)).with_z(end.z);
            door.bounds.intersects(
                fixtures.movers[deck.0].swept.union(Aabb::from_points([end])).expanded(self.hull.half_size),
            ) && self.meets(door, &Leg { from: end, to: aboard(), ..*leg }).is_some()
        };
        let doors = fixtures.movers().filter(|&(id, door)| {
            id != deck
                && door.kind == MoverKind::Door
                && [leg.from, leg.to].iter().any(|&end| is_at_landing(door, end))
        });
        [deck].into_iter().chain(doors.map(|(id, _)| id)).collect()
    }

    /// Whether a button has to be pressed before the body sets out on a leg, for one of the leg's fixtures to work.
    pub fn needs_press(&self, id: FixtureId, leg: &Leg) -> bool {
        let fixtures = &self.level.fixtures;
        let Some(mover) = fixtures.movers.get(id.0).filter(|it| it.is_remote() && !it.rests_open) else {
            return false;
        };
        let is_ride = matches!(leg.movement, Move::Lift { .. } | Move::Platform { .. });
        let halt =
            if is_ride { leg.aim() } else { leg.from.lerp(leg.to, self.meets(mover, leg).unwrap_or(0.0)) };
        let works_on_the_way = |id: FixtureId| {
            let button = &fixtures.movers[id.0];
            let is_touched = || {
                button.parts.iter().any(|part| part.shape.is_met_by(&self.touching_hull(), leg.from, halt))
            };
            if button.activation == Activation::Touch {
                is_touched()
            } else {
                is_ride && self.can_use(id, halt)
            }
        };
        !matches!(leg.movement, Move::Button { .. })
            && !fixtures.openers(id).iter().any(|it| works_on_the_way(it.id))
    }

    fn nearest_fixture(&self, point: Vec3, is_wanted: fn(Fixture) -> bool) -> Option<FixtureId> {
        // A small fixture may lie within the bounds of a large one.
        let distances =
            |bounds: Aabb| [bounds.nearest(point), bounds.center()].map(|it| it.distance(point).to_bits());
        let wanted = self.level.fixtures.all().filter(|&(_, fixture)| is_wanted(fixture));
        wanted.min_by_key(|(_, fixture)| distances(fixture.bounds())).map(|(id, _)| id)
    }

    /// Whether a mover has to open before a straight leg can be run: it is in the way, or is the bridge that the leg crosses.
    fn bars(&self, mover: &Mover, leg: &Leg) -> bool {
        let around =
            Aabb::from_points([leg.from, leg.to]).expanded(2.0 * self.hull.half_size + self.class.step);
        let is_bridge = || {
            let middle = leg.from.midpoint(leg.to);
            let is_under =
                |deck: Aabb| deck.contains_xy(middle) && (deck.max.z - middle.z).abs() <= self.class.step;
            mover.parts.iter().any(|part| is_under(part.bounds(part.motion.pose(1.0))))
                && !self.is_on_fixed_floor(middle)
        };
        matches!(mover.kind, MoverKind::Door | MoverKind::Breakable)
            && mover.swept.intersects(around)
            && (self.meets(mover, leg).is_some() || is_bridge())
    }

    /// The fraction of a straight leg at which a body meets a mover at rest, if it is too high to step onto.
    fn meets(&self, mover: &Mover, leg: &Leg) -> Option<f64> {
        let mut hull = self.hull;
        let step = self.class.step.min(hull.half_size.z);
        hull.half_size.z -= step / 2.0;
        let from = offset_up(leg.from, step);
        let fractions = mover.parts.iter().filter_map(|part| match part.shape.touches(&hull, from) {
            true => Some(0.0),
            false => part.shape.sweep(&hull, from, leg.to - leg.from).map(|contact| contact.fraction),
        });
        fractions.reduce(f64::min)
    }
}
