//! Packet traversal: many rays from one point go down the tree together.
//!
//! A node is fetched and its children are sorted once for the whole packet, and the rays are shared out
//! among the children without a branch. Those steps are where a single ray loses most of its time.

use glam::{BVec4A, Vec3A, Vec4};

use super::tree::{Bvh, LEAF, inverse_motion};
use crate::geometry::vector::Vec3;

/// The size limit of a packet, so that a ray's index fits in a byte.
pub const MAX_PACKET_RAYS: usize = 256;

/// A child of a node, and the range of the index list that holds the rays that reach it.
struct Visit {
    child: u32,
    first: usize,
    count: usize,
    /// The index list is free from here on.
    free: usize,
}

impl Bvh {
    /// Whether each of at most [`MAX_PACKET_RAYS`] rays hits any item. `ray_test` takes an item's index and
    /// returns a test of whether a motion hits that item.
    pub fn raycast_packet<Test: Fn(Vec3) -> bool>(
        &self,
        from: Vec3,
        motions: &[Vec3],
        ray_test: impl Fn(usize) -> Test,
    ) -> Vec<bool> {
        if self.nodes.is_empty() {
            return vec![false; motions.len()];
        }
        // For each ray, xyz is its inverse motion. w is 1, or -1 once the ray has hit something.
        let mut rays = [Vec4::ONE; MAX_PACKET_RAYS];
        for (ray, &motion) in rays.iter_mut().zip(motions) {
            *ray = inverse_motion(motion).extend(1.0);
        }
        let start = Vec3A::from((from - self.origin).as_vec3());
        let [below, above] = [-1e-6, 1e-6].map(|slack| (start + start.abs() * slack).to_array());

        let mut list: Vec<_> = (0..=u8::MAX).collect();
        let mut stack = vec![Visit { child: 0, first: 0, count: motions.len(), free: MAX_PACKET_RAYS }];
        while let Some(Visit { child, first, count, free }) = stack.pop() {
            if child & LEAF != 0 {
                let hits = ray_test((child & !LEAF) as usize);
                for index in list[first..first + count].iter().map(|&index| usize::from(index)) {
                    rays[index] =
                        Vec4::select(BVec4A::splat(hits(motions[index])), Vec4::NEG_ONE, rays[index]);
                }
                continue;
            }
            let node = &self.nodes[child as usize];
            let sides =
                [0, 1, 2].map(|axis| [node.sides[axis][0] - above[axis], node.sides[axis][1] - below[axis]]);
            list.resize(list.len().max(free + 4 * MAX_PACKET_RAYS), 0);
            let (in_use, child_lists) = list.split_at_mut(free);
            let counts = partition_rays(&sides, &rays, &in_use[first..first + count], child_lists);

            let gaps = sides.map(|[low, high]| low.max(-high).max(Vec4::ZERO));
            let distances = gaps[0] + gaps[1] + gaps[2];
            // The lane goes in the low two bits, so that it survives the sort.
            let rank = |lane: usize| distances[lane].to_bits() & !3 | lane as u32;
            for lane in descending([0, 1, 2, 3].map(rank)).map(|rank| rank as usize & 3) {
                // An unused lane is infinitely far.
                if counts[lane] > 0 && distances[lane].is_finite() {
                    let child = node.children[lane];
                    let first = free + lane * MAX_PACKET_RAYS;
                    stack.push(Visit { child, first, count: counts[lane], free: free + 4 * MAX_PACKET_RAYS });
                }
            }
        }
        rays[..motions.len()].iter().map(|ray| ray.w < 0.0).collect()
    }
}

/// Adds each ray to the list of each of the four children that it enters. Returns the lists' lengths.
#[inline]
fn partition_rays(
    sides: &[[Vec4; 2]; 3],
    rays: &[Vec4; MAX_PACKET_RAYS],
    indices: &[u8],
    lists: &mut [u8],
) -> [usize; 4] {
    let lists = &mut lists[..4 * MAX_PACKET_RAYS];
    let mut counts = [0; 4];
    for &index in indices {
        let ray = rays[usize::from(index)];
        let mut enter = Vec4::ZERO;
        let mut leave = Vec4::splat(ray.w);
        for (axis, [low, high]) in sides.iter().enumerate() {
            let (a, b) = (low * ray[axis], high * ray[axis]);
            enter = enter.max(a.min(b));
            leave = leave.min(a.max(b));
        }
        let entered = enter.cmple(leave).bitmask() as usize;
        for (lane, count) in counts.iter_mut().enumerate() {
            lists[lane * MAX_PACKET_RAYS + *count % MAX_PACKET_RAYS] = index;
            *count += entered >> lane & 1;
        }
    }
    counts
}

/// A sorting network, which has no branches.
fn descending([a, b, c, d]: [u32; 4]) -> [u32; 4] {
    let order = |a: u32, b: u32| (a.max(b), a.min(b));
    let ((a, b), (c, d)) = (order(a, b), order(c, d));
    let ((a, c), (b, d)) = (order(a, c), order(b, d));
    let (b, c) = order(b, c);
    [a, b, c, d]
}
