//! Many segments from one point, taken down the tree together.
//!
//! A node is fetched and put in order once for all of them, and they are dealt to its children
//! without a branch. That is where a single ray loses most of its time.

use glam::{BVec4A, Vec3A, Vec4};

use super::{Bvh, LEAF, slowness_of};
use crate::geometry::Vec3;

/// The most segments that go down together. Each is known by one byte.
pub const FAN: usize = 256;

/// A child of a node, and the run of the list of segments that reaches it.
struct Visit {
    child: u32,
    first: usize,
    count: usize,
    /// The list is free from here on.
    free: usize,
}

impl Bvh {
    /// For at most [`FAN`] segments, whether any item stops each. `screen` gives an item's test of a motion.
    pub fn fan<Test: Fn(Vec3) -> bool>(
        &self,
        from: Vec3,
        motions: &[Vec3],
        screen: impl Fn(usize) -> Test,
    ) -> Vec<bool> {
        // Each one's slowness along the axes; and 1, or -1 once it has been stopped.
        let mut rays = [Vec4::ONE; FAN];
        rays.iter_mut().zip(motions).for_each(|(ray, &motion)| *ray = slowness_of(motion).extend(1.0));
        let start = Vec3A::from((from - self.origin).as_vec3());
        let [below, above] = [-1e-6, 1e-6].map(|slack| (start + start.abs() * slack).to_array());

        let mut list: Vec<_> = (0..=u8::MAX).collect();
        let root = Visit { child: 0, first: 0, count: motions.len(), free: FAN };
        let mut stack = Vec::from_iter((!self.nodes.is_empty()).then_some(root));
        while let Some(Visit { child, first, count, free }) = stack.pop() {
            if child & LEAF != 0 {
                let stops = screen((child & !LEAF) as usize);
                for index in list[first..first + count].iter().map(|&index| usize::from(index)) {
                    rays[index] =
                        Vec4::select(BVec4A::splat(stops(motions[index])), Vec4::NEG_ONE, rays[index]);
                }
                continue;
            }
            let node = &self.nodes[child as usize];
            let sides =
                [0, 1, 2].map(|axis| [node.sides[axis][0] - above[axis], node.sides[axis][1] - below[axis]]);
            list.resize(list.len().max(free + 4 * FAN), 0);
            let (taken, dealt) = list.split_at_mut(free);
            let counts = deal(&sides, &rays, &taken[first..first + count], dealt);

            let gaps = sides.map(|[low, high]| low.max(-high).max(Vec4::ZERO));
            let distances = gaps[0] + gaps[1] + gaps[2];
            let rank = |lane: usize| distances[lane].to_bits() & !3 | lane as u32;
            for lane in descending([0, 1, 2, 3].map(rank)).map(|rank| rank as usize & 3) {
                // An unused lane is endlessly far.
                if counts[lane] > 0 && distances[lane].is_finite() {
                    let (child, first) = (node.children[lane], free + lane * FAN);
                    stack.push(Visit { child, first, count: counts[lane], free: free + 4 * FAN });
                }
            }
        }
        rays[..motions.len()].iter().map(|ray| ray.w < 0.0).collect()
    }
}

/// Lists each segment for every one of four boxes that it enters, and gives the lists' lengths.
#[inline]
fn deal(sides: &[[Vec4; 2]; 3], rays: &[Vec4; FAN], indices: &[u8], lists: &mut [u8]) -> [usize; 4] {
    let (lists, mut counts) = (&mut lists[..4 * FAN], [0; 4]);
    for &index in indices {
        let ray = rays[usize::from(index)];
        let (mut enter, mut leave) = (Vec4::ZERO, Vec4::splat(ray.w));
        for (axis, [low, high]) in sides.iter().enumerate() {
            let (a, b) = (low * ray[axis], high * ray[axis]);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        }
        let entered = enter.cmple(leave).bitmask() as usize;
        for (lane, count) in counts.iter_mut().enumerate() {
            lists[lane * FAN + *count % FAN] = index;
            *count += entered >> lane & 1;
        }
    }
    counts
}

/// A sort with no branches.
fn descending([a, b, c, d]: [u32; 4]) -> [u32; 4] {
    let order = |a: u32, b: u32| (a.max(b), a.min(b));
    let ((a, b), (c, d)) = (order(a, b), order(c, d));
    let ((a, c), (b, d)) = (order(a, c), order(b, d));
    let (b, c) = order(b, c);
    [a, b, c, d]
}
