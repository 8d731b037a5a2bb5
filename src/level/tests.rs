use parry3d::math::{Pose, Vector};
use parry3d::query::{self, Ray, RayCast, ShapeCastOptions};
use parry3d::shape;

use super::collision::Collision;
use super::contents::Contents;
use super::hull::Hull;
use super::solids::{Solid, Solids};
use super::spans::Spans;
use crate::geometry::{Aabb, Triangle, Vec2, Vec3};
use crate::testing::{at, drawn, mesh, point_within, quad};

fn to_parry(point: Vec3) -> Vector {
    point.as_vec3().to_array().into()
}

fn human() -> Hull {
    crate::formats::config::Config::read("").unwrap().class("human").unwrap().hull()
}

/// The same random triangles, as ours and as parry's.
fn triangle_soup(random: &mut fastrand::Rng) -> (Vec<Triangle>, Vec<shape::Triangle>) {
    let triangles: Vec<_> = (0..200)
        .filter_map(|_| {
            let corner = point_within(random, Vec3::splat(20.0));
            Triangle::new([(); 3].map(|()| corner + point_within(random, Vec3::splat(4.0))))
        })
        .collect();
    let theirs = triangles.iter().map(|triangle| triangle.corners.map(to_parry).into()).collect();
    (triangles, theirs)
}

#[test]
fn rays_agree_with_parry() {
    let mut random = fastrand::Rng::with_seed(1);
    let (ours, theirs) = triangle_soup(&mut random);
    let level = mesh(&[ours]);
    let mut hits = 0;
    for round in 0..2000 {
        let from = point_within(&mut random, Vec3::splat(24.0));
        let to = point_within(&mut random, Vec3::splat(24.0));
        // Rays along an axis have no extent on the others, which box tests get wrong.
        let to = if round % 4 == 0 { from.with_x(to.x) } else { to };
        let ray = Ray::new(to_parry(from), to_parry(to - from));
        let expected =
            theirs.iter().filter_map(|triangle| triangle.cast_local_ray(&ray, 1.0, true)).reduce(f32::min);
        let found = level.collision.raycast(from, to).map(|hit| hit.fraction);
        assert_eq!(level.collision.is_occluded(from, to), expected.is_some(), "{from} to {to}");
        assert!((found.unwrap_or(2.0) - f64::from(expected.unwrap_or(2.0))).abs() < 1e-3, "{from} to {to}");
        hits += usize::from(found.is_some());
    }
    assert!((300..1700).contains(&hits));
}

#[test]
fn a_batch_of_rays_gives_what_each_does_alone() {
    let mut random = fastrand::Rng::with_seed(3);
    for count in [1, 2, 3, 200] {
        let mut corner = || point_within(&mut random, Vec3::splat(20.0));
        let bricks = (0..count / 2).map(|_| corner()).map(|min| Aabb { min, max: min + 2.0 });
        let mut solids: Vec<_> = bricks.map(|bounds| Solid::cuboid(bounds, Contents::WALL)).collect();
        let kinds = [Contents::WALL, Contents::WALL, Contents::SOLID].into_iter().cycle();
        let triangles = triangle_soup(&mut random).0.into_iter().take(count).zip(kinds);
        solids.extend(triangles.map(|(triangle, contents)| Solid::triangle(triangle, contents)));
        let level = Solids::new(solids);
        let mut hidden = 0;
        for _ in 0..40 {
            let from = point_within(&mut random, Vec3::splat(24.0));
            let anywhere = (0..600).map(|_| point_within(&mut random, Vec3::splat(24.0)));
            let along_axes =
                Vec3::AXES.into_iter().flat_map(|axis| [-20.0, 0.0, 20.0].map(|far| from + axis * far));
            let ends: Vec<_> = anywhere.chain(along_axes).collect();
            let alone: Vec<_> = ends.iter().map(|&to| level.is_occluded(from, to)).collect();
            assert_eq!(level.are_occluded(from, &ends), alone, "from {from}");
            hidden += alone.into_iter().filter(|&is_hidden| is_hidden).count();
        }
        assert!((1..24_000).contains(&hidden), "{hidden}");
    }
}

#[test]
fn spans_are_just_where_the_body_does_not_fit() {
    let mut random = fastrand::Rng::with_seed(4);
    let level = mesh(&[triangle_soup(&mut random).0]);
    let mut inside = 0;
    let hull = Hull { skin: 1e-9, ..human() };
    let mut spans = Spans::new(Vec2::splat(3.1), 0.7, 25, &hull);
    level.collision.geometry.rasterize(&hull, &mut spans);
    let points: Vec<_> = (0..25 * 25).map(|index| spans.position(index % 25, index / 25)).collect();
    for (point, column) in points.into_iter().zip(spans.into_columns()) {
        for z in (0..20).map(|_| random.f64() * 26.0 - 2.0) {
            let is_inside = column.iter().any(|span| (span.bottom..span.top).contains(&z));
            assert_eq!(is_inside, !level.collision.fits(&hull, point.extend(z)), "{point} at {z}");
            inside += usize::from(is_inside);
        }
    }
    assert!(inside > 500, "{inside}");
}

#[test]
fn sweeps_agree_with_parry() {
    let mut random = fastrand::Rng::with_seed(2);
    let (ours, theirs) = triangle_soup(&mut random);
    let level = mesh(&[ours]);
    let hull = Hull { skin: 1e-6, ..human() };
    let cuboid = shape::Cuboid::new(to_parry(hull.half_size));
    let mut hits = 0;
    for _ in 0..400 {
        let feet = point_within(&mut random, Vec3::splat(22.0));
        let motion = point_within(&mut random, Vec3::splat(10.0)) - 5.0;
        let pose = Pose::from_translation(to_parry(hull.center(feet)));
        let overlaps = |triangle: &shape::Triangle| {
            query::distance(&pose, &cuboid, &Pose::IDENTITY, triangle).unwrap().distance < 1e-5
        };
        assert_eq!(level.collision.fits(&hull, feet), !theirs.iter().any(overlaps), "at {feet}");
        if level.collision.fits(&hull, feet) {
            let options = ShapeCastOptions::with_max_time_of_impact(1.0);
            let velocity = to_parry(motion);
            let cast = |triangle: &shape::Triangle| {
                query::cast_shapes(&pose, velocity, &cuboid, &Pose::IDENTITY, Vector::ZERO, triangle, options)
                    .unwrap()
            };
            let expected = theirs.iter().filter_map(cast).map(|hit| hit.time_of_impact).fold(1.0, f32::min);
            let found = level.collision.sweep(&hull, feet, motion).map_or(1.0, |hit| hit.fraction);
            assert!(
                (found - f64::from(expected)).abs() < 5e-3,
                "{feet} by {motion}: {found} against {expected}"
            );
            hits += usize::from(found < 1.0);
        }
    }
    assert!(hits > 50);
}

#[test]
fn no_ray_slips_between_two_triangles() {
    let level = mesh(&[quad([at(0.0, 0.0, 0.0), at(0.0, 3.0, 0.0), at(0.0, 3.0, 3.0), at(0.0, 0.0, 3.0)])]);
    for step in 1..300 {
        let on_diagonal = at(0.0, 0.01, 0.01) * f64::from(step);
        assert!(
            level.collision.is_occluded(on_diagonal - at(1.0, 0.3, 0.7), on_diagonal + at(1.0, 0.3, 0.7))
        );
    }
}

#[test]
fn sight_passes_one_corner_of_a_grid_but_not_between_two() {
    let level = drawn(&[".@..", "@..@", "...."]);
    assert!(level.collision.is_occluded(at(0.5, 0.5, 0.0), at(1.5, 1.5, 0.0)));
    assert!(!level.collision.is_occluded(at(2.5, 1.5, 0.0), at(3.5, 2.5, 0.0)));
    assert!(!level.collision.is_occluded(at(2.5, 1.5, 0.0), at(3.0, 1.5, 0.0)), "a wall's face is in sight");
    let hit = level.collision.raycast(at(1.5, 1.5, 0.0), at(5.5, 1.5, 0.0)).unwrap();
    assert!((hit.fraction - 0.375).abs() < 1e-6 && hit.normal == Vec3::NEG_X);
}
