use glam::IVec2;
use pathfinding::prelude::dijkstra_all;

use super::goals::Goals;
use super::queries::Flow;
use super::sight::Sight;
use crate::geometry::{Footprint, NEIGHBOURS, Vec2};
use crate::level::{ObstructionId, Paint};
use crate::nav::Nav;
use crate::nav::grid::zones::{Cell, Layer, Station, Zones};
use crate::nav::grid::{Aim, Located, Pathfinder};
use crate::nav::testing::{nav, obstruct, obstruction, unobstruct};
use crate::testing::{decked, drawn};

/// Rooms, scattered blocks or specks, by the seed.
fn random_map(random: &mut fastrand::Rng) -> Nav {
    let (side, mut walls) = (70, Vec::new());
    let (count, size) = [(14, 30), (60, 7), (700, 1), (6, 12)][random.usize(..4)];
    for _ in 0..count {
        let (low, long) = (IVec2::new(random.i32(0..side), random.i32(0..side)), random.i32(0..size));
        let span = if size > 20 {
            IVec2::AXES[random.usize(..2)] * long
        } else {
            IVec2::new(long, random.i32(0..size))
        };
        walls.push([low, low + span]);
    }
    let is_wall = |at: IVec2| walls.iter().any(|&[low, high]| at.clamp(low, high) == at);
    let row = |y| String::from_iter((0..side).map(|x| if is_wall(IVec2::new(x, y)) { '@' } else { '.' }));
    let rows: Vec<_> = (0..side).map(row).collect();
    nav(drawn(&Vec::from_iter(rows.iter().map(String::as_str))))
}

fn put_up(nav: &mut Nav, id: u64, random: &mut fastrand::Rng, cost: Option<f32>) {
    let [centre, size] = [70.0, 16.0].map(|most| Vec2::new(random.f64(), random.f64()) * most);
    let mut site = obstruction(nav, id, Footprint::rectangle(centre, size, random.f64() * 3.0), 0.0, None);
    site.paint = cost.map(|cost| Paint { cost, class: None });
    obstruct(nav, site);
}

fn goals_at(zones: &Zones, cells: &[Cell]) -> Goals {
    let aim = |&cell: &Cell| Aim::At(Located { pos: zones.middle(cell), zone: Some(cell.zone) });
    Goals::new(aim(&cells[0]), cells[1..].iter().map(aim).collect())
}

fn free_cells(grid: &Pathfinder) -> Vec<Cell> {
    grid.zones.each(Layer::Free).collect()
}

/// The cheapest total from each cell that can reach a goal.
fn oracle(zones: &Zones, goals: &[Cell]) -> Vec<(Cell, f64)> {
    let steps = |&to: &Option<Cell>| -> Vec<_> {
        let Some(to) = to else { return goals.iter().map(|&goal| (Some(goal), 0)).collect() };
        let step = |way: IVec2| {
            let from = zones.neighbour(Layer::Free, to, way)?;
            let sides = [way.with_x(0), way.with_y(0)].map(|side| zones.neighbour(Layer::Free, to, side));
            let brushed = sides.into_iter().flatten().filter(|_| way.x * way.y != 0);
            let price = brushed.chain([from]).map(|cell| zones.costs.of(cell)).fold(0.0, f64::max);
            Some((Some(from), (way.as_dvec2().length() * price * 1e6) as u64))
        };
        NEIGHBOURS.into_iter().filter_map(step).collect()
    };
    let found = dijkstra_all(&None, steps).into_iter();
    let mut totals: Vec<_> = found.map(|(cell, (_, total))| (cell.unwrap(), total as f64 / 1e6)).collect();
    totals.sort_by_key(|(cell, _)| cell.rank());
    totals
}

/// What it costs a speck with no memory to get to a goal, in steps of a quarter of a cell.
fn follow(flow: &Flow, grid: &Pathfinder, goals: &Goals, from: Cell) -> f64 {
    let (mut here, mut cost) = (Station::from(from), 0.0);
    for _ in 0..20_000 {
        let (beacon, _) = flow.beacon(grid, goals, here.cell()).unwrap();
        if beacon.is_goal() && here.at == beacon.at.at {
            return cost;
        }
        let at = here.at.move_towards(beacon.at.at, 0.25);
        cost += at.distance(here.at) * grid.zones.costs.of(here.cell());
        here = match grid.zones.slide(Layer::Free, here, at, Station::SPECK) {
            Some(zone) => Station { zone, at },
            None => here.cell().into(),
        };
    }
    panic!("from {from:?}, it goes round and round at {here:?}")
}

/// The mean of the followed cost over the oracle's.
fn stretch(nav: &Nav, random: &mut fastrand::Rng, goal_count: usize, every: usize) -> f64 {
    let (flow, grid) = (&nav.flow, nav.grid().unwrap());
    let cells = free_cells(grid);
    let ends: Vec<_> = (0..goal_count).map(|_| *random.choice(&cells).unwrap()).collect();
    let (goals, totals) = (goals_at(&grid.zones, &ends), oracle(&grid.zones, &ends));
    let reachable = cells.iter().filter(|&&cell| flow.beacon(grid, &goals, cell).is_ok());
    assert_eq!(reachable.count(), totals.len());
    let sums = totals.into_iter().step_by(every).fold([1.0; 2], |[ours, best], (cell, total)| {
        [ours + follow(flow, grid, &goals, cell), best + total]
    });
    sums[0] / sums[1]
}

#[test]
fn every_cell_leads_to_a_goal_by_nearly_the_cheapest_way() {
    for seed in 0..12 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let found = stretch(&random_map(random), random, 1 + seed as usize % 3, 3);
        assert!((0.9..=1.01).contains(&found), "seed {seed}: {found}");
    }
}

#[test]
fn so_it_does_over_dear_and_cheap_ground() {
    for seed in 0..12 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut nav = random_map(random);
        for (id, cost) in (1..).zip([0.4, 1.5, 3.0, 200.0].repeat(4)) {
            put_up(&mut nav, id, random, Some(cost));
        }
        let found = stretch(&nav, random, 1, 3);
        assert!((0.8..=1.02).contains(&found), "seed {seed}: {found}");
    }
}

#[test]
fn so_it_does_across_the_zones_of_a_level_with_two_floors() {
    for seed in 0..3 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let found = stretch(&nav(decked(random)), random, 1, 67);
        assert!((0.9..=1.02).contains(&found), "seed {seed}: {found}");
    }
}

#[test]
fn an_answer_is_that_of_a_fresh_field_whatever_came_before() {
    for seed in 0..12 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let (mut nav, mut standing) = (random_map(random), Vec::new());
        nav.flow.cache_mut().set_cache_limit(if seed % 3 == 0 { 20_000 } else { usize::MAX });
        let grid = nav.grid().unwrap();
        let goals = goals_at(&grid.zones, &[*random.choice(&free_cells(grid)).unwrap()]);
        for turn in 0..10 {
            match random.u8(..4) {
                0 if !standing.is_empty() => unobstruct(&mut nav, standing.swap_remove(0)),
                kind => {
                    put_up(&mut nav, turn + 1, random, [None, None, Some(0.5), Some(4.0)][kind as usize]);
                    standing.push(ObstructionId(turn + 1));
                }
            }
            let (flow, grid) = (&nav.flow, nav.grid().unwrap());
            let cells = free_cells(grid);
            for cell in (0..1 + turn % 3 * 12).map(|_| *random.choice(&cells).unwrap()) {
                let fresh = Flow::new(usize::MAX).beacon(grid, &goals, cell).ok();
                assert_eq!(flow.beacon(grid, &goals, cell).ok(), fresh, "seed {seed}, turn {turn}, {cell:?}");
            }
        }
    }
}

#[test]
fn a_cell_is_in_sight_if_all_of_it_sees_the_goal_and_never_if_its_middle_does_not() {
    for seed in 0..12 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let nav = random_map(random);
        let (flow, grid) = (&nav.flow, nav.grid().unwrap());
        let cells = free_cells(grid);
        let goal = *random.choice(&cells).unwrap();
        let goals = goals_at(&grid.zones, &[goal]);
        for cell in cells {
            let Ok((beacon, sight)) = flow.beacon(grid, &goals, cell) else { continue };
            let is_seen = grid.physics().sees(grid.zones.middle(cell), grid.zones.middle(goal));
            assert!(sight != Sight::Clear || is_seen && beacon.at == goal.into(), "seed {seed}: {cell:?}");
            let has_room = grid.zones.sees(cell.into(), goal.into(), 0.5);
            assert!(sight == Sight::Clear || !has_room, "seed {seed}: {cell:?}");
        }
    }
}
