use glam::IVec2;
use proptest::prelude::*;
use proptest::test_runner::{Config as Cases, RngSeed};

use super::cover::Cover;
use super::sight::Station;
use super::{Layer, WorkingCopy, Zones};
use crate::geometry::{Footprint, NEIGHBOURS, Vec2};
use crate::nav::testing::{nav, obstruct, obstruction, unobstruct};
use crate::testing::{at, decked, drawn, mesh, quad};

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
            let [centre, size] = [1.1, 0.6].map(|share| Vec2::new(random.f64(), random.f64().powi(3)) * span * share);
            let footprint = if random.bool() { Footprint::rectangle(centre, size, random.f64() * 7.0) } else { Footprint::circle(centre, size.x / 4.0) };
            let added = obstruction(&nav, id, footprint, 4.0 * random.f64(), Some(3.0 * random.f64()));
            obstruct(&mut nav, added);
        }
        let fresh = Zones::new(&nav.ground, usize::MAX).unwrap();
        let kept = &nav.grid().unwrap().zones;
        prop_assert!(kept.all() == fresh.all());
        copy.update(kept);
        prop_assert!(copy.matches(&fresh));
        prop_assert!(kept.each(Layer::Free).step_by(7).all(|cell| kept.region(cell) == fresh.region(cell)));
    }

    #[test]
    fn a_cover_blocks_just_its_cells_and_leaves_no_trace(seed: u64, count in 1..30) {
        let mut random = fastrand::Rng::with_seed(seed);
        let ground = nav(decked(&mut random)).ground;
        let [mut blocked, fresh] = [(); 2].map(|()| Zones::new(&ground, usize::MAX).unwrap());
        let (mut cover, mut cells) = (Cover::default(), Vec::new());
        for _ in 0..count {
            let low = IVec2::new(random.i32(-20..180), random.i32(-20..180));
            let high = low + IVec2::new(random.i32(0..80), random.i32(0..80));
            let skipped = random.u32(..3);
            cover.add(&fresh, [low, high], |cell| cell.zone != skipped);
            cells.extend(fresh.each(Layer::Free).filter(|cell| cell.zone != skipped && cell.at.clamp(low, high) == cell.at));
        }
        let spared = cells.pop();
        spared.inspect(|&cell| cover.remove(&fresh, cell));
        cells.retain(|&cell| Some(cell) != spared);
        blocked.set_free(&cells, false);

        let mut covered = WorkingCopy::new(&fresh);
        covered.toggle(&cover);
        prop_assert!(covered.matches(&blocked));
        covered.toggle(&cover);
        prop_assert!(covered.matches(&fresh));
    }
}

#[test]
fn a_line_through_the_grids_vertices_ends_where_it_should() {
    for way in NEIGHBOURS {
        let last = IVec2::splat(3) + way * 3;
        for blocked in [false, true] {
            let row = |y| {
                String::from_iter((0..7).map(|x| if blocked && IVec2::new(x, y) == last { '@' } else { '.' }))
            };
            let rows = [0, 1, 2, 3, 4, 5, 6].map(row);
            let ground = nav(drawn(&rows.each_ref().map(String::as_str))).ground;
            let zones = Zones::new(&ground, usize::MAX).unwrap();
            let [from, to] = [IVec2::splat(3), last].map(|cell| cell.as_dvec2() + 0.5);
            let sees = |from, to| {
                zones.sees(Station { zone: 0, at: from }, Station { zone: 0, at: to }, Station::SPECK)
            };
            assert_eq!(
                [sees(from, to), ground.can_walk(from.extend(0.0), to.extend(0.0))],
                [!blocked; 2],
                "{way}"
            );
            assert!(!sees(from, to + way.as_dvec2()));
            assert!(blocked || sees(Vec2::splat(3.0), (way * 2 + 3).as_dvec2()));
        }
    }
}

#[test]
fn a_floor_gives_cells_up_to_its_edge_and_none_past_it() {
    // Sixteen cells of 0.12 are one patch, so these edges lie on, and either side of, a patch's border.
    for edge in [3.83, 3.84, 3.85, 4.2] {
        let floor = quad([at(0.0, 0.0, 0.0), at(edge, 0.0, 0.0), at(edge, 3.84, 0.0), at(0.0, 3.84, 0.0)]);
        let far = quad([at(8.0, 0.0, 0.0), at(9.0, 0.0, 0.0), at(9.0, 1.0, 0.0), at(8.0, 1.0, 0.0)]);
        let ground = nav(mesh(&[floor, far])).ground;
        let (zones, cells) = (Zones::new(&ground, usize::MAX).unwrap(), ground.floors.cells);
        for cell in (0..55).map(|x| cells.under(Vec2::new(0.06 + 0.12 * f64::from(x), 2.0))) {
            let overhang = cells.middle(cell).x - edge;
            assert!(
                (overhang - 0.3).abs() < 0.002
                    || ground.floors.column(cell).len() == usize::from(overhang < 0.3),
                "{overhang}"
            );
            assert!(overhang > 0.0 || zones.column(cell).count() == 1);
        }
    }
}
