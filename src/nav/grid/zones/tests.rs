use glam::IVec2;
use proptest::prelude::*;
use proptest::test_runner::{Config as Cases, RngSeed};

use super::cell::{GridPoint, Layer};
use super::sweep::POINT_CLEARANCE;
use super::window::Window;
use super::working_copy::{CellMask, WorkingCopy};
use super::zone_set::Zones;
use crate::geometry::{Footprint, NEIGHBORS, Vec2};
use crate::nav::testing::{nav, obstruct, obstruction, tile_nav, unobstruct};
use crate::testing::{at, decked, drawn, mesh, quad};

fn is_copy_of(copy: &WorkingCopy, zones: &Zones) -> bool {
    copy.zones.iter().eq(zones.all().iter().map(|zone| &zone.free))
}

proptest! {
    #![proptest_config(Cases { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Cases::default() })]

    #[test]
    fn after_any_changes_the_grid_equals_a_fresh_build(seed: u64, flat: bool, changes in 1..40) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (level, span) = if flat { (drawn(&[&*".".repeat(150); 150]), 150.0) } else { (decked(&mut random), 20.0) };
        let mut nav = nav(level);
        let mut copy = WorkingCopy::new(&nav.grid().unwrap().zones);
        for id in 1..=changes as u64 {
            if id % 3 == 0 {
                copy.update(&nav.grid().unwrap().zones);
            }
            let standing = nav.physics().level.obstructions().all();
            if let Some(gone) = random.choice(&standing).filter(|_| random.u8(..3) == 0) {
                unobstruct(&mut nav, gone.id);
                continue;
            }
            let mut point = || Vec2::new(random.f64(), random.f64().powi(3)) * span;
            let center = point() * 1.1;
            let size = point() * 0.6;
            let footprint = if random.bool() { Footprint::rectangle(center, size, random.f64() * 7.0) } else { Footprint::circle(center, size.x / 4.0) };
            let added = obstruction(&nav, id, footprint, 4.0 * random.f64(), Some(3.0 * random.f64()));
            obstruct(&mut nav, added);
        }
        let fresh = Zones::new(&nav.navcells, Window::WHOLE);
        let kept = &nav.grid().unwrap().zones;
        prop_assert!(kept.all() == fresh.all());
        copy.update(kept);
        prop_assert!(is_copy_of(&copy, &fresh));
        prop_assert!(kept.cells_in(Layer::Free).step_by(7).all(|cell| kept.region(cell) == fresh.region(cell)));
    }

    #[test]
    fn a_mask_blocks_just_its_cells_and_leaves_no_trace(seed: u64, count in 1..30) {
        let mut random = fastrand::Rng::with_seed(seed);
        let navcells = nav(decked(&mut random)).navcells;
        let [mut blocked, fresh] = [(); 2].map(|()| Zones::new(&navcells, Window::WHOLE));
        let mut mask = CellMask::default();
        let mut cells = Vec::new();
        for _ in 0..count {
            let low = IVec2::new(random.i32(-20..180), random.i32(-20..180));
            let high = low + IVec2::new(random.i32(0..80), random.i32(0..80));
            let skipped = random.u32(..3);
            mask.add(&fresh, [low, high], |cell| cell.zone != skipped);
            cells.extend(fresh.cells_in(Layer::Free).filter(|cell| cell.zone != skipped && cell.at.clamp(low, high) == cell.at));
        }
        let spared = cells.pop();
        if let Some(cell) = spared {
            mask.remove(&fresh, cell);
        }
        cells.retain(|&cell| Some(cell) != spared);
        blocked.set_free(&cells, false);

        let mut masked = WorkingCopy::new(&fresh);
        masked.toggle(&mask);
        prop_assert!(is_copy_of(&masked, &blocked));
        masked.toggle(&mask);
        prop_assert!(is_copy_of(&masked, &fresh));
    }
}

#[test]
fn a_line_through_the_grids_vertices_ends_where_it_should() {
    for direction in NEIGHBORS {
        let last = IVec2::splat(3) + direction * 3;
        for blocked in [false, true] {
            let navcells = tile_nav(IVec2::splat(7), |cell| blocked && cell == last).navcells;
            let zones = Zones::new(&navcells, Window::WHOLE);
            let [from, to] = [IVec2::splat(3), last].map(|cell| cell.as_dvec2() + 0.5);
            let point = |at| GridPoint { zone: 0, at };
            let sees = |from, to| zones.is_sweep_clear(point(from), point(to), POINT_CLEARANCE);
            assert_eq!(sees(from, to), !blocked, "{direction}");
            assert_eq!(navcells.can_walk(from.extend(0.0), to.extend(0.0)), !blocked, "{direction}");
            assert!(!sees(from, to + direction.as_dvec2()));
            assert!(blocked || sees(Vec2::splat(3.0), (direction * 2 + 3).as_dvec2()));
        }
    }
}

#[test]
fn a_floor_gives_cells_up_to_its_edge_and_none_past_it() {
    // Thirty-two cells of 0.12 are one tile, so these edges lie on, and either side of, a tile's border.
    for edge in [3.83, 3.84, 3.85, 4.2] {
        let floor = quad([at(0.0, 0.0, 0.0), at(edge, 0.0, 0.0), at(edge, 3.84, 0.0), at(0.0, 3.84, 0.0)]);
        let far = quad([at(8.0, 0.0, 0.0), at(9.0, 0.0, 0.0), at(9.0, 1.0, 0.0), at(8.0, 1.0, 0.0)]);
        let navcells = nav(mesh(&[floor, far])).navcells;
        let zones = Zones::new(&navcells, Window::WHOLE);
        let cells = zones.cells;
        for cell in (0..55).map(|x| cells.cell_at(Vec2::new(0.06 + 0.12 * f64::from(x), 2.0))) {
            let overhang = cells.center(cell).x - edge;
            let floors = navcells.floors.column(cell).len();
            assert!((overhang - 0.3).abs() < 0.002 || floors == usize::from(overhang < 0.3), "{overhang}");
            assert!(overhang > 0.0 || zones.column(cell).count() == 1);
        }
    }
}
