use super::agent::{Agent, Role};
use super::buckets::{Buckets, Search};
use crate::geometry::{Vec2, Vec3};

fn agent(slot: u32, at: Vec2, radius: f64) -> Agent {
    Agent {
        pos: Vec3::new(at.x, at.y, 0.0),
        radius,
        slot,
        role: Role::Moving,
        impatience: 1.0,
        ..Agent::default()
    }
}

fn sorted(all: &[Agent]) -> Buckets {
    let mut buckets = Buckets::default();
    buckets.fill(all.iter());
    buckets
}

fn touching(buckets: &Buckets, all: &[Agent], agent: &Agent) -> Vec<u32> {
    let mut found = Vec::new();
    buckets.visit(all, &Search::round(agent, 1.0), |other| found.push(other.slot));
    found.sort_unstable();
    found
}

#[test]
fn bots_in_buckets_that_share_only_a_corner_meet() {
    for [x, y] in [[1.0, 1.0], [1.0, -1.0]] {
        let pair = [Vec2::new(x, y) * 0.01, Vec2::new(x, y) * -0.01];
        let others = (2..500).map(|slot| Vec2::new(f64::from(slot) * 3.0, 7.0));
        let all: Vec<_> =
            (0..).zip(pair.into_iter().chain(others)).map(|(slot, at)| agent(slot, at, 0.5)).collect();
        let buckets = sorted(&all);
        assert_eq!([touching(&buckets, &all, &all[0]), touching(&buckets, &all, &all[1])], [[1], [0]]);
    }
}

#[test]
fn neighbors_are_those_that_trying_every_pair_finds() {
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (count, corner) = ([5, 90, 1500][seed as usize % 3], [0.0, -40.0, 1e6][random.usize(..3)]);
        let mut scatter = |slot| {
            let at = Vec2::new(random.f64(), random.f64()) * f64::from(count).sqrt() * 2.0 + corner;
            agent(slot, at, if slot % 50 == 1 { 6.0 } else { 0.1 + random.f64() * 0.5 })
        };
        let all: Vec<_> = (0..count).map(&mut scatter).collect();
        let buckets = sorted(&all);
        for one in &all {
            let slots = |is_wanted: &dyn Fn(&&Agent) -> bool| {
                all.iter().filter(is_wanted).map(|other| other.slot).collect::<Vec<_>>()
            };
            let overlaps = slots(&|other| {
                other.slot != one.slot && other.pos.distance(one.pos) < other.radius + one.radius
            });
            assert_eq!(touching(&buckets, &all, one), overlaps, "seed {seed}");

            let mut near = Vec::new();
            buckets.visit(&all, &Search { range: 2.5, ..Search::round(one, 1.0) }, |other| {
                near.push(other.slot)
            });
            near.sort_unstable();
            assert_eq!(
                near,
                slots(&|other| other.slot != one.slot && other.pos.distance(one.pos) < 2.5 + other.radius)
            );
        }
    }
}
