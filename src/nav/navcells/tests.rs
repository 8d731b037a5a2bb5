use glam::IVec2;

use super::walking::Navcells;
use crate::body::{Leg, Move, Obstacle};
use crate::geometry::{Footprint, Triangle, Vec2, Vec3, cells_in_rect};
use crate::level::{Obstruction, ObstructionId};
use crate::nav::testing::nav;
use crate::testing::{at, block, cluttered, drawn, floor, mesh, point_within, quad};

fn heights(navcells: &Navcells, pos: Vec3) -> Vec<f64> {
    let column = navcells.floors.column(navcells.floors.cells.cell_at(pos.truncate()));
    column.iter().map(|floor| (floor.z * 1e6).round() / 1e6).collect()
}

#[test]
fn a_column_holds_each_floor_that_has_headroom() {
    let slab = |x: f64, bottom: f64| block(at(x, 0.0, bottom), at(x + 4.0, 20.0, bottom + 0.2));
    let navcells = nav(mesh(&[floor(), slab(0.0, 1.8), slab(0.0, 5.0), slab(10.0, 1.75)])).navcells;
    assert_eq!(heights(&navcells, at(2.0, 5.0, 0.0)), [0.0, 2.0, 5.2]);
    assert_eq!(heights(&navcells, at(12.0, 5.0, 0.0)), [1.95]);
}

#[test]
fn floors_are_where_a_swept_box_comes_to_rest() {
    let navcells = nav(cluttered(&mut fastrand::Rng::with_seed(4))).navcells;
    let Navcells { physics, floors } = &navcells;
    for cell in cells_in_rect(IVec2::ZERO, floors.cells.size - 1).step_by(7) {
        let center = floors.cells.center(cell);
        let landings = [6.0, 1.0, 0.0].map(|z| center.extend(z)).into_iter();
        for start in landings.filter(|&start| physics.level.collision.fits(&physics.hull, start)) {
            if let Ok(feet) = physics.stand(start) {
                assert!(floors.column(cell).iter().any(|floor| (floor.z - feet.z).abs() < 0.01), "{feet}");
            }
        }
        for floor in floors.column(cell) {
            let pos = center.extend(floor.z);
            assert!(physics.stand(pos).unwrap().distance(pos) < 0.01);
        }
    }
}

#[test]
fn a_line_over_the_navcells_agrees_with_short_strides() {
    let mut random = fastrand::Rng::with_seed(5);
    let navcells = nav(cluttered(&mut random)).navcells;
    let mut walkable = 0;
    for _ in 0..1500 {
        let from = point_within(&mut random, at(16.0, 16.0, 0.0)) + at(2.0, 2.0, 0.0);
        let to = from + point_within(&mut random, at(8.0, 8.0, 0.0)) - at(4.0, 4.0, 0.0);
        let (Ok(from), Ok(to)) = (navcells.physics.stand(from), navcells.physics.stand(to)) else { continue };
        if navcells.can_walk(from, to) {
            let mut fractions = (1..=200).map(|step| f64::from(step) / 200.0);
            let end = fractions.try_fold(from, |pos, fraction| {
                navcells.physics.walk_step(pos, from.lerp(to, fraction).truncate())
            });
            assert!(end.is_ok_and(|end| end.distance(to) < 0.01), "{from} to {to}: {end:?}");
            walkable += 1;
        }
    }
    assert!(walkable > 300, "{walkable}");
}

#[test]
fn a_line_names_what_stops_it() {
    let across = |x: f64, bottom: f64, top: f64| block(at(x, 0.0, bottom), at(x + 2.0, 20.0, top));
    let stopped = |parts: &[Vec<Triangle>]| {
        let stop = nav(mesh(parts)).navcells.walk_line(at(2.0, 10.0, 0.0), at(18.0, 10.0, 0.0)).unwrap_err();
        assert!((9.4..10.4).contains(&stop.pos.x), "{stop:?}");
        stop.obstacle
    };
    assert_eq!(stopped(&[floor(), across(10.0, 0.0, 4.0)]), Obstacle::Wall);
    assert_eq!(stopped(&[floor(), across(10.0, 1.5, 4.0)]), Obstacle::LowCeiling);
    assert!(
        matches!(stopped(&[floor(), across(10.0, 0.0, 1.2)]), Obstacle::Step(height) if (height - 1.2).abs() < 0.01)
    );
    let steep = quad([at(10.0, 0.0, 0.0), at(12.0, 0.0, 4.0), at(12.0, 20.0, 4.0), at(10.0, 20.0, 0.0)]);
    assert!(matches!(stopped(&[floor(), steep]), Obstacle::Slope(degrees) if (degrees - 63.4).abs() < 0.1));
    let banks = [0.0, 14.0].map(|x| block(at(x, 0.0, -3.0), at(x + 10.0, 20.0, 0.0)));
    assert_eq!(stopped(&banks), Obstacle::Drop(None));
    let pit = [&banks[..], &[across(10.0, -3.0, -2.0)]].concat();
    assert!(matches!(stopped(&pit), Obstacle::Drop(Some(depth)) if (depth - 2.0).abs() < 0.01));
}

#[test]
fn a_doorway_passes_a_body_that_fits_wherever_the_cells_lie() {
    for offset in [0.0, 0.04, 0.08, 0.11] {
        for (gap, passes) in [(0.63, true), (0.54, false)] {
            let center = 10.0 + offset;
            let posts = [(0.0, center - gap / 2.0), (center + gap / 2.0, 20.0)];
            let [left, right] = posts.map(|(low, high)| block(at(10.0, low, 0.0), at(10.02, high, 3.0)));
            let navcells = nav(mesh(&[floor(), left, right])).navcells;
            assert_eq!(navcells.can_walk(at(5.0, center, 0.0), at(15.0, center, 0.0)), passes);
        }
    }
}

#[test]
fn a_fence_is_hit_where_a_drop_dips_below_both_of_its_ends() {
    let ramp = quad([at(11.0, 0.0, 0.0), at(19.0, 0.0, 4.0), at(19.0, 20.0, 4.0), at(11.0, 20.0, 0.0)]);
    let ledge = block(at(0.0, 0.0, 0.0), at(3.0, 20.0, 3.0));
    let nav = nav(mesh(&[floor(), ledge, ramp]));
    let movement = Move::Drop { speed_share: 1.0 };
    let hits = |from: Vec3, to: Vec3, fence: Vec3| {
        let [from, to] = [from, to].map(|end| nav.physics().stand(end).unwrap());
        let footprint = Footprint::rectangle(fence.truncate(), Vec2::new(0.1, 2.0), 0.0);
        let fence = Obstruction::new(ObstructionId(1), footprint, fence.z..fence.z, 1.0);
        nav.navcells.hits_obstruction(&Leg { from, to, movement }, &fence)
    };
    let (from, to) = (at(1.0, 10.0, 3.0), at(17.0, 10.0, 3.0));
    assert!(hits(from, to, at(9.0, 10.0, 0.0)));
    // The body flies over this one.
    assert!(!hits(from, to, at(3.5, 10.0, 0.0)));
}

#[test]
fn a_fence_in_a_doorway_is_hit_on_its_own_storey_alone() {
    for offset in [0.0, 0.04, 0.08, 0.11] {
        let center = 10.0 + offset;
        let posts = [(0.0, center - 0.32), (center + 0.32, 20.0)];
        let [left, right] = posts.map(|(low, high)| block(at(9.5, low, 0.0), at(10.5, high, 3.0)));
        let upstairs = block(at(0.0, 0.0, 3.0), at(20.0, 20.0, 3.2));
        let nav = nav(mesh(&[floor(), left, right, upstairs]));
        let footprint = Footprint::rectangle(Vec2::new(10.0, center), Vec2::new(0.1, 2.0), 0.0);
        for [walk_z, fence_z] in [[0.0, 0.0], [0.0, 3.2], [3.2, 0.0], [3.2, 3.2]] {
            // The line grazes a post, along which a body slides.
            let [from, to] = [5.0, 15.0].map(|x| at(x, center + 0.05, walk_z));
            let leg = Leg { from, to, movement: Move::Walk };
            let fence = Obstruction::new(ObstructionId(1), footprint, fence_z..fence_z, 1.0);
            assert_eq!(nav.navcells.hits_obstruction(&leg, &fence), walk_z == fence_z, "{offset}");
        }
    }
}

#[test]
fn a_point_does_not_slip_between_walls_that_touch_at_a_corner() {
    let navcells = nav(drawn(&["..@.", "..@.", "@@..", "...."])).navcells;
    assert!(!navcells.can_walk(at(0.5, 0.5, 0.0), at(3.5, 3.5, 0.0)));
}
