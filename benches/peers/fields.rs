//! The first flow field across a large map, beside a search of all of it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use waypost::bench::{Costs, Flow, Goals, PathGoal};

use super::grids::{Cell, DIAGONAL, STRAIGHT, center, queries};
use super::timing::{Row, compare};

/// The longest of the map's scenarios that `queries` gives.
const TRIPS: usize = 10;

/// A binary heap over flat arrays, with whole-number costs. `free` has a blocked border.
fn dijkstra(free: &[bool], row: usize, goal: usize) -> Vec<u32> {
    let mut totals = vec![u32::MAX; free.len()];
    let mut frontier = BinaryHeap::from([Reverse((0, goal))]);
    totals[goal] = 0;
    while let Some(Reverse((total, here))) = frontier.pop() {
        if total > totals[here] {
            continue;
        }
        let mut reach = |next: usize, step: u32| {
            if free[next] && total + step < totals[next] {
                totals[next] = total + step;
                frontier.push(Reverse((total + step, next)));
            }
        };
        for [across, along] in
            [[here - 1, here - row], [here + row, here - 1], [here + 1, here + row], [here - row, here + 1]]
        {
            reach(across, STRAIGHT);
            if free[across] && free[along] {
                reach(across + along - here, DIAGONAL);
            }
        }
    }
    totals
}

pub fn run() -> Option<Vec<Row>> {
    let path = super::data("grids/Aurora.map")?;
    let map = std::fs::read_to_string(&path).unwrap();
    let rows: Vec<_> = map.lines().skip(4).map(|row| format!("@{row}@")).collect();
    let row = rows[0].len();
    let border = "@".repeat(rows[0].len());
    let free: Vec<_> =
        format!("{border}{}{border}", rows.concat()).chars().map(|cell| ".GS".contains(cell)).collect();
    let index = |(x, y): Cell| (y as usize + 1) * row + x as usize + 1;
    let trips = queries(&std::fs::read_to_string(path.with_extension("map.scen")).unwrap());
    let trips = &trips[trips.len() - TRIPS..];
    let theirs = || {
        let total = |&[from, to]: &[Cell; 2]| dijkstra(&free, row, index(to))[index(from)];
        trips.iter().map(|trip| f64::from(total(trip)) / f64::from(STRAIGHT)).collect::<Vec<_>>()
    };

    let session = super::open(&path);
    let nav = &session.world.classes[0].nav;
    let grid = &nav.grid().unwrap().costed(Costs::plain(nav.physics()));
    let goals = |to: Cell| Goals::new(PathGoal::At(center(to).into()), Vec::new());
    let first_answer = |flow: &Flow, &[from, to]: &[Cell; 2]| {
        flow.sample(grid, &goals(to), center(from).into()).unwrap().cost
    };
    let whole_way = |flow: &Flow, &[from, to]: &[Cell; 2]| {
        let goals = goals(to);
        let path = flow.path(grid, &goals, center(from).into()).unwrap();
        for leg in path.points.windows(2) {
            let steps = leg[0].pos.distance(leg[1].pos) as usize / 8 + 1;
            for step in 0..steps {
                let point = leg[0].pos.lerp(leg[1].pos, step as f64 / steps as f64);
                flow.sample(grid, &goals, point.into()).ok();
            }
        }
        path.cost
    };
    let cold = || trips.iter().map(|trip| first_answer(&Flow::new(usize::MAX), trip)).collect::<Vec<_>>();
    assert!(cold().into_iter().zip(theirs()).all(|(ours, best)| (0.9..1.02).contains(&(ours / best))));
    let mut flow = Flow::new(usize::MAX);
    let mut new_fields = |work: &dyn Fn(&Flow, &[Cell; 2]) -> f64| {
        flow.cache_mut().set_cache_limit(0);
        flow.cache_mut().set_cache_limit(usize::MAX);
        trips.iter().map(|trip| work(&flow, trip)).collect::<Vec<_>>()
    };
    let row = |work: &str, ours: &mut dyn FnMut() -> Vec<f64>| compare(work, TRIPS, ours, "Dijkstra", theirs);
    Some(vec![
        row("A new field across Aurora, to its first direction", &mut || new_fields(&first_answer)),
        row("The same, and every sector on the way", &mut || new_fields(&whole_way)),
        row("The first direction, with no portal costs known yet", &mut { cold }),
    ])
}
