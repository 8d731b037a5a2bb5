//! The crossings that jump pads, teleporters, lifts, ladders and doors make.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::Crossing;
use super::water::swims;
use crate::body::{Leg, Move, Proof, prove_by_fixture, prove_straight, prove_through};
use crate::geometry::{Aabb, Vec3, across, between, raised};
use crate::level::{Drive, Mover};
use crate::nav::grid::Pathfinder;
use crate::nav::grid::zones::{Cell, Layer};

/// In body widths: how far from a fixture its ends are looked for, and how far is best.
const SEARCH: f64 = 4.0;
const STAND_OFF: f64 = 1.5;
/// How many floors a body tries to steer to, besides the one that it would land on.
const MOST_LANDINGS: usize = 12;

/// Every one in the level, whether or not a body can get to it. Swims are among them.
pub fn fixture_crossings(grid: &Pathfinder) -> Vec<Crossing> {
    let physics = &grid.physics().unobstructed();
    let fixtures = &physics.level.fixtures;
    let triggers: Vec<_> = physics.triggers().collect();
    let mut all: Vec<_> =
        triggers.into_par_iter().flat_map_iter(|(bounds, by)| throws(grid, bounds, by)).collect();
    let (lifts, doors): (Vec<_>, Vec<_>) =
        fixtures.movers.iter().partition(|mover| mover.drive == Drive::Lift);
    let shaft = |lift: &Mover| {
        let Aabb { min, max } = lift.shape.bounds;
        Aabb { min: min.with_z(lift.shape.deck().z), max: max + lift.travel }
    };
    let shafts = lifts.into_iter().map(shaft).chain(fixtures.ladders.iter().copied());
    let pairs: Vec<_> = shafts.flat_map(|bounds| floors_along(grid, bounds)).collect();
    all.par_extend(
        pairs
            .into_par_iter()
            .filter_map(|[from, to]| Some(crossing(from, to, prove_by_fixture(physics, from, to)?))),
    );
    let pairs: Vec<_> = doors.into_iter().flat_map(|door| sides_of(grid, door.shape.bounds)).collect();
    let through = |[from, to]: [Vec3; 2]| {
        Some(crossing(
            from,
            to,
            prove_straight(physics, from, to).ok().filter(|proof| proof.by == Move::Door)?,
        ))
    };
    all.par_extend(pairs.into_par_iter().filter_map(through));
    all.extend(swims(grid));
    all
}

pub(super) fn crossing(from: Vec3, to: Vec3, Proof { by, seconds }: Proof) -> Crossing {
    Crossing { leg: Leg { from, to, by }, seconds }
}

/// The free cells in a box, for each stretch of floor and storey, with the least `misfit` first.
pub(super) fn floors_in(grid: &Pathfinder, bounds: Aabb, misfit: impl Fn(Vec3) -> f64) -> Vec<Vec<Vec3>> {
    let (zones, class) = (&grid.zones, &grid.physics().class);
    let [low, high] = [bounds.min, bounds.max].map(|corner| zones.cells.under(corner.truncate()));
    let mut floors = BTreeMap::<_, Vec<_>>::new();
    for zone in zones.reaching(low, high) {
        let [first, last] = zones.all()[zone as usize].bounds();
        let cells = between(low.max(first), high.min(last)).map(|at| Cell { zone, at });
        for cell in cells.filter(|&cell| zones.has(Layer::Free, cell)) {
            let pos = zones.middle(cell);
            if bounds.contains(pos) {
                let storey = (pos.z / (2.0 * class.height.max(class.size()))).floor() as i64;
                floors.entry((zones.region(cell), storey)).or_default().push((misfit(pos), pos));
            }
        }
    }
    let mut floors: Vec<_> = floors.into_values().collect();
    floors.iter_mut().for_each(|floor| floor.sort_by(|a, b| a.0.total_cmp(&b.0)));
    floors.sort_by(|a, b| a[0].0.total_cmp(&b[0].0));
    floors.into_iter().map(|floor| floor.into_iter().map(|(_, pos)| pos).collect()).collect()
}

/// The best few spots of a floor that are well apart, each with room round it.
fn choices(grid: &Pathfinder, floor: &[Vec3], count: usize) -> Vec<Vec3> {
    let (physics, mut chosen) = (grid.physics(), Vec::<Vec3>::new());
    for &pos in floor {
        if chosen.len() < count && chosen.iter().all(|other| other.distance(pos) > 2.0 * physics.class.size())
        {
            chosen.push(pos);
        }
    }
    chosen.into_iter().map(|pos| physics.class.tidy(physics.eased(pos, physics.class.size() / 2.0))).collect()
}

/// The floors beside a fixture. The best spots are a little way off, and square on to it.
fn floors_beside(grid: &Pathfinder, bounds: Aabb) -> Vec<Vec<Vec3>> {
    let class = &grid.physics().class;
    let around =
        bounds.grown(Vec3::new(SEARCH * class.size(), SEARCH * class.size(), class.height + class.step));
    floors_in(grid, around, |pos| {
        let nearest = pos.clamp(bounds.min, bounds.max);
        2.0 * (across(pos, nearest) - STAND_OFF * class.size()).abs() + across(pos, bounds.centre())
    })
}

/// Both ways between each two floors that are at different heights beside a lift or a ladder.
fn floors_along(grid: &Pathfinder, bounds: Aabb) -> Vec<[Vec3; 2]> {
    let stops: Vec<_> =
        floors_beside(grid, bounds).iter().flat_map(|floor| choices(grid, floor, 3)).collect();
    let pairs = stops.iter().flat_map(|&from| stops.iter().map(move |&to| [from, to]));
    pairs.filter(|[from, to]| (from.z - to.z).abs() > grid.physics().class.climb()).collect()
}

fn sides_of(grid: &Pathfinder, door: Aabb) -> Vec<[Vec3; 2]> {
    let physics = grid.physics();
    let middle = raised(door.centre().with_z(door.min.z), physics.class.step);
    let lines = [Vec3::X, Vec3::Y].into_iter().flat_map(|axis| {
        let (span, aside) =
            (door.size().dot(axis) / 2.0 + STAND_OFF * physics.class.size(), (Vec3::ONE - axis).with_z(0.0));
        // One leaf of a double door may be too narrow by itself.
        [0.0, -0.5, 0.5]
            .map(|share| [-span, span].map(|offset| middle + aside * door.size() * share + axis * offset))
    });
    let ends = lines.filter_map(|[a, b]| {
        Some([physics.stand(a).ok()?, physics.stand(b).ok()?].map(|pos| physics.class.tidy(pos)))
    });
    ends.flat_map(|[a, b]| [[a, b], [b, a]]).collect()
}

/// From each floor beside a trigger: to where the body comes down, and to the floors that it can steer to.
fn throws(grid: &Pathfinder, trigger: Aabb, by: Move) -> Vec<Crossing> {
    let physics = &grid.physics().unobstructed();
    let (size, mut found) = (physics.class.size(), Vec::<Crossing>::new());
    for floor in floors_beside(grid, trigger) {
        let mut flights =
            choices(grid, &floor, 4).into_iter().filter_map(|from| Some((from, physics.flight(from, by)?)));
        let crossings = flights.find_map(|(from, flight)| {
            let (last, apex) =
                (*flight.track.last()?, *flight.track.iter().max_by(|a, b| a.z.total_cmp(&b.z))?);
            let mark = if flight.lands { last } else { apex };
            let drift = if let Move::Pad { .. } = by { 12.0 } else { 3.0 } * size;
            let around = Aabb::around([apex, mark, last.with_z(last.z.max(trigger.min.z))]).grown(Vec3::new(
                drift,
                drift,
                physics.class.step,
            ));
            let floors = floors_in(grid, around, |pos| pos.distance(mark));
            let reach = |floor: &Vec<Vec3>| {
                let mut ends = choices(grid, floor, 3)
                    .into_iter()
                    .filter(|to| to.distance(from) > SEARCH * size || to.z - from.z > physics.class.climb());
                ends.find_map(|to| Some(crossing(from, to, prove_through(physics, from, to, by, &flight)?)))
            };
            Some(Vec::from_iter(floors.iter().take(1 + MOST_LANDINGS).filter_map(reach)))
                .filter(|found| !found.is_empty())
        });
        found.extend(crossings.into_iter().flatten());
    }
    found
}
