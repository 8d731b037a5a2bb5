//! The nodes that take YaPB's bots along each kind of link.

use super::ground::Ground;
use super::jumps::take_off;
use super::points::{EdgeKind, Layout, Point};
use crate::body::{Leg, Move, prove_straight, trajectory};
use crate::formats::waypoints::yapb::node::NodeFlags;
use crate::geometry::{Vec3, offset_up};
use crate::level::{Activation, FixtureId, MoverKind};

/// A link's end uses a node that is this near, if it need not be exact.
pub const MERGE_RANGE: f64 = 24.0;
/// The most that the nodes along a ladder, a crawl or a swim are apart.
const STEP_LENGTH: f64 = 96.0;
/// The steps in which the surface of water is looked for.
const SWIM_STEP: f64 = 8.0;
/// A bot is slow to get out of water onto a bank that is higher than this above its floating feet.
const MAX_BANK: f64 = 56.0;
/// How far a ladder's top node is above the floor that the bot leaves for, and how far in over that floor it may be.
const LADDER_LIP: (f64, f64) = (10.0, 16.0);
/// The same height, for a floor that is not over the ladder. A bot jumps off a ladder only for a node that is below it.
const LADDER_OVERSHOOT: f64 = 22.0;
/// YaPB's bots leave alone a breakable that has this much health, and find no button that is farther from its door.
const MAX_HEALTH: f64 = 500.0;
const MAX_BUTTON_DISTANCE: f64 = 256.0;
/// A fall that does more damage than this is taken only where nothing else leads there; and one that does more than the second, never.
const MAX_CHEAP_FALL: f64 = 8.0;
const MAX_FALL: f64 = 60.0;

pub fn fall_damage(ground: Ground, leg: Leg) -> f64 {
    let physics = ground.physics();
    let rise = match leg.movement {
        Move::Jump { .. } => physics.class.jump_height(),
        Move::Drop { .. } | Move::Crouch | Move::Door | Move::Break => 0.0,
        _ => return 0.0,
    };
    let height = (leg.from.z + rise - leg.to.z).max(0.0);
    physics.fall_damage(leg.to, (2.0 * physics.class.gravity * height).sqrt())
}

/// Where a bot floats over a spot on the bottom of deep water. It stays down if there is no air above.
pub fn afloat(ground: Ground, feet: Vec3) -> Vec3 {
    let physics = ground.physics();
    let mut pos = feet;
    while physics.is_swimming(offset_up(pos, SWIM_STEP)) {
        if physics.sweep(pos, Vec3::Z * SWIM_STEP).1.is_some() {
            return feet;
        }
        pos.z += SWIM_STEP;
    }
    pos
}

/// The nodes for one crossing.
pub struct Chain {
    from: Vec3,
    /// The flags for the node at `from`.
    start_flags: NodeFlags,
    between: Vec<Point>,
    to: Vec3,
    kind: EdgeKind,
    /// Whether bots are often harmed or held up on it.
    pub is_risky: bool,
}

impl Chain {
    /// `None` if YaPB's bots cannot follow the leg.
    pub fn of(ground: Ground, leg: Leg) -> Option<Self> {
        let Leg { from, to, movement } = leg;
        let damage = Some(fall_damage(ground, leg)).filter(|&damage| damage <= MAX_FALL)?;
        let plain = Self {
            from,
            start_flags: NodeFlags::empty(),
            between: Vec::new(),
            to,
            kind: EdgeKind::Crossing,
            is_risky: damage > MAX_CHEAP_FALL,
        };
        let flagged = |feet, flags| Point { feet, flags, ..Point::default() };
        Some(match movement {
            Move::Walk => Self { between: along_floor(ground, leg), kind: EdgeKind::Passage, ..plain },
            Move::Drop { .. } => plain,
            Move::Crouch => Self { between: along_floor(ground, leg), ..plain },
            Move::Hurt => Self { between: along_floor(ground, leg), is_risky: true, ..plain },
            Move::Jump { .. } => {
                let take_off = take_off(ground, leg)?;
                let is_risky = plain.is_risky || !take_off.is_sure;
                Self { from: take_off.feet, kind: EdgeKind::Jump(take_off.velocity), is_risky, ..plain }
            }
            Move::Door | Move::Break => {
                let needs_button = opens_by_button(ground, leg)?;
                let is_level = (to.z - from.z).abs() <= ground.physics().class.step;
                Self {
                    start_flags: if needs_button { NodeFlags::BUTTON } else { NodeFlags::empty() },
                    between: along_floor(ground, leg),
                    kind: if is_level { EdgeKind::Passage } else { EdgeKind::Crossing },
                    is_risky: plain.is_risky || needs_button,
                    ..plain
                }
            }
            Move::Ladder { aim_point } => Self { between: along_ladder(ground, leg, aim_point), ..plain },
            Move::Lift { aim_point } => {
                opens_by_button(ground, leg)?;
                let between =
                    [from, to].map(|end| flagged(aim_point.with_z(end.z + 1.0), NodeFlags::LIFT)).into();
                Self { between, is_risky: true, ..plain }
            }
            Move::Pad { aim_point, .. } | Move::Teleport { aim_point, .. } => {
                // The bot has to go on into the trigger, and finds its way again once it has been moved.
                let inside = *ground.crawl_towards(from, aim_point).last()?;
                let deeper = ground.physics().sweep(inside, (aim_point - inside).with_z(0.0)).0;
                Self { between: vec![Point { is_exact: true, ..ground.point(deeper) }], ..plain }
            }
            Move::Swim => {
                let [start, end] = [from, to].map(|feet| afloat(ground, feet));
                let is_risky = !ground.physics().is_swimming(to) && to.z - start.z > MAX_BANK;
                Self { from: start, between: along_swim(ground, leg), to: end, is_risky, ..plain }
            }
            Move::Platform { .. } | Move::Button { .. } | Move::Custom(_) => return None,
        })
    }

    pub fn add_to(self, ground: Ground, layout: &mut Layout) {
        let is_jump = matches!(self.kind, EdgeKind::Jump(_));
        let end_node = |layout: &mut Layout, feet: Vec3, range: f64| {
            // Off the navmesh there are no walks by which to tell that two nodes are on one floor.
            let is_off_mesh = ground.mesh().tiles().locate(feet).is_none();
            let same = layout
                .near(feet, MERGE_RANGE / 2.0)
                .into_iter()
                .find(|&it| is_off_mesh && !layout.points[it].is_on_fixture());
            let count = layout.points.len();
            let index = same.unwrap_or_else(|| ground.node_at(layout, feet, range));
            layout.points[index].is_approach |= index == count;
            index
        };
        let known = |feet: Vec3| {
            ground.in_reach(layout, feet, MERGE_RANGE).next().map_or(feet, |index| layout.feet(index))
        };
        let range = match (self.between.is_empty(), is_jump) {
            (false, _) | (_, true) => MERGE_RANGE / 2.0,
            _ if prove_straight(ground.physics(), known(self.from), known(self.to)).is_ok() => MERGE_RANGE,
            _ => 0.0,
        };
        let mut last = end_node(layout, self.from, if is_jump { 4.0 } else { range });
        layout.points[last].flags |= self.start_flags;
        layout.points[last].is_risky |= self.is_risky;
        let end = end_node(layout, self.to, range);
        for point in self.between {
            let is_alike = |&index: &usize| {
                let other = &layout.points[index];
                other.flags - NodeFlags::NO_HOSTAGE == point.flags
                    && (other.is_exact == point.is_exact || other.as_read.is_some())
            };
            let next = layout
                .near(point.feet, MERGE_RANGE / 2.0)
                .into_iter()
                .find(is_alike)
                .unwrap_or_else(|| layout.add(point));
            layout.link(last, next, self.kind);
            last = next;
        }
        layout.link(last, end, self.kind);
    }
}

/// The two ends of a line, and points evenly between them.
fn spread([from, to]: [Vec3; 2]) -> impl Iterator<Item = Vec3> {
    let steps = (from.distance(to) / STEP_LENGTH).ceil().max(1.0);
    (0..=steps as u32).map(move |step| from.lerp(to, f64::from(step) / steps))
}

fn along_ladder(ground: Ground, leg: Leg, column: Vec3) -> Vec<Point> {
    let physics = ground.physics();
    let [low, high] = if leg.from.z < leg.to.z { [leg.from, leg.to] } else { [leg.to, leg.from] };
    let (foot, head) = (column.with_z(afloat(ground, low).z + 1.0), column.with_z(high.z));
    let ladder = physics.fixtures_on(&leg).first().map(|&id| physics.level.fixtures.get(id).bounds());
    let inward =
        ladder.map_or(Vec3::ZERO, |ladder| (ladder.nearest(column) - column).with_z(0.0).normalize_or_zero());
    let lip = offset_up(head + inward * LADDER_LIP.1, LADDER_LIP.0);
    let has_lip =
        physics.has_room_at(lip) && physics.floor_below(lip + inward * 4.0, 2.0 * LADDER_LIP.0).is_some();
    let top = if has_lip { lip } else { physics.sweep(head, Vec3::Z * LADDER_OVERSHOOT).0 };
    // A bot that comes down needs a node on the ladder soon after the top, or it walks on past.
    let last_rung = offset_up(head, -physics.class.height / 2.0);
    let mut spots: Vec<_> =
        if last_rung.z > foot.z + MERGE_RANGE { spread([foot, last_rung]).collect() } else { vec![foot] };
    spots.push(top);
    if leg.from.z > leg.to.z {
        spots.reverse();
    }
    let rung = |feet| Point { feet, flags: NodeFlags::LADDER, ..Point::default() };
    spots.into_iter().filter(|&feet| physics.has_room_at(feet)).map(rung).collect()
}

/// The nodes along a swim: at the surface if the way is clear there, and by the bank at each end that is dry.
fn along_swim(ground: Ground, leg: Leg) -> Vec<Point> {
    let physics = ground.physics();
    let wet: Vec<_> = trajectory(physics, leg).into_iter().filter(|&pos| physics.is_swimming(pos)).collect();
    let mut spots: Vec<Vec3> = Vec::new();
    for (index, &pos) in wet.iter().enumerate() {
        if index + 1 == wet.len() || spots.last().is_none_or(|last| last.distance(pos) >= STEP_LENGTH) {
            spots.push(pos);
        }
    }
    let raised: Vec<_> = spots.iter().map(|&pos| afloat(ground, pos)).collect();
    let is_clear = raised.array_windows().all(|&[a, b]| physics.sweep(a, b - a).1.is_none());
    let ends = [leg.from, leg.to].map(|end| afloat(ground, end));
    let is_apart = |pos: &Vec3| ends.iter().all(|end| end.distance(*pos) > MERGE_RANGE);
    if is_clear { raised } else { spots }.into_iter().filter(is_apart).map(|pos| ground.point(pos)).collect()
}

/// The nodes along a straight leg. A bot ducks only on its way to a node that is under a low ceiling, so each low stretch
/// has one at either end.
fn along_floor(ground: Ground, leg: Leg) -> Vec<Point> {
    let track: Vec<_> =
        ground.crawl_towards(leg.from, leg.to).into_iter().map(|feet| ground.point(feet)).collect();
    let mut points: Vec<Point> = Vec::new();
    for [before, point, after] in track.array_windows() {
        let is_low = point.flags.contains(NodeFlags::CROUCH);
        let last = points.last().unwrap_or(&track[0]);
        let gap = last.feet.distance(point.feet);
        let is_end_of_low =
            is_low && (before.flags != point.flags || after.flags != point.flags && gap >= MERGE_RANGE);
        let is_due = gap >= STEP_LENGTH.max(if is_low { 0.0 } else { ground.spacing })
            && point.feet.distance(leg.to) >= 2.0 * MERGE_RANGE;
        if is_end_of_low || is_due {
            points.push(point.clone());
        }
    }
    points
}

/// Whether a button has to be pressed for a leg. `None` if a bot cannot set the leg's movers going at all.
fn opens_by_button(ground: Ground, leg: Leg) -> Option<bool> {
    let physics = ground.physics();
    let movers = &physics.level.fixtures.movers;
    let has_button = |id: FixtureId| {
        movers.iter().any(|button| {
            button.kind == MoverKind::Button
                && button.activation != Activation::Shot
                && button.targets.iter().any(|target| target.id == id)
                && button.bounds.center().distance(leg.from) <= MAX_BUTTON_DISTANCE
        })
    };
    let mut needs_button = false;
    for id in physics.fixtures_on(&leg) {
        let mover = &movers[id.0];
        let needs_press = physics.needs_press(id, &leg);
        if mover.health >= MAX_HEALTH || needs_press && !has_button(id) {
            return None;
        }
        needs_button |= needs_press;
    }
    Some(needs_button)
}
