//! The grid and the flow fields together: that bodies can follow their paths, and that windows change no answer.

use glam::IVec2;

use super::Nav;
use super::costs::{CostFilter, Costs};
use super::flow::Goals;
use super::grid::zones::Layer;
use super::grid::{Path, PathError, PathGoal, PathOptions, PovOptions, Square};
use super::testing::painted_grid;
use super::testing::{nav, obstruct, obstruction, tile_nav, unobstruct};
use crate::body::prove_leg;
use crate::geometry::{Footprint, Vec2, Vec3, cells_in_rect};
use crate::level::{ObstructionId, Paint};
use crate::testing::{at, block, mesh, point_within, random_architecture};

/// The paths by the grid, by a flow field and by points of visibility.
fn paths(nav: &Nav, from: Vec3, to: Vec3, options: &PathOptions) -> [Result<Path, PathError>; 3] {
    let goal = PathGoal::At(to.into());
    let pov = PovOptions { range: f64::INFINITY, squares: options.squares };
    let costs = &Costs::new(nav.physics(), &CostFilter::PAINT);
    let answers = [
        nav.grid_path(from.into(), &goal, &PathOptions { costs: Some(costs), ..*options }),
        nav.flow_path(from.into(), &Goals::new(goal.clone(), Vec::new()), costs),
        nav.pov_path(from.into(), &goal, &pov, &Costs::plain(nav.physics())),
    ];
    answers.map(Result::unwrap)
}

#[test]
fn a_body_can_follow_every_path_over_stairs_ramps_ledges_and_rims() {
    let mut legs = 0;
    for seed in 0..16 {
        let mut random = fastrand::Rng::with_seed(seed);
        let nav = nav(random_architecture(&mut random));
        let zones = &nav.grid().unwrap().zones;
        let spots: Vec<_> = zones.cells_in(Layer::Free).map(|cell| zones.center(cell)).collect();
        let raised: Vec<_> = spots.iter().copied().filter(|spot| spot.z > 0.1).collect();
        for round in 0..20 {
            let mut ends = [&spots, &raised].map(|spots| *random.choice(spots).unwrap());
            random.shuffle(&mut ends);
            let options = PathOptions { leaps: round == 0, ..PathOptions::default() };
            for leg in paths(&nav, ends[0], ends[1], &options).iter().flatten().flat_map(Path::legs) {
                let proof = prove_leg(nav.physics(), leg);
                assert!(proof.is_ok(), "seed {seed}: {leg:?}: {proof:?}");
                legs += 1;
            }
        }
    }
    assert!(legs > 3000, "{legs}");
}

#[test]
fn no_cell_sees_a_goal_that_is_right_above_it() {
    let steps = (0..12)
        .map(f64::from)
        .map(|step| block(at(step * 0.3, 0.0, 0.0), at(step * 0.3 + 0.3, 1.5, step * 0.2 + 0.2)));
    let floors =
        [block(at(-2.0, -2.0, -1.0), at(8.0, 4.0, 0.0)), block(at(3.6, 0.0, 2.3), at(7.0, 1.5, 2.4))];
    let nav = nav(mesh(&steps.chain(floors).collect::<Vec<_>>()));
    let goals = Goals::new(PathGoal::At(at(5.0, 0.7, 2.4).into()), Vec::new());
    let grid = &painted_grid(&nav);
    for x in [4.9, 5.0, 5.1] {
        assert!(nav.flow.sample(grid, &goals, at(x, 0.7, 0.0).into()).unwrap().cost > 8.0);
    }
}

/// Long walls, closed pens and single blocks, on a map that is several windows wide.
fn walled_map(seed: u64, max_cells: usize) -> Nav {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut is_wall = vec![[false; 1400]; 1400];
    for index in 0..60 {
        let low = IVec2::new(random.i32(550..800), random.i32(550..800));
        let size = match index % 6 {
            0 => IVec2::AXES[random.usize(..2)] * random.i32(50..250),
            _ => IVec2::new(random.i32(1..30), random.i32(1..30)),
        };
        for at in cells_in_rect(low, low + size) {
            is_wall[at.y as usize][at.x as usize] |= at.cmpeq(low).any() || at.cmpeq(low + size).any();
        }
    }
    let mut nav = tile_nav(IVec2::splat(1400), |at| is_wall[at.y as usize][at.x as usize]);
    nav.max_cells = max_cells;
    nav
}

/// An answer's cost and end, or its error.
fn outline(answer: &Result<Path, PathError>) -> String {
    format!("{:.3?}", answer.as_ref().map(|path| (path.cost, path.end().pos, path.shortfall)))
}

#[test]
fn windows_give_the_whole_grids_answers() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut navs = [usize::MAX, 1400 * 1400 - 1].map(|max_cells| walled_map(1, max_cells));
    let (mut failures, mut detours) = (0, 0);
    for round in 1..=150 {
        let from = at(560.0, 560.0, 0.0) + point_within(&mut random, at(240.0, 240.0, 0.0));
        let to = from + point_within(&mut random, at(60.0, 60.0, 0.0)) - at(30.0, 30.0, 0.0);
        let footprint =
            Footprint::rectangle(from.midpoint(to).truncate(), Vec2::new(14.0, 3.0), random.f64() * 3.0);
        let squares = [(4.0, 0.0), (0.0, 4.0), (-4.0, 0.0), (0.0, -4.0)]
            .map(|(x, y)| Square { center: (to + at(x, y, 0.0)).into(), half_side: 3.5 });
        let squares = if round % 10 == 0 { &squares[..] } else { &squares[..round as usize % 2] };
        let options = PathOptions {
            nearest: round % 3 == 0,
            no_diagonals: round % 7 == 0,
            leaps: false,
            squares,
            costs: None,
        };
        let [whole, windowed] = navs.each_mut().map(|nav| {
            let mut site = obstruction(nav, round, footprint, 0.0, None);
            site.paint = (round % 4 == 0).then_some(Paint { cost: 3.0, class: None });
            obstruct(nav, site);
            if round > 5 {
                unobstruct(nav, ObstructionId(round - 5));
            }
            let spot = nav.free_spot(footprint.center.extend(0.0).into(), f64::INFINITY, squares).unwrap();
            (paths(nav, from, to, &options), spot.ok().map(|spot| spot.pos))
        });
        assert_eq!(whole.0.each_ref().map(outline), windowed.0.each_ref().map(outline), "{round}");
        assert_eq!(whole.1, windowed.1);
        failures += usize::from(matches!(whole.0[0], Err(PathError::Unreachable(..))));
        detours += usize::from(whole.0[0].as_ref().is_ok_and(|path| path.cost > 100.0));
    }
    assert!(navs[1].built_grid().is_none() && failures > 5 && detours > 2, "{failures} {detours}");
}

#[test]
fn a_window_answers_the_same_whatever_was_asked_before() {
    // Two storeys, so that the zones depend on the window. There is room for only one window at a time.
    let pillars = (0..40).map(f64::from).map(|x| block(at(x * 2.5, 49.0, 0.0), at(x * 2.5 + 0.5, 51.0, 3.0)));
    let floors =
        [block(at(0.0, 0.0, -1.0), at(100.0, 100.0, 0.0)), block(at(0.0, 48.0, 3.0), at(100.0, 52.0, 3.1))];
    let parts: Vec<_> = pillars.chain(floors).collect();
    let answers = |order: [usize; 4]| {
        let mut nav = nav(mesh(&parts));
        nav.max_cells = 300 * 300;
        let mut answers = [const { String::new() }; 3];
        for index in order {
            let from = at([29.0, 45.0, 60.0][index], 47.5, 0.0);
            let found = paths(&nav, from, from + at(2.0, 4.5, 0.0), &PathOptions::default());
            assert!(found.iter().all(Result::is_ok));
            answers[index] = format!("{found:?}");
        }
        answers
    };
    assert_eq!(answers([0, 1, 2, 0]), answers([2, 2, 0, 1]));
}

#[test]
fn a_window_leaps_to_an_island_and_knows_one_that_is_out_of_reach() {
    let ground = block(at(0.0, 0.0, -1.0), at(2000.0, 2000.0, 0.0));
    let [low, high] =
        [(995.0, 0.7), (1001.0, 5.0)].map(|(x, z)| block(at(x, 997.0, -0.5), at(x + 2.0, 999.0, z)));
    let mut nav = nav(mesh(&[ground, low, high]));
    nav.max_cells = 1 << 20;
    let options = PathOptions { leaps: true, ..PathOptions::default() };
    let path = |to: Vec3| nav.grid_path(at(999.0, 998.0, 0.0).into(), &PathGoal::At(to.into()), &options);
    let jump = path(at(996.0, 998.0, 0.7)).unwrap().unwrap();
    assert!(jump.legs().all(|leg| prove_leg(nav.physics(), leg).is_ok()) && jump.end().pos.z > 0.6);
    assert!(matches!(path(at(1002.0, 998.0, 5.0)), Ok(Err(PathError::Unreachable(..)))));
    assert!(path(at(1900.0, 998.0, 0.0)).is_err());
}
