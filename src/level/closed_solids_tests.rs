//! What is inside a closed mesh, and which meshes are rooms.

use glam::DQuat;

use crate::body::StandError;
use crate::geometry::{Aabb, Triangle, Vec3, cells_in_rect};
use crate::level::Level;
use crate::nav::navcells::Floors;
use crate::testing::{at, block, floor, mesh, physics, point_within, quad};

fn mapped(triangles: &[Triangle], change: impl Fn([Vec3; 3]) -> [Vec3; 3]) -> Vec<Triangle> {
    triangles.iter().filter_map(|triangle| Triangle::new(change(triangle.corners))).collect()
}

/// A block whose faces all look out.
fn outward(min: Vec3, max: Vec3) -> Vec<Triangle> {
    let looks_out = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).dot(a - min.midpoint(max)) > 0.0;
    mapped(&block(min, max), |[a, b, c]| if looks_out([a, b, c]) { [a, b, c] } else { [a, c, b] })
}

fn inward(min: Vec3, max: Vec3) -> Vec<Triangle> {
    mapped(&outward(min, max), |[a, b, c]| [a, c, b])
}

fn sheet(x: f64, y: f64, side: f64) -> Vec<Triangle> {
    quad([at(x, y, 0.0), at(x + side, y, 0.0), at(x + side, y + side, 0.0), at(x, y + side, 0.0)])
}

fn is_inside(level: &Level, point: Vec3) -> bool {
    level.collision.geometry.is_inside_solid(point)
}

#[test]
fn blocks_that_overlap_and_share_faces_are_solid_in_any_order() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut inside = 0;
    for round in 0..200 {
        // Whole numbers make the blocks share corners, edges and faces, with each other and with the floor's tiles.
        let mut random_box = || {
            let min = point_within(&mut random, at(4.0, 4.0, 2.0)).floor();
            Aabb { min, max: min + point_within(&mut random, at(2.0, 2.0, 0.0)).floor() + 1.0 }
        };
        let boxes: Vec<_> = (0..10).map(|_| random_box()).collect();
        let tiles = (0..49).flat_map(|tile| sheet(f64::from(tile % 7 - 1), f64::from(tile / 7 - 1), 1.0));
        let mut triangles: Vec<_> =
            tiles.chain(boxes.iter().flat_map(|it| outward(it.min, it.max))).collect();
        if round % 2 == 1 {
            random.shuffle(&mut triangles);
        }
        let level = mesh(&[triangles]);
        for _ in 0..100 {
            // The ray up from the middle of a tile runs through the diagonals of faces.
            let point = point_within(&mut random, at(6.0, 6.0, 3.0)).floor() + 0.5;
            let expected = boxes.iter().any(|it| it.contains(point));
            assert_eq!(is_inside(&level, point), expected, "round {round} at {point}");
            inside += usize::from(expected);
        }
    }
    assert!(inside > 2000, "{inside}");
}

#[test]
fn a_turned_block_with_rounded_corners_and_flipped_faces_is_solid() {
    let mut random = fastrand::Rng::with_seed(2);
    let bounds = Aabb { min: Vec3::splat(-2.0), max: Vec3::splat(2.0) };
    for _ in 0..20 {
        let turn = DQuat::from_scaled_axis(point_within(&mut random, Vec3::splat(3.0)));
        let place = |point: Vec3| turn * point + at(10.0, 10.0, 5.0);
        let mut triangles = Vec::new();
        let flipped = random.usize(0..12);
        for (index, triangle) in outward(bounds.min, bounds.max).into_iter().enumerate() {
            let [a, b, c] = triangle.corners.map(|corner| place(corner) + random.f64() * 1e-12);
            triangles.extend(Triangle::new(if index == flipped { [a, c, b] } else { [a, b, c] }));
        }
        let level = mesh(&[floor(), triangles]);
        for _ in 0..100 {
            let point = point_within(&mut random, Vec3::splat(5.0)) - 2.5;
            assert_eq!(is_inside(&level, place(point)), bounds.contains(point), "{point}");
        }
    }
}

#[test]
fn a_surface_is_not_inside_and_an_open_mesh_has_no_inside() {
    let mut triangles = outward(at(5.0, 5.0, 0.0), at(15.0, 15.0, 6.0));
    let level = mesh(&[floor(), triangles.clone()]);
    assert!(is_inside(&level, at(10.0, 10.0, 3.0)));
    for offset in [at(5.0, 0.0, 0.0), at(0.0, 5.0, 0.0), at(0.0, 0.0, 3.0), at(5.0, 5.0, 3.0)] {
        assert!(!is_inside(&level, at(10.0, 10.0, 3.0) + offset));
        assert!(!is_inside(&level, at(10.0, 10.0, 3.0) - offset));
    }
    triangles.pop();
    assert!(!is_inside(&mesh(&[floor(), triangles]), at(10.0, 10.0, 3.0)));
}

#[test]
fn rooms_keep_their_floor_and_a_block_in_one_is_solid() {
    let (min, max) = (at(0.0, 0.0, 0.0), at(20.0, 20.0, 8.0));
    let ground = || sheet(-50.0, -50.0, 120.0);
    let sky = || outward(Vec3::splat(-60.0), Vec3::splat(80.0));
    let wall = || outward(min - 0.5, max + 0.5);
    let rooms = [
        ("inward", vec![inward(min, max)]),
        ("inward, on the ground", vec![inward(min, max), ground()]),
        ("outward", vec![outward(min, max)]),
        ("outward, with a floor", vec![outward(min, max), sheet(0.0, 0.0, 20.0)]),
        ("outward, on a slab", vec![outward(min, max), outward(at(-0.5, -0.5, -1.0), at(20.5, 20.5, 0.0))]),
        ("outward, with a pillar", vec![outward(min, max), outward(at(8.0, 1.0, -1.0), at(9.0, 2.0, 9.0))]),
        ("outward, in a sky box", vec![outward(min, max), sky()]),
        ("two-sided", vec![outward(min, max), inward(min, max), ground()]),
        ("hollow", vec![wall(), inward(min, max)]),
        ("hollow, on the ground", vec![wall(), inward(min, max), ground()]),
        ("hollow and all outward", vec![wall(), outward(min, max), ground()]),
        ("a sky box", vec![sky(), ground()]),
        ("an inward sky box", vec![inward(min - 9.0, max + 9.0), floor()]),
    ];
    for (name, mut parts) in rooms {
        assert!(physics(mesh(&parts)).stand(at(3.0, 3.0, 0.0)).is_ok(), "{name}");
        parts.push(outward(at(10.0, 10.0, 0.0), at(16.0, 16.0, 4.0)));
        let furnished = physics(mesh(&parts));
        assert!(furnished.stand(at(3.0, 3.0, 0.0)).is_ok(), "{name}");
        assert_eq!(furnished.stand(at(13.0, 13.0, 0.0)), Err(StandError::InWall), "{name}");
    }
}

#[test]
fn a_position_just_under_a_top_is_lifted_and_a_deeper_one_is_in_a_wall() {
    for (top, z, expected) in
        [(0.3, 0.0, Some(0.3)), (1.0, 0.0, None), (6.0, 5.9, Some(6.0)), (6.0, 3.0, None)]
    {
        let physics = physics(mesh(&[floor(), outward(at(5.0, 5.0, 0.0), at(15.0, 15.0, top))]));
        match (physics.stand(at(10.0, 10.0, z)), expected) {
            (Ok(feet), Some(height)) => assert!((feet.z - height).abs() < 0.01, "{feet}"),
            (result, _) => assert_eq!((result, expected), (Err(StandError::InWall), None), "{z} under {top}"),
        }
        for x in [5.0, 15.0] {
            let feet = physics.stand(at(x, 10.0, 0.0)).unwrap();
            assert!(!is_inside(&physics.level, physics.hull.center(feet)), "from a face to {feet}");
        }
    }
}

#[test]
fn a_position_just_under_a_deck_is_moved_away_from_a_wall() {
    let deck = outward(at(2.0, 2.0, 3.0), at(18.0, 18.0, 3.5));
    let wall = outward(at(9.0, 0.0, 0.0), at(10.0, 20.0, 2.9));
    let feet = physics(mesh(&[floor(), deck, wall])).stand(at(10.1, 10.0, 2.6)).unwrap();
    assert!(feet.x >= 10.3 && feet.z < 0.01, "{feet}");
}

#[test]
fn only_the_navcells_inside_a_block_are_lost() {
    let solid = Aabb { min: at(3.0, 5.0, -0.5), max: at(15.0, 12.0, 6.0) };
    let closed = outward(solid.min, solid.max);
    // Its underside is in the floor, so without that the block has the same surfaces to stand on.
    let open = closed.iter().copied().filter(|triangle| triangle.normal.z > -0.5).collect();
    let [closed, open] = [closed, open].map(|block| Floors::new(physics(mesh(&[floor(), block]))).unwrap());
    let mut lost = 0;
    for cell in cells_in_rect(glam::IVec2::ZERO, open.cells.size - 1) {
        let positions =
            |floors: &Floors| floors.floors_in(cell).map(|(id, _)| floors.pos(id)).collect::<Vec<_>>();
        let mut expected = positions(&open);
        lost += expected.extract_if(.., |pos| solid.contains(*pos + Vec3::Z)).count();
        assert_eq!(positions(&closed), expected);
    }
    assert!(lost > 500, "{lost}");
}
