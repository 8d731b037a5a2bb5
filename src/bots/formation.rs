//! Laying a formation along a route. Each member gets a file: the route's line, moved sideways to its slot and squeezed where there is
//! less room. `march.rs` then keeps the members level with each other.

use std::ops::Range;

use crate::body::{Leg, Move};
use crate::geometry::{Vec2, Vec3, bounds_of, horizontal_distance};
use crate::nav::costs::Costs;
use crate::nav::mesh::{LinkKinds, MeshPoint, NavMesh};
use crate::nav::spot_search::{SpotQuery, SpotSearch};
use crate::waypoints::Route;

/// How far a file may move sideways in a unit of length, to keep off a wall.
const MAX_DRIFT: f64 = 0.6;
/// In body widths, how far a file keeps from walls.
const WALL_GAP: f64 = 0.3;
/// Ground that is this many times as dear as the route's own is no room for a file.
const MAX_RATE_RATIO: f64 = 1.5;
/// Samples of a route that differ by less than this, in every way, are alike.
const ALIKE: f64 = 1e-3;
const MAX_SWAP_ROUNDS: usize = 8;

#[derive(Clone, PartialEq)]
pub struct Formation {
    /// To the right, and forward.
    pub slots: Vec<Vec2>,
    pub spacing: f64,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub pos: Vec3,
    pub radius: f64,
}

/// One member's way. The last point is its slot at the goal.
pub struct File {
    pub points: Vec<Vec3>,
    /// For each point, how far along the route the formation's center is when the member is there.
    pub marks: Vec<f64>,
}

pub struct Layout {
    /// In the order of the members.
    pub files: Vec<File>,
    /// The stretches of the center's way over which some member is in a gap or on a link, so that the ranks break.
    pub gaps: Vec<Range<f64>>,
}

/// A cut across the route.
#[derive(Clone, Copy)]
struct Section {
    along: f64,
    pos: Vec3,
    /// `None` at a link's end, which all must pass.
    point: Option<MeshPoint>,
    heading: Vec2,
    /// How far the floor reaches to the left, and to the right.
    room: [f64; 2],
}

impl Formation {
    /// `mesh` is the widest member's. A route of no length keeps the `facing`.
    pub fn lay_out(
        &self,
        mesh: &NavMesh,
        costs: &Costs,
        route: &Route,
        members: &[Member],
        facing: Vec2,
    ) -> Layout {
        let center = self.slots.iter().sum::<Vec2>() / self.slots.len() as f64;
        let slots: Vec<_> = self.slots.iter().map(|slot| slot - center).collect();
        let [min, max] = bounds_of(&slots);
        let mut sections = self.sections(mesh, route, (max.x - min.x) / 2.0, facing);
        measure_room(mesh, costs, &mut sections, max.x - min.x);
        let (first, last) = (sections[0], sections[sections.len() - 1]);
        let slots = assign(members, &slots, first.pos.truncate(), first.heading);

        let fit = |Section { room: [left, right], .. }: &Section| {
            let scale = ((left + right) / (max.x - min.x)).min(1.0);
            (scale, 0.0_f64.max(-left - min.x * scale).min(right - max.x * scale))
        };
        let min_scale =
            2.0 * members.iter().fold(0.0, |widest, member| member.radius.max(widest)) / self.spacing;
        let narrow =
            sections.iter().filter(|section| section.point.is_none() || fit(section).0 < min_scale.min(1.0));
        let gaps = merged(
            narrow.map(|section| section.along - max.y - self.spacing..section.along - min.y + self.spacing),
        );

        // The members form up on the move, so their files start some way along.
        let from_slot = |(member, slot): (&Member, &Vec2)| {
            member.pos.truncate().distance(first.pos.truncate() + turned(*slot, first.heading))
        };
        let lead = members.iter().zip(&slots).map(from_slot).fold(0.0, f64::max) + self.spacing;
        let ends = self.final_spots(mesh, costs, last, &slots);
        let file = |(slot, end): (&Vec2, Vec3)| {
            let range = slot.y + lead..slot.y + last.along - self.spacing;
            let own = &sections[sections.partition_point(|it| it.along < range.start)..];
            let own = &own[..own.partition_point(|it| it.along <= range.end)];
            let is_alike = |a: &Section, b: &Section| {
                a.point.is_some()
                    && b.point.is_some()
                    && a.heading.abs_diff_eq(b.heading, ALIKE)
                    && Vec2::from(fit(a)).abs_diff_eq(fit(b).into(), ALIKE)
            };
            let is_needed = |index: usize| {
                index == 0
                    || index + 1 == own.len()
                    || !(is_alike(&own[index - 1], &own[index]) && is_alike(&own[index], &own[index + 1]))
            };
            let needed = (0..own.len()).filter(|&index| is_needed(index)).map(|index| &own[index]);
            let place = |section: &Section| {
                let (scale, shift) = fit(section);
                let target = section.pos.truncate() - section.heading.perp() * (slot.x * scale + shift);
                (
                    section.point.map_or(section.pos, |point| mesh.tiles().walk_towards(point, target).0.pos),
                    section.along - slot.y,
                )
            };
            let (points, marks) = needed.map(place).chain([(end, last.along)]).unzip();
            File { points, marks }
        };
        Layout { files: slots.iter().zip(ends).map(file).collect(), gaps }
    }

    /// Sections about a spacing apart. Each heads along the route's chord from `reach` before it to as far after, so that turns are gradual.
    fn sections(&self, mesh: &NavMesh, route: &Route, reach: f64, facing: Vec2) -> Vec<Section> {
        let section = |along, pos, is_on_link: bool| {
            let point = mesh.tiles().locate(pos).filter(|_| !is_on_link);
            Section { along, pos, point, heading: facing, room: [0.0; 2] }
        };
        let mut sections = vec![section(0.0, route.start, false)];
        let mut along = 0.0;
        for Leg { from, to, movement } in route.legs_over_ground(mesh) {
            if movement != Move::Walk {
                sections.pop();
                sections.push(section(along, from, true));
                along += self.spacing;
                sections.push(section(along, to, true));
                continue;
            }
            let length = horizontal_distance(from, to);
            let count = (length / self.spacing).ceil();
            sections.extend(
                (1..=count as u32)
                    .map(|index| f64::from(index) / count)
                    .map(|share| section(along + length * share, from.lerp(to, share), false)),
            );
            along += length;
        }
        let reach = reach.max(self.spacing);
        let pos_at = |along: f64| {
            let index = sections.partition_point(|it| it.along < along).min(sections.len() - 1);
            let [before, after] = [sections[index.saturating_sub(1)], sections[index]];
            before
                .pos
                .lerp(
                    after.pos,
                    ((along - before.along) / (after.along - before.along).max(f64::MIN_POSITIVE))
                        .clamp(0.0, 1.0),
                )
                .truncate()
        };
        let headings: Vec<_> = sections
            .iter()
            .map(|it| (pos_at(it.along + reach) - pos_at(it.along - reach)).normalize_or(facing))
            .collect();
        for (section, heading) in sections.iter_mut().zip(headings) {
            section.heading = heading;
        }
        sections
    }

    /// Each slot at the goal; or where the floor has no room for that, the nearest free spot.
    fn final_spots(&self, mesh: &NavMesh, costs: &Costs, goal: Section, slots: &[Vec2]) -> Vec<Vec3> {
        let tiles = mesh.tiles();
        let Some(center) = tiles.locate_roughly(goal.pos) else { return vec![goal.pos; slots.len()] };
        let wanted: Vec<_> =
            slots.iter().map(|&slot| goal.pos.truncate() + turned(slot, goal.heading)).collect();
        let max_rate = MAX_RATE_RATIO * costs.rate_at(goal.pos, None);
        let is_cheap = |pos: &Vec3| costs.is_plain() || costs.rate_at(*pos, None) <= max_rate;
        let in_place = |&point: &Vec2| {
            Some(tiles.walk_towards(center, point))
                .filter(|(_, has_arrived)| *has_arrived)
                .map(|(end, _)| end.pos)
                .filter(is_cheap)
        };
        let mut spots: Vec<_> = wanted.iter().map(in_place).collect();
        if spots.contains(&None) {
            let query = SpotQuery {
                within: self.spacing * slots.len() as f64,
                spacing: Some(self.spacing / 2.0),
                ..SpotQuery::default()
            };
            let search = SpotSearch::new(&mesh.network, mesh.physics(), LinkKinds::NONE, center, &query);
            let mut free: Vec<_> =
                search.map(|spot| spot.pos).filter(is_cheap).take(16 * slots.len()).collect();
            let take = |free: &mut Vec<Vec3>, spot: Vec3| {
                free.retain(|other| other.distance(spot) >= 0.8 * self.spacing)
            };
            spots.iter().flatten().for_each(|&spot| take(&mut free, spot));
            for (spot, wanted) in spots.iter_mut().zip(wanted).filter(|(spot, _)| spot.is_none()) {
                *spot = free
                    .iter()
                    .copied()
                    .min_by_key(|other| other.distance_squared(wanted.extend(goal.pos.z)).to_bits());
                take(&mut free, spot.unwrap_or(goal.pos));
            }
        }
        spots.into_iter().map(|spot| spot.unwrap_or(goal.pos)).collect()
    }
}

/// A slot's offset, for a formation that faces `heading`.
fn turned(slot: Vec2, heading: Vec2) -> Vec2 {
    heading * slot.y - heading.perp() * slot.x
}

/// Finds each section's room, up to `width` each way, and lessens it so that it changes gradually.
fn measure_room(mesh: &NavMesh, costs: &Costs, sections: &mut [Section], width: f64) {
    let size = mesh.physics().class.size();
    let reach = width + WALL_GAP * size;
    for section in sections.iter_mut() {
        let Some(point) = section.point else { continue };
        let local = costs.near([-reach, reach].map(|offset| point.pos.truncate() + offset));
        let max_rate = MAX_RATE_RATIO * local.rate_at(point.pos, None);
        section.room = [1.0, -1.0].map(|side| {
            let (end, _) = mesh
                .tiles()
                .walk_towards(point, point.pos.truncate() + section.heading.perp() * side * reach);
            let mut room = horizontal_distance(point.pos, end.pos);
            if !local.is_plain() {
                let mut steps = (1..=(room / size).ceil() as u32).map(|step| f64::from(step) * size);
                room = steps
                    .find(|&step| local.rate_at(point.pos.move_towards(end.pos, step), None) > max_rate)
                    .map_or(room, |step| step - size);
            }
            (room - WALL_GAP * size).max(0.0)
        });
    }
    let count = sections.len();
    for (from, to) in (1..count).map(|to| (to - 1, to)).chain((1..count).rev().map(|from| (from, from - 1))) {
        let growth = MAX_DRIFT * (sections[to].along - sections[from].along).abs();
        for side in 0..2 {
            sections[to].room[side] = sections[to].room[side].min(sections[from].room[side] + growth);
        }
    }
}

/// Gives each member a slot, so that their ways there are short and do not cross.
fn assign(members: &[Member], slots: &[Vec2], origin: Vec2, heading: Vec2) -> Vec<Vec2> {
    let offset = |member: &Member| member.pos.truncate() - origin;
    let places: Vec<_> =
        members.iter().map(offset).map(|it| Vec2::new(it.perp_dot(heading), it.dot(heading))).collect();
    let order = |points: &[Vec2]| {
        let mut order: Vec<_> = (0..points.len()).collect();
        order.sort_by(|&a, &b| points[a].x.total_cmp(&points[b].x).then(points[a].y.total_cmp(&points[b].y)));
        order
    };
    let mut assigned = slots.to_vec();
    for (member, slot) in order(&places).into_iter().zip(order(slots)) {
        assigned[member] = slots[slot];
    }
    // Two members swap if that lessens the sum of their squared distances.
    for _ in 0..MAX_SWAP_ROUNDS {
        let mut has_swapped = false;
        for (a, b) in (0..places.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            if (places[a] - places[b]).dot(assigned[a] - assigned[b]) < 0.0 {
                assigned.swap(a, b);
                has_swapped = true;
            }
        }
        if !has_swapped {
            break;
        }
    }
    assigned
}

/// Joins the ranges that overlap. They come in order.
fn merged(ranges: impl Iterator<Item = Range<f64>>) -> Vec<Range<f64>> {
    let mut merged: Vec<Range<f64>> = Vec::new();
    for range in ranges {
        match merged.last_mut() {
            Some(last) if range.start <= last.end => last.end = range.end,
            _ => merged.push(range),
        }
    }
    merged
}
