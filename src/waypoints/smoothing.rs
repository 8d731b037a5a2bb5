//! Cutting the corners of a route. Only walks are changed: drops and jumps are travelled just as they were proved.

use std::cell::OnceCell;

use smallvec::SmallVec;

use super::route::{Route, Stage};
use crate::body::{Leg, Move};
use crate::geometry::Vec3;
use crate::level::Patch;
use crate::nav::costs::{Costs, LocalCosts};
use crate::nav::mesh::{LinkKinds, MeshOptions, NavMesh, ROUNDING, Tiles, bounds_of_legs};
use crate::nav::navcells::string_pull;

/// A corner is sharp if the way round it is this many times as long as the straight line.
const SHARP_RATIO: f64 = 1.15;
/// An earlier turn is placed to within one of this many parts of its leg.
const TURN_PRECISION: f64 = 32.0;
/// What rounding the costs of a run of links may come to.
const ROUNDING_SECONDS: f64 = 1e-3;

/// Leaving the links has to bring a walk down to this share of its price.
const WORTHWHILE_SHARE: f64 = 0.9;

/// Judges whether a walk may take the place of some stages: it must cost no more, and pass nothing that is avoided.
pub struct CutJudge<'a> {
    tiles: &'a Tiles,
    costs: &'a Costs<'a>,
    local: LocalCosts,
    ends: [Vec3; 2],
}

impl<'a> CutJudge<'a> {
    pub fn new(tiles: &'a Tiles, costs: &'a Costs<'a>, route: &Route) -> Self {
        let local = if costs.is_plain() {
            LocalCosts::default()
        } else {
            costs.without_avoided().with_margin().near(bounds_of_legs(route.legs()))
        };
        Self { tiles, costs, local, ends: [route.start, route.end()] }
    }

    pub fn price(&self, stages: &[Stage]) -> f64 {
        stages.iter().map(|stage| stage.price(self.tiles, &self.local)).sum()
    }

    /// `old_price` is that of the stages that are to go.
    pub fn allows(&self, new: &[Stage], old_price: impl FnOnce() -> f64) -> bool {
        let is_as_cheap = || {
            let (price, plain) = (self.price(new), new.iter().map(|stage| stage.cost.seconds()).sum());
            price <= plain && self.costs.min_rate() >= 1.0
                || price <= old_price() * ROUNDING + ROUNDING_SECONDS
        };
        (self.local.is_plain() || is_as_cheap()) && !self.passes_avoided(new)
    }

    pub fn meets_forbidding_ground(&self) -> bool {
        self.local.areas().any(|area| area.patch.is_forbidding())
    }

    fn passes_avoided(&self, stages: &[Stage]) -> bool {
        stages.iter().any(|stage| self.tiles.passes_avoided(self.costs, &stage.leg, self.ends))
    }
}

fn runs_of_walks(stages: &[Stage]) -> impl Iterator<Item = &[Stage]> {
    stages.chunk_by(|a, b| a.leg.movement == Move::Walk && b.leg.movement == Move::Walk)
}

/// Bends each walk round the dear ground that it crosses, where that is well worth it.
pub fn skirt_dear_ground(judge: &CutJudge, stages: &[Stage]) -> Vec<Stage> {
    let CutJudge { tiles, costs, .. } = *judge;
    let (class, priced) = (&tiles.physics.class, costs.without_avoided().with_margin());
    let mut result = Vec::with_capacity(stages.len());
    for stage @ &Stage { leg: Leg { from, to, movement }, .. } in stages {
        let walks = |bends: &[Vec3]| -> SmallVec<[Stage; 7]> {
            let ends = || [from].into_iter().chain(bends.iter().copied()).chain([to]);
            ends().zip(ends().skip(1)).map(|(from, to)| Stage::walk(class, from, to)).collect()
        };
        let price = |local: &LocalCosts, bends: &[Vec3]| {
            let walks = walks(bends);
            if judge.passes_avoided(&walks) {
                f64::INFINITY
            } else {
                walks.iter().map(|walk| walk.price(tiles, local)).sum()
            }
        };
        let patch = (movement == Move::Walk).then(|| judge.local.dearest_between(&[from, to])).flatten();
        let way = patch.and_then(|patch| tiles.skirt(&priced, patch, [from, to], price));
        match way.filter(|(price, _)| *price < WORTHWHILE_SHARE * judge.price(&[*stage])) {
            Some((_, bends)) => result.extend(walks(&bends)),
            None => result.push(*stage),
        }
    }
    result
}

/// Replaces each run of walks that still crosses forbidding ground with the navmesh's way, if that is well worth it. That
/// takes as long as some tens of routes.
pub fn shun_forbidding_ground(
    mesh: &NavMesh,
    judge: &CutJudge,
    kinds: LinkKinds,
    stages: &[Stage],
) -> Vec<Stage> {
    let class = &mesh.physics().class;
    let mut result = Vec::with_capacity(stages.len());
    for run in runs_of_walks(stages) {
        let (from, to) = (run[0].leg.from, run[run.len() - 1].leg.to);
        let corners: Vec<_> = [from].into_iter().chain(run.iter().map(|stage| stage.leg.to)).collect();
        if run[0].leg.movement != Move::Walk
            || !judge.local.dearest_between(&corners).is_some_and(Patch::is_forbidding)
        {
            result.extend(run);
            continue;
        }
        let max_price = WORTHWHILE_SHARE * judge.price(run);
        let options = MeshOptions {
            costs: Some(judge.costs),
            kinds,
            max_cost: max_price * class.speed,
            ..MeshOptions::ANY_MOVE
        };
        let way = mesh.path(from, to, &options).ok().map(|path| Route::from_mesh(class, &path));
        match way.filter(|way| CutJudge::new(judge.tiles, judge.costs, way).price(&way.stages) <= max_price) {
            Some(way) => result.extend(way.stages),
            None => result.extend(run),
        }
    }
    result
}

/// Straightens each run of walks, by string pulling.
pub fn cut_corners(judge: &CutJudge, stages: &[Stage]) -> Vec<Stage> {
    let tiles = judge.tiles;
    let mut result = Vec::with_capacity(stages.len());
    for run in runs_of_walks(stages) {
        if let [only] = run {
            result.push(*only);
            continue;
        }
        let ends = [run[0].leg.from].into_iter().chain(run.iter().map(|stage| stage.leg.to));
        let points: Vec<_> = ends.map(|pos| (pos, tiles.locate(pos))).collect();
        let prices = vec![OnceCell::new(); if judge.local.is_plain() { 0 } else { run.len() }];
        let price = |index: usize| *prices[index].get_or_init(|| judge.price(&run[index..=index]));
        let walk = |from: usize, to: usize| Stage::walk(&tiles.physics.class, points[from].0, points[to].0);
        let can_walk = |from: usize, to: usize| {
            points[from].1.zip(points[to].1).is_some_and(|(from, to)| tiles.is_straight_walk(from, to))
                && judge.allows(&[walk(from, to)], || (from..to).map(price).sum())
        };
        for &[from, to] in string_pull(points.len(), can_walk).array_windows() {
            if to == from + 1 {
                result.push(run[from]);
            } else {
                result.push(walk(from, to));
            }
        }
    }
    result
}

/// Moves the first and last corners towards the route's ends, since an end may have joined a
/// waypoint that is well out of its way.
pub fn tighten_end_corners(mesh: &NavMesh, judge: &CutJudge, stages: &mut [Stage]) {
    let class = &mesh.physics().class;
    for (index, is_last) in [(0, false), (stages.len().saturating_sub(2), true)] {
        if let Some([first, second]) = stages.get_mut(index..index + 2)
            && first.leg.movement == Move::Walk
            && second.leg.movement == Move::Walk
        {
            let mut points = [first.leg.from, first.leg.to, second.leg.to];
            if is_last {
                points.reverse();
            }
            if let Some(corner) = earlier_turn(mesh, points) {
                let new =
                    [Stage::walk(class, first.leg.from, corner), Stage::walk(class, corner, second.leg.to)];
                if judge.allows(&new, || judge.price(&[*first, *second])) {
                    [*first, *second] = new;
                }
            }
        }
    }
}

/// A point before a sharp corner from which the body can already walk to the end, if that saves much.
fn earlier_turn(mesh: &NavMesh, [from, corner, to]: [Vec3; 3]) -> Option<Vec3> {
    let tiles = mesh.tiles();
    let size = tiles.physics.class.size();
    let length = |turn: Vec3| from.distance(turn) + turn.distance(to);
    if length(corner) <= SHARP_RATIO * from.distance(to) + size {
        return None;
    }
    let (mut blocked, end) = (tiles.locate(from)?, tiles.locate(to)?);
    let mut clear = corner;
    while blocked.pos.truncate().distance(clear.truncate()) > size.max(from.distance(corner) / TURN_PRECISION)
    {
        let (halfway, true) = tiles.walk_towards(blocked, blocked.pos.midpoint(clear).truncate()) else {
            break;
        };
        if tiles.is_straight_walk(halfway, end) {
            clear = halfway.pos;
        } else {
            blocked = halfway;
        }
    }
    (length(clear) + size < length(corner)).then_some(clear)
}
