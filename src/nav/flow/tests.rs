use glam::IVec2;
use pathfinding::prelude::dijkstra_all;

use super::boundary::LineOfSight;
use super::goals::Goals;
use super::queries::Flow;
use crate::geometry::{Footprint, NEIGHBORS, Vec2};
use crate::level::{ObstructionId, Paint};
use crate::nav::Nav;
use crate::nav::grid::CostedGrid;
use crate::nav::grid::zones::CostedZones;
use crate::nav::grid::zones::{Cell, GridPoint, Layer, POINT_CLEARANCE, Zones};
use crate::nav::grid::{Grid, PathGoal, ZonedPos};
use crate::nav::testing::painted_grid;
use crate::nav::testing::{nav, obstruct, obstruction, tile_nav, unobstruct};
use crate::testing::decked;

/// Rooms, scattered blocks or single cells, by the seed.
fn random_map(random: &mut fastrand::Rng) -> Nav {
    let side = 70;
    let mut walls = Vec::new();
    let (count, size) = [(14, 30), (60, 7), (700, 1), (6, 12)][random.usize(..4)];
    for _ in 0..count {
        let low = IVec2::new(random.i32(0..side), random.i32(0..side));
        let long = random.i32(0..size);
        let span = if size > 20 {
            IVec2::AXES[random.usize(..2)] * long
        } else {
            IVec2::new(long, random.i32(0..size))
        };
        walls.push([low, low + span]);
    }
    tile_nav(IVec2::splat(side), |at| walls.iter().any(|&[low, high]| at.clamp(low, high) == at))
}

fn add_obstruction(nav: &mut Nav, id: u64, random: &mut fastrand::Rng, cost: Option<f32>) {
    let center = Vec2::new(random.f64(), random.f64()) * 70.0;
    let size = Vec2::new(random.f64(), random.f64()) * 16.0;
    let mut site = obstruction(nav, id, Footprint::rectangle(center, size, random.f64() * 3.0), 0.0, None);
    site.paint = cost.map(|cost| Paint { cost, class: None });
    obstruct(nav, site);
}

fn goals_at(zones: &Zones, cells: &[Cell]) -> Goals {
    let goal = |&cell: &Cell| PathGoal::At(ZonedPos { pos: zones.center(cell), zone: Some(cell.zone) });
    Goals::new(goal(&cells[0]), cells[1..].iter().map(goal).collect())
}

fn free_cells(grid: &Grid) -> Vec<Cell> {
    grid.zones.cells_in(Layer::Free).collect()
}

/// The cheapest total from each cell that can reach a goal.
fn dijkstra_totals(zones: &CostedZones, goals: &[Cell]) -> Vec<(Cell, f64)> {
    let steps = |&to: &Option<Cell>| -> Vec<_> {
        let Some(to) = to else { return goals.iter().map(|&goal| (Some(goal), 0)).collect() };
        let step = |direction: IVec2| {
            let from = zones.neighbor(Layer::Free, to, direction)?;
            let sides =
                [direction.with_x(0), direction.with_y(0)].map(|side| zones.neighbor(Layer::Free, to, side));
            let brushed = sides.into_iter().flatten().filter(|_| direction.x * direction.y != 0);
            let unit_cost = brushed.chain([from]).map(|cell| zones.costs.of(cell)).fold(0.0, f64::max);
            Some((Some(from), (direction.as_dvec2().length() * unit_cost * 1e6) as u64))
        };
        NEIGHBORS.into_iter().filter_map(step).collect()
    };
    let found = dijkstra_all(&None, steps).into_iter();
    let mut totals: Vec<_> = found.map(|(cell, (_, total))| (cell.unwrap(), total as f64 / 1e6)).collect();
    totals.sort_by_key(|(cell, _)| cell.sort_key());
    totals
}

/// What it costs a point with no memory to get to a goal, in steps of a quarter of a cell.
fn follow(flow: &Flow, grid: &CostedGrid, goals: &Goals, from: Cell) -> f64 {
    let mut here = GridPoint::from(from);
    let mut cost = 0.0;
    for _ in 0..20_000 {
        let (target, _) = flow.steer_target(grid, goals, here.cell()).unwrap();
        if target.is_goal() && here.at == target.point.at {
            return cost;
        }
        let at = here.at.move_towards(target.point.at, 0.25);
        cost += at.distance(here.at) * grid.zones.costs.of(here.cell());
        here = match grid.zones.sweep(Layer::Free, here, at, POINT_CLEARANCE) {
            Some(zone) => GridPoint { zone, at },
            None => here.cell().into(),
        };
    }
    panic!("from {from:?}, it goes round and round at {here:?}")
}

/// The cost of following the field over the cheapest cost, summed over many starts.
fn cost_ratio(nav: &Nav, random: &mut fastrand::Rng, goal_count: usize, every: usize) -> f64 {
    let grid = &painted_grid(nav);
    let cells = free_cells(grid);
    let ends: Vec<_> = (0..goal_count).map(|_| *random.choice(&cells).unwrap()).collect();
    let goals = goals_at(&grid.zones, &ends);
    let totals = dijkstra_totals(&grid.zones, &ends);
    let reachable = cells.iter().filter(|&&cell| nav.flow.steer_target(grid, &goals, cell).is_ok());
    assert_eq!(reachable.count(), totals.len());
    let mut followed = 1.0;
    let mut best = 1.0;
    for (cell, total) in totals.into_iter().step_by(every) {
        followed += follow(&nav.flow, grid, &goals, cell);
        best += total;
    }
    followed / best
}

#[test]
fn every_cell_leads_to_a_goal_by_nearly_the_cheapest_path() {
    for seed in 0..12 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let found = cost_ratio(&random_map(random), random, 1 + seed as usize % 3, 3);
        assert!((0.9..=1.01).contains(&found), "seed {seed}: {found}");
    }
}

#[test]
fn paths_are_nearly_the_cheapest_over_painted_ground() {
    for seed in 0..12 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut nav = random_map(random);
        for (id, cost) in (1..).zip([0.4, 1.5, 3.0, 200.0].repeat(4)) {
            add_obstruction(&mut nav, id, random, Some(cost));
        }
        let found = cost_ratio(&nav, random, 1, 3);
        assert!((0.8..=1.02).contains(&found), "seed {seed}: {found}");
    }
}

#[test]
fn paths_are_nearly_the_cheapest_across_the_zones_of_two_floors() {
    for seed in 0..3 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let found = cost_ratio(&nav(decked(random)), random, 1, 67);
        assert!((0.9..=1.02).contains(&found), "seed {seed}: {found}");
    }
}

#[test]
fn an_answer_is_that_of_a_fresh_field_whatever_came_before() {
    for seed in 0..12 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut nav = random_map(random);
        let mut standing = Vec::new();
        nav.flow.cache_mut().set_cache_limit(if seed % 3 == 0 { 20_000 } else { usize::MAX });
        let grid = nav.grid().unwrap();
        let goals = goals_at(&grid.zones, &[*random.choice(&free_cells(grid)).unwrap()]);
        for turn in 0..10 {
            match random.u8(..4) {
                0 if !standing.is_empty() => unobstruct(&mut nav, standing.swap_remove(0)),
                kind => {
                    let cost = [None, None, Some(0.5), Some(4.0)][kind as usize];
                    add_obstruction(&mut nav, turn + 1, random, cost);
                    standing.push(ObstructionId(turn + 1));
                }
            }
            let grid = &painted_grid(&nav);
            let cells = free_cells(grid);
            for cell in (0..1 + turn % 3 * 12).map(|_| *random.choice(&cells).unwrap()) {
                let fresh = Flow::new(usize::MAX).steer_target(grid, &goals, cell).ok();
                let kept = nav.flow.steer_target(grid, &goals, cell).ok();
                assert_eq!(kept, fresh, "seed {seed}, turn {turn}, {cell:?}");
            }
        }
    }
}

#[test]
fn a_cell_is_in_sight_if_all_of_it_sees_the_goal_and_never_if_its_center_does_not() {
    for seed in 0..12 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let nav = random_map(random);
        let grid = &painted_grid(&nav);
        let cells = free_cells(grid);
        let goal = *random.choice(&cells).unwrap();
        let goals = goals_at(&grid.zones, &[goal]);
        for cell in cells {
            let Ok((target, sight)) = nav.flow.steer_target(grid, &goals, cell) else { continue };
            let is_seen = grid.physics().sees(grid.zones.center(cell), grid.zones.center(goal));
            let steers_for_goal = is_seen && target.point == goal.into();
            assert!(sight != LineOfSight::Clear || steers_for_goal, "seed {seed}: {cell:?}");
            let has_room = grid.zones.is_sweep_clear(cell.into(), goal.into(), 0.5);
            assert!(sight == LineOfSight::Clear || !has_room, "seed {seed}: {cell:?}");
        }
    }
}
