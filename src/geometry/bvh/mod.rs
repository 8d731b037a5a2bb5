//! A bounding volume hierarchy, four children to a node, for rays and moving boxes alike.
//!
//! obvhs builds the tree. The traversal is ours because obvhs has none for a moving box.

mod fan;

use std::time::Duration;

use glam::{Vec3A, Vec4};
use obvhs::BvhBuildParams;
use obvhs::bvh2::builder::build_bvh2;
use obvhs::bvh2::node::Bvh2Node;

pub use fan::FAN;

use super::{Aabb, Vec3};

/// Set in a child that is an item rather than a node.
const LEAF: u32 = 1 << 31;
/// Deeper trees than this go on in a recursive call.
const STACK: usize = 48;

/// One lane to a child. An unused lane has inverted bounds, which nothing enters.
struct Node {
    /// The low and the high side, for each axis.
    sides: [[Vec4; 2]; 3],
    children: [u32; 4],
}

pub struct Bvh {
    nodes: Vec<Node>,
    /// Nodes are stored in single precision, relative to this.
    origin: Vec3,
}

/// A moving box in the form that the node test wants.
struct Probe {
    /// Per axis: the side that is met first, and the origins to use for it and for the other.
    axes: [(usize, Vec4, Vec4); 3],
    slowness: [Vec4; 3],
}

impl Bvh {
    pub fn new(items: &[Aabb]) -> Self {
        if items.is_empty() {
            return Self { nodes: Vec::new(), origin: Vec3::ZERO };
        }
        let whole = items.iter().fold(Aabb::EMPTY, |all, item| all.union(*item));
        let origin = whole.centre();
        let rounding = Vec3::splat(whole.size().max_element() * 1e-6 + 1e-9);
        let local = |point: Vec3| (point - origin).as_vec3().to_array().into();
        let boxes: Vec<_> = items
            .iter()
            .map(|item| item.grown(rounding))
            .map(|item| obvhs::aabb::Aabb::new(local(item.min), local(item.max)))
            .collect();
        let settings = BvhBuildParams { max_prims_per_leaf: 1, ..BvhBuildParams::medium_build() };
        let binary = build_bvh2(&boxes, settings, &mut Duration::default());
        Self { nodes: widen(&binary.nodes, &binary.primitive_indices), origin }
    }

    /// Visits the items that a box may meet on its way, roughly nearest first.
    ///
    /// `visit` returns the share of the move that is still of interest; a negative one ends it.
    pub fn sweep(&self, centre: Vec3, half: Vec3, motion: Vec3, mut visit: impl FnMut(usize) -> f64) {
        if self.nodes.is_empty() {
            return;
        }
        let start = Vec3A::from((centre - self.origin).as_vec3());
        let half = Vec3A::from(half.as_vec3()) + start.abs() * 1e-6;
        let slowness = slowness_of(motion);
        let probe = Probe {
            axes: [0, 1, 2].map(|axis| {
                let lead = half[axis].copysign(slowness[axis]);
                let (near, far) = (start[axis] + lead, start[axis] - lead);
                (usize::from(slowness[axis] < 0.0), Vec4::splat(near), Vec4::splat(far))
            }),
            slowness: slowness.to_array().map(Vec4::splat),
        };
        self.descend(0, &probe, &mut 1.0, &mut visit);
    }

    /// Visits the items that may overlap `region`.
    pub fn within(&self, region: Aabb, mut visit: impl FnMut(usize)) {
        self.sweep(region.centre(), region.size() / 2.0, Vec3::ZERO, |item| {
            visit(item);
            1.0
        });
    }

    fn descend(&self, root: u32, probe: &Probe, limit: &mut f32, visit: &mut impl FnMut(usize) -> f64) {
        let mut stack = [root; STACK];
        let mut depth = 1;
        while depth > 0 {
            depth -= 1;
            let node = &self.nodes[stack[depth] as usize];
            let (mut enter, mut leave) = (Vec4::ZERO, Vec4::splat(*limit));
            for axis in 0..3 {
                let (first, near, far) = probe.axes[axis];
                enter = enter.max((node.sides[axis][first & 1] - near) * probe.slowness[axis]);
                leave = leave.min((node.sides[axis][!first & 1] - far) * probe.slowness[axis]);
            }
            let mut lanes = enter.cmple(leave).bitmask();
            let (base, mut nearest) = (depth, f32::INFINITY);
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize & 3;
                lanes &= lanes - 1;
                let child = node.children[lane];
                if child & LEAF != 0 {
                    *limit = visit((child & !LEAF) as usize) as f32;
                } else if depth == STACK {
                    self.descend(child, probe, limit, visit);
                } else {
                    stack[depth] = child;
                    if enter[lane] < nearest {
                        nearest = enter[lane];
                    } else if depth > base {
                        stack.swap(depth - 1, depth);
                    }
                    depth += 1;
                }
                if *limit < 0.0 {
                    return;
                }
            }
        }
    }
}

fn slowness_of(motion: Vec3) -> Vec3A {
    Vec3A::from(motion.as_vec3()).recip().clamp(Vec3A::splat(-1e25), Vec3A::splat(1e25))
}

/// Turns a binary tree into a four-wide one by opening each node's largest children.
fn widen(binary: &[Bvh2Node], items: &[u32]) -> Vec<Node> {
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
        let mut node = Node { sides: [[Vec4::INFINITY, Vec4::NEG_INFINITY]; 3], children: [0; 4] };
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
