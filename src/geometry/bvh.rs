//! A bounding volume hierarchy, four children to a node, for rays and moving boxes alike.
//!
//! obvhs builds the tree. The traversal is ours because obvhs has none for a moving box.

use std::time::Duration;

use glam::{BVec4A, Vec3A, Vec4};
use obvhs::BvhBuildParams;
use obvhs::bvh2::builder::build_bvh2;
use obvhs::bvh2::node::Bvh2Node;

use super::aabb::Aabb;
use super::vector::Vec3;

/// The size limit of a packet, so that a ray's index fits in a byte.
pub const MAX_PACKET_RAYS: usize = 256;
/// Set in a child that is an item rather than a node.
const LEAF: u32 = 1 << 31;
/// When the traversal stack is full, the traversal goes on in a recursive call.
const STACK_SIZE: usize = 48;
/// Boxes grow by this share of their coordinates, so that rounding to `f32` loses no contact.
const F32_MARGIN: f64 = 1e-6;
/// The least that a box grows, for a tree with no extent.
const MIN_MARGIN: f64 = 1e-9;

/// Each SIMD lane holds one child. An unused lane has inverted bounds, which nothing enters.
struct BvhNode {
    /// The low and the high side, for each axis.
    sides: [[Vec4; 2]; 3],
    children: [u32; 4],
}

pub struct Bvh {
    nodes: Vec<BvhNode>,
    /// Nodes are stored in single precision, relative to this.
    origin: Vec3,
}

/// A moving box along one axis, in the form that the slab test wants.
struct SweepAxis {
    /// The index of a node's side that is met first: 0 for the low one, 1 for the high one.
    near_side: usize,
    /// The box's leading and trailing faces, which are tested against the near and the far side.
    leading: Vec4,
    trailing: Vec4,
    inv_motion: Vec4,
}

impl Bvh {
    pub fn new(items: &[Aabb]) -> Self {
        Self::build(items, BvhBuildParams::medium_build())
    }

    /// A looser tree that is quicker to build, for when each item is looked for only a few times.
    pub fn rough(items: &[Aabb]) -> Self {
        Self::build(items, BvhBuildParams::fastest_build())
    }

    fn build(items: &[Aabb], effort: BvhBuildParams) -> Self {
        if items.is_empty() {
            return Self { nodes: Vec::new(), origin: Vec3::ZERO };
        }
        let whole = items.iter().fold(Aabb::EMPTY, |all, item| all.union(*item));
        let origin = whole.center();
        let rounding = Vec3::splat(whole.size().max_element() * F32_MARGIN + MIN_MARGIN);
        let local = |point: Vec3| (point - origin).as_vec3().to_array().into();
        let boxes: Vec<_> = items
            .iter()
            .map(|item| item.expanded(rounding))
            .map(|item| obvhs::aabb::Aabb::new(local(item.min), local(item.max)))
            .collect();
        let settings = BvhBuildParams { max_prims_per_leaf: 1, ..effort };
        let binary = build_bvh2(&boxes, settings, &mut Duration::default());
        Self { nodes: collapse_to_four(&binary.nodes, &binary.primitive_indices), origin }
    }

    /// Visits the items that a box may meet on its way, roughly nearest first.
    ///
    /// `visit` returns the fraction of the move that is still of interest. A negative value ends the sweep.
    pub fn sweep(&self, center: Vec3, half: Vec3, motion: Vec3, mut visit: impl FnMut(usize) -> f64) {
        if self.nodes.is_empty() {
            return;
        }
        let start = Vec3A::from((center - self.origin).as_vec3());
        let half = Vec3A::from(half.as_vec3()) + start.abs() * F32_MARGIN as f32;
        let inv_motion = inverse_motion(motion);
        let axes = [0, 1, 2].map(|axis| {
            let lead = half[axis].copysign(inv_motion[axis]);
            SweepAxis {
                near_side: usize::from(inv_motion[axis] < 0.0),
                leading: Vec4::splat(start[axis] + lead),
                trailing: Vec4::splat(start[axis] - lead),
                inv_motion: Vec4::splat(inv_motion[axis]),
            }
        });
        self.traverse(0, &axes, &mut 1.0, &mut visit);
    }

    fn traverse(
        &self,
        root: u32,
        axes: &[SweepAxis; 3],
        limit: &mut f32,
        visit: &mut impl FnMut(usize) -> f64,
    ) {
        let mut stack = [root; STACK_SIZE];
        let mut stack_len = 1;
        while stack_len > 0 {
            stack_len -= 1;
            let node = &self.nodes[stack[stack_len] as usize];
            let mut enter = Vec4::ZERO;
            let mut leave = Vec4::splat(*limit);
            // The masks `& 1` and `& 3` change no value. They spare the bounds checks.
            for (sides, axis) in node.sides.iter().zip(axes) {
                enter = enter.max((sides[axis.near_side & 1] - axis.leading) * axis.inv_motion);
                leave = leave.min((sides[!axis.near_side & 1] - axis.trailing) * axis.inv_motion);
            }
            let mut lanes = enter.cmple(leave).bitmask();
            let base = stack_len;
            let mut nearest = f32::INFINITY;
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize & 3;
                lanes &= lanes - 1;
                let child = node.children[lane];
                if child & LEAF != 0 {
                    *limit = visit((child & !LEAF) as usize) as f32;
                } else if stack_len == STACK_SIZE {
                    self.traverse(child, axes, limit, visit);
                } else {
                    // Keep the nearest child on top of the stack.
                    stack[stack_len] = child;
                    if enter[lane] < nearest {
                        nearest = enter[lane];
                    } else if stack_len > base {
                        stack.swap(stack_len - 1, stack_len);
                    }
                    stack_len += 1;
                }
                if *limit < 0.0 {
                    return;
                }
            }
        }
    }
}

/// The reciprocal of each component, kept finite for the slab test.
fn inverse_motion(motion: Vec3) -> Vec3A {
    const LIMIT: Vec3A = Vec3A::splat(1e25);
    Vec3A::from(motion.as_vec3()).recip().clamp(-LIMIT, LIMIT)
}

/// Turns a binary tree into a four-wide one by opening each node's largest children.
fn collapse_to_four(binary: &[Bvh2Node], items: &[u32]) -> Vec<BvhNode> {
    let mut nodes = Vec::new();
    let mut sources = vec![0];
    while let Some(&source) = sources.get(nodes.len()) {
        let mut members = vec![source];
        while members.len() < 4 {
            let area = |slot: &usize| binary[members[*slot]].aabb().half_area();
            let inner = (0..members.len()).filter(|&slot| !binary[members[slot]].is_leaf());
            let Some(largest) = inner.max_by(|a, b| area(a).total_cmp(&area(b))) else { break };
            members[largest] = binary[members[largest]].first_index as usize;
            members.push(members[largest] + 1);
        }
        let mut node = BvhNode { sides: [[Vec4::INFINITY, Vec4::NEG_INFINITY]; 3], children: [0; 4] };
        for (lane, &member) in members.iter().enumerate() {
            let child = &binary[member];
            for (axis, sides) in node.sides.iter_mut().enumerate() {
                sides[0][lane] = child.aabb().min[axis];
                sides[1][lane] = child.aabb().max[axis];
            }
            node.children[lane] = if child.is_leaf() {
                LEAF | items[child.first_index as usize]
            } else {
                sources.push(member);
                sources.len() as u32 - 1
            };
        }
        nodes.push(node);
    }
    nodes
}

/// A child of a node, and the range of the index list that holds the rays that reach it.
struct PacketVisit {
    child: u32,
    first: usize,
    count: usize,
    /// The index list is free from here on.
    free: usize,
}

impl Bvh {
    /// Whether each of at most [`MAX_PACKET_RAYS`] rays hits any item. `ray_test` takes an item's index and
    /// returns a test of whether a motion hits that item.
    ///
    /// The rays go down the tree together. A node is fetched and its children are sorted once for them all, and
    /// they are shared out among the children without a branch. Those steps are where a single ray loses most time.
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
        let [below, above] =
            [-F32_MARGIN, F32_MARGIN].map(|slack| (start + start.abs() * slack as f32).to_array());

        let mut list: Vec<_> = (0..=u8::MAX).collect();
        let mut stack = vec![PacketVisit { child: 0, first: 0, count: motions.len(), free: MAX_PACKET_RAYS }];
        while let Some(PacketVisit { child, first, count, free }) = stack.pop() {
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
                    stack.push(PacketVisit {
                        child,
                        first,
                        count: counts[lane],
                        free: free + 4 * MAX_PACKET_RAYS,
                    });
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
