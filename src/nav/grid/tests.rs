use glam::IVec2;
use pathfinding::prelude::{dijkstra, dijkstra_all};

use super::goal::PathGoal;
use super::jump_point_search::Search;
use super::landmarks::{Landmarks, lower_bound};
use super::long_path::PathOptions;
use super::path::{Path, PathError};
use super::pov::PovOptions;
use super::square::Square;
use super::zones::{Cell, Layer, octile};
use crate::geometry::{NEIGHBORS, Vec3, cells_in_rect};
use crate::nav::Nav;
use crate::nav::testing::nav;
use crate::testing::{at, decked, drawn, random_architecture};

const UNIT: f64 = 1e9;

struct Maze(Vec<String>);

impl Maze {
    fn new(random: &mut fastrand::Rng, size: IVec2, walls: f64) -> Self {
        let mut row = |_| (0..size.x).map(|_| if random.f64() < walls { '@' } else { '.' }).collect();
        Self((0..size.y).map(&mut row).collect())
    }

    fn nav(&self) -> Nav {
        nav(drawn(&self.0.iter().map(String::as_str).collect::<Vec<_>>()))
    }

    fn is_free(&self, cell: IVec2) -> bool {
        self.0.get(cell.y as usize).and_then(|row| row.as_bytes().get(cell.x as usize)) == Some(&b'.')
    }

    fn can_step(&self, cell: IVec2, step: IVec2) -> bool {
        [step, step.with_x(0), step.with_y(0)].iter().all(|&side| self.is_free(cell + side))
    }

    fn free_cells(&self) -> Vec<IVec2> {
        cells_in_rect(IVec2::ZERO, IVec2::splat(200)).filter(|&cell| self.is_free(cell)).collect()
    }
}

fn step_cost(step: IVec2) -> u64 {
    (step.as_dvec2().length() * UNIT) as u64
}

fn center(cell: IVec2) -> Vec3 {
    (cell.as_dvec2() + 0.5).extend(0.0)
}

#[test]
fn costs_are_those_of_a_plain_search() {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..60 {
        let size = IVec2::new(random.i32(2..140), random.i32(2..if round % 2 == 0 { 20 } else { 80 }));
        let maze = Maze::new(&mut random, size, [0.02, 0.2, 0.38][round % 3]);
        let nav = maze.nav();
        let free = maze.free_cells();
        for moves in [4, 8].repeat(6) {
            let [from, to] = [(); 2].map(|()| *random.choice(&free).unwrap());
            let steps = |&cell: &IVec2| -> Vec<_> {
                let open = NEIGHBORS[..moves].iter().filter(|&&step| maze.can_step(cell, step));
                open.map(|&step| (cell + step, step_cost(step))).collect()
            };
            let expected = dijkstra(&from, steps, |&cell| cell == to).map(|(_, cost)| cost as f64 / UNIT);
            let options = PathOptions { no_diagonals: moves == 4, ..PathOptions::default() };
            let goal = PathGoal::At(center(to).into());
            let found = nav.grid().unwrap().path(center(from).into(), &goal, &options).ok();
            assert!((found.as_ref().map_or(-1.0, |path| path.cost) - expected.unwrap_or(-1.0)).abs() < 1e-4);
            assert!(found.iter().flat_map(Path::legs).all(|leg| nav.navcells.can_walk(leg.from, leg.to)));
        }
    }
}

#[test]
fn landmarks_give_no_estimate_above_the_true_cost_and_are_near_it() {
    let maze = Maze::new(&mut fastrand::Rng::with_seed(6), IVec2::splat(60), 0.3);
    let nav = maze.nav();
    let zone = &nav.grid().unwrap().zones.all()[0];
    let landmarks = Landmarks::new(zone).unwrap();
    let steps = |&cell: &IVec2| -> Vec<_> {
        let open = NEIGHBORS.iter().filter(|&&step| maze.can_step(cell, step));
        open.map(|&step| (cell + step, octile(step))).collect()
    };
    let (mut estimates, mut costs) = (0, 0);
    for from in maze.free_cells().into_iter().step_by(50) {
        for (to, (_, cost)) in dijkstra_all(&from, steps) {
            let [a, b] = [from, to].map(|at| landmarks.distances(zone.index(at)));
            assert!(lower_bound(a, b) <= cost);
            estimates += lower_bound(a, b);
            costs += cost;
        }
    }
    assert!(estimates > costs / 10 * 9, "{estimates} {costs}");
}

#[test]
fn costs_over_seams_are_those_of_a_plain_search() {
    let mut random = fastrand::Rng::with_seed(2);
    let (mut seams, mut paths) = (0, 0);
    for build in [decked, random_architecture].repeat(4) {
        let nav = nav(build(&mut random));
        let grid = nav.grid().unwrap();
        let free: Vec<_> = grid.zones.cells_in(Layer::Free).collect();
        seams += grid.zones.seams().len();
        for _ in 0..12 {
            let on_seam = random.choice(grid.zones.seams()).map(|seam| seam[1]);
            let [from, to] = [*random.choice(&free).unwrap(), on_seam.unwrap_or(free[0])];
            let steps = |&cell: &Cell| {
                let step = |step| Some((grid.zones.neighbor(Layer::Free, cell, step)?, step_cost(step)));
                NEIGHBORS.map(step).into_iter().flatten()
            };
            let expected = dijkstra(&from, steps, |&cell| cell == to)
                .map(|(_, cost)| cost as f64 / UNIT * grid.zones.cells.cell_size);
            let found = grid.path(grid.center(from), &PathGoal::At(grid.center(to)), &PathOptions::default());
            assert!((found.map_or(-1.0, |path| path.cost) - expected.unwrap_or(-1.0)).abs() < 1e-4);
            paths += usize::from(expected.is_some());
        }
    }
    assert!(seams > 0 && paths > 20, "{seams} {paths}");
}

#[test]
fn short_paths_are_those_of_a_whole_visibility_graph() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..25 {
        let maze = Maze::new(&mut random, IVec2::splat(9), 0.25);
        let nav = maze.nav();
        let free = maze.free_cells();
        // Just inside each corner of each free cell, so that no line runs along a wall.
        let corners = free.iter().flat_map(|&cell| {
            NEIGHBORS[4..]
                .iter()
                .map(move |direction| center(cell) + direction.as_dvec2().extend(0.0) * 0.4999)
        });
        let ends = [(); 2].map(|()| {
            center(*random.choice(&free).unwrap()) + at(random.f64() - 0.5, random.f64() - 0.5, 0.0) * 0.9
        });
        let points: Vec<_> = ends.into_iter().chain(corners).collect();
        let walls: Vec<_> = cells_in_rect(IVec2::ZERO, IVec2::splat(8))
            .filter(|&cell| !maze.is_free(cell))
            .map(center)
            .collect();
        let sees = |a: Vec3, b: Vec3| {
            let (half, span) = ((b - a).truncate().abs() / 2.0, (b - a).truncate());
            walls.iter().map(|&wall| (wall - a.midpoint(b)).truncate()).all(|offset| {
                (offset.abs() - half).max_element() > 0.500_01
                    || span.perp_dot(offset).abs() > 0.500_01 * span.abs().element_sum()
            })
        };
        let legs = |&from: &usize| {
            let seen = (0..points.len()).filter(|&to| sees(points[from], points[to]));
            seen.map(|to| (to, (points[from].distance(points[to]) * UNIT) as u64)).collect::<Vec<_>>()
        };
        let expected =
            dijkstra(&0, legs, |&index| index == 1).map_or(-1.0, |(_, length)| length as f64 / UNIT);
        let options = PovOptions { range: f64::INFINITY, squares: &[] };
        let found = nav.grid().unwrap().pov(ends[0].into(), &PathGoal::At(ends[1].into()), &options);
        assert!((found.map_or(-1.0, |path| path.length()) - expected).abs() < 0.003, "{:?} {ends:?}", maze.0);
    }
}

#[test]
fn an_island_is_known_to_be_out_of_reach_without_a_search() {
    let mut maze = Maze::new(&mut fastrand::Rng::with_seed(4), IVec2::splat(150), 0.1);
    for (row, text) in ["@@@.....", "@.@.....", "@@@....."].into_iter().enumerate() {
        maze.0[70 + row].replace_range(70..78, text);
    }
    let nav = maze.nav();
    let grid = nav.grid().unwrap();
    let from = at(76.5, 71.5, 0.0).into();
    let island = PathGoal::At(at(71.9, 71.5, 0.0).into());
    let nodes_seen = || grid.searches.with(|| Search::new(&grid.zones), |search| search.nodes.len());
    assert!(matches!(grid.path(from, &island, &PathOptions::default()), Err(PathError::Unreachable(..))));
    assert_eq!(nodes_seen(), 0);
    let nearest = grid.path(from, &island, &PathOptions { nearest: true, ..PathOptions::default() }).unwrap();
    assert!(nearest.end().pos == at(73.5, 71.5, 0.0) && nodes_seen() < 100);
}

#[test]
fn searches_on_several_threads_give_the_one_thread_answers() {
    const SQUARES: usize = 20;
    let mut random = fastrand::Rng::with_seed(5);
    let [alone, shared] = [(); 2].map(|()| nav(decked(&mut fastrand::Rng::with_seed(5))));
    let grid = alone.grid().unwrap();
    let free: Vec<_> = grid.zones.cells_in(Layer::Free).collect();
    let mut point = || grid.center(*random.choice(&free).unwrap());
    let queries: Vec<_> = (0..60)
        .map(|_| {
            (
                point(),
                PathGoal::At(point()),
                [(); SQUARES].map(|()| Square { center: point(), half_side: 0.6 }),
            )
        })
        .collect();
    let answers = |nav: &Nav, square_count: usize| -> Vec<_> {
        let paths = queries.iter().map(|(from, goal, squares)| {
            let squares = &squares[..square_count];
            nav.grid().unwrap().path(*from, goal, &PathOptions { squares, leaps: true, ..Default::default() })
        });
        paths.map(|path| format!("{path:?}")).collect()
    };
    let expected = answers(&alone, SQUARES);
    assert_ne!(expected, answers(&alone, 0));
    shared.grid().unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(answers(&shared, SQUARES), expected));
        }
    });
}
