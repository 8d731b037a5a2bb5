//! Sight between the eyes of bodies that stand on a real level's floor.

use parry3d::math::Vector;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::TriMesh;
use waypost::bench::Vec3;

const RAYS: usize = 100_000;

pub fn run() {
    let Some(path) = super::data("meshes/dungeon.obj") else { return };
    let session = super::open(&path);
    let (level, ground) = (&session.world.level, &session.world.navigators[0].ground);
    let floor = ground.region(&[]);
    let mut random = fastrand::Rng::with_seed(1);
    let mut eye =
        || ground.floors.pos(floor[random.usize(..floor.len())]) + Vec3::Z * ground.physics.hull.eye;
    let pairs = std::iter::repeat_with(|| (eye(), eye()));
    let pairs: Vec<_> =
        pairs.filter(|(a, b)| a.distance(*b) <= ground.physics.class.sight).take(RAYS).collect();

    let mesh = read_mesh(&std::fs::read_to_string(path).unwrap());
    let own = |point: Vec3| Vector::from(level.frame.outward(point).map(|coordinate| coordinate as f32));
    let rays: Vec<_> = pairs.iter().map(|&(from, to)| Ray::new(own(from), own(to) - own(from))).collect();
    let ours = || pairs.iter().map(|&(from, to)| level.collision.hides(from, to)).collect::<Vec<_>>();
    let theirs = || rays.iter().map(|ray| mesh.intersects_local_ray(ray, 1.0)).collect::<Vec<_>>();

    let differing = ours().into_iter().zip(theirs()).filter(|(a, b)| a != b).count();
    assert!(differing <= RAYS / 10_000, "{differing} answers differ");
    let clear = 100 * ours().into_iter().filter(|hidden| !hidden).count() / RAYS;
    super::compare(&format!("a sight ray, dungeon.obj ({clear}% clear)"), RAYS, ours, "parry3d", theirs);
}

/// The file holds only triangles.
fn read_mesh(text: &str) -> TriMesh {
    let rows = |keyword: &'static str| {
        let words =
            text.lines().filter_map(move |line| line.strip_prefix(keyword)).map(str::split_whitespace);
        words.map(|mut words| [(); 3].map(|()| words.next().unwrap().split('/').next().unwrap()))
    };
    let vertices = rows("v ").map(|row| row.map(|word| word.parse::<f32>().unwrap()).into()).collect();
    TriMesh::new(vertices, rows("f ").map(|row| row.map(|word| word.parse::<u32>().unwrap() - 1)).collect())
        .unwrap()
}
