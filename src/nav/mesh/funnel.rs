//! The shortest way through a row of portals: exactly by the funnel algorithm, and nearly by a [`Cone`], which
//! is small enough for each node of a search to carry one.

use crate::geometry::Vec2;

/// A portal's left and right ends.
pub type Gate = [Vec2; 2];

/// Positive if `point` is to the left of the ray from `root` through `through`.
#[inline]
fn side(root: Vec2, through: Vec2, point: Vec2) -> f64 {
    (through - root).perp_dot(point - root)
}

/// What can be seen through the portals so far, from the last corner at which the way turned.
#[derive(Clone, Copy)]
pub struct Cone {
    pub root: Vec2,
    /// The cost of the way as far as the root.
    pub cost: f64,
    /// The corners that bound the view. A side that is at the root itself is open.
    left: Vec2,
    right: Vec2,
}

impl Cone {
    pub fn open(root: Vec2, cost: f64) -> Self {
        Self { root, cost, left: root, right: root }
    }

    /// The cone for the way through a polygon, from its `entry` to an exit.
    #[inline]
    pub fn through(self, entry: Gate, [left, right]: Gate) -> Self {
        // An exit that starts at the corner itself is hidden by it too.
        let is_left_of = |root, corner| side(root, corner, right) > 0.0 && side(root, corner, left) >= 0.0;
        let is_right_of = |root, corner| side(root, corner, left) < 0.0 && side(root, corner, right) <= 0.0;
        let mut cone = self;
        if is_left_of(self.root, self.left) {
            cone = Self { left: entry[0], ..cone.turned_at(self.left) };
            if is_left_of(cone.root, entry[0]) {
                cone = cone.turned_at(entry[0]);
            }
        } else if is_right_of(self.root, self.right) {
            cone = Self { right: entry[1], ..cone.turned_at(self.right) };
            if is_right_of(cone.root, entry[1]) {
                cone = cone.turned_at(entry[1]);
            }
        }
        if side(cone.root, cone.left, left) <= 0.0 {
            cone.left = left;
        }
        if side(cone.root, cone.right, right) >= 0.0 {
            cone.right = right;
        }
        cone
    }

    /// The cost of the way to a point beyond the `entry`.
    #[inline]
    pub fn cost_to(self, entry: Gate, point: Vec2) -> f64 {
        let (corner, near) = if side(self.root, self.left, point) > 0.0 {
            (self.left, (side(self.left, entry[0], point) > 0.0).then_some(entry[0]))
        } else if side(self.root, self.right, point) < 0.0 {
            (self.right, (side(self.right, entry[1], point) < 0.0).then_some(entry[1]))
        } else {
            return self.cost + self.root.distance(point);
        };
        let rest = match near {
            Some(near) => corner.distance(near) + near.distance(point),
            None => corner.distance(point),
        };
        self.cost + (self.root.distance(corner) + rest)
    }

    /// The least cost of a way that passes the `entry` and then goes to a point on either side of it.
    #[inline]
    pub fn cost_by_way_of(self, entry @ [left, right]: Gate, point: Vec2) -> f64 {
        let across = left - right;
        let behind = across.perp_dot(point - right);
        let mirrored = if behind > 0.0 {
            point - across.perp() * (2.0 * behind / across.length_squared())
        } else {
            point
        };
        self.cost_to(entry, mirrored)
    }

    #[inline]
    fn turned_at(self, corner: Vec2) -> Self {
        Self::open(corner, self.cost + self.root.distance(corner))
    }
}

/// The corners of the shortest way from `start` through `gates` to `end`, each with the index of its gate.
pub fn string_pull(start: Vec2, gates: &[Gate], end: Vec2) -> Vec<(usize, Vec2)> {
    let mut corners = Vec::new();
    let mut apex = start;
    let mut left = (0, start);
    let mut right = (0, start);
    let mut index = 0;
    while index <= gates.len() {
        let [next_left, next_right] = gates.get(index).copied().unwrap_or([end; 2]);
        let mut turn = None;
        if side(apex, right.1, next_right) >= 0.0 {
            if side(apex, left.1, next_right) > 0.0 {
                turn = Some(left);
            }
            right = (index, next_right);
        }
        if turn.is_none() && side(apex, left.1, next_left) <= 0.0 {
            if side(apex, right.1, next_left) < 0.0 {
                turn = Some(right);
            }
            left = (index, next_left);
        }
        if let Some(corner) = turn {
            corners.push(corner);
            (index, apex) = corner;
            (left, right) = (corner, corner);
        }
        index += 1;
    }
    corners
}

/// The point of a gate at which `cost`, which must be convex, is least.
pub fn best_point([mut left, mut right]: Gate, cost: impl Fn(Vec2) -> f64) -> Vec2 {
    const STEPS: usize = 16;
    for _ in 0..STEPS {
        let [near_left, near_right] = [0.45, 0.55].map(|share| left.lerp(right, share));
        if cost(near_left) < cost(near_right) {
            right = near_right;
        } else {
            left = near_left;
        }
    }
    left.midpoint(right)
}
