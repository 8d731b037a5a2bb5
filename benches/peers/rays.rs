//! Sight between the eyes of bodies that stand on a real level's floor.

use parry3d::math::Vector;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::TriMesh;
use waypost::bench::Vec3;

use super::native::Peer;
use super::scene::{DUNGEON, Scene, for_peer};
use super::timing::{Row, compare};

const RAYS: usize = 102_400;
const BATCH: usize = 256;

pub fn run() -> Option<Vec<Row>> {
    let mut dungeon = Scene::open(DUNGEON)?;
    let physics = dungeon.physics.clone();
    let mut random_eye = || dungeon.random_floor_point() + Vec3::Z * physics.hull.eye_height;
    let batch = |_| {
        let eye = random_eye();
        let others = std::iter::repeat_with(&mut random_eye);
        (
            eye,
            others.filter(|other| other.distance(eye) <= physics.class.sight).take(BATCH).collect::<Vec<_>>(),
        )
    };
    let batches: Vec<_> = (0..RAYS / BATCH).map(batch).collect();
    let pairs = || batches.iter().flat_map(|(eye, others)| others.iter().map(|&other| [*eye, other]));
    let collision = &physics.level.collision;
    let ours =
        || batches.iter().flat_map(|(eye, others)| collision.are_occluded(*eye, others)).collect::<Vec<_>>();
    let singly = || pairs().map(|[from, to]| collision.is_occluded(from, to)).collect::<Vec<_>>();

    let indices = (0..dungeon.corners.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]);
    let mesh = TriMesh::new(dungeon.corners.iter().map(|&corner| corner.into()).collect(), indices.collect());
    let mesh = mesh.unwrap();
    let own = |point| Vector::from(for_peer(point));
    let rays: Vec<_> = pairs().map(|[from, to]| Ray::new(own(from), own(to) - own(from))).collect();
    let parry = || rays.iter().map(|ray| mesh.intersects_local_ray(ray, 1.0)).collect::<Vec<_>>();
    let mut embree = Peer::start("embree", "libembree-dev", &["embree3"])?;
    embree.tell_points(dungeon.corners.iter().copied());
    embree.tell_points(pairs().flatten().map(for_peer));

    let hidden = ours().into_iter().filter(|&is_hidden| is_hidden).count();
    let differing = ours().into_iter().zip(parry()).filter(|(a, b)| a != b).count();
    let differing = differing.max(hidden.abs_diff(embree.ask("cast") as usize));
    assert!(ours() == singly() && differing <= RAYS / 10_000, "{differing} answers differ");
    let work = &format!("A sight ray, in a batch of {BATCH}");
    Some(vec![
        compare(work, RAYS, ours, "parry3d", parry).with_note(format!("{}% are hidden", 100 * hidden / RAYS)),
        compare(work, RAYS, ours, "Embree", || embree.ask("cast")),
        compare("A sight ray alone", RAYS, singly, "parry3d", parry),
    ])
}
