//! How the viewer draws a link, or a leg of a route.

use super::draw_list::{DrawList, Pen};
use crate::geometry::{Vec3, horizontal_distance, offset_up};
use crate::nav::mesh::NavMesh;
use crate::waypoints::Route;

/// A move through the air is drawn as an arc, so that it stands apart from the walks between the same ends.
pub fn link_curve(from: Vec3, to: Vec3, kind: &str) -> Vec<Vec3> {
    let bulge = match kind {
        "jump" | "drop" | "pad" => 0.12 * horizontal_distance(from, to) + 0.25 * (from.z - to.z).abs(),
        _ => return vec![from, to],
    };
    (0..=8)
        .map(|step| f64::from(step) / 8.0)
        .map(|t| offset_up(from.lerp(to, t), 4.0 * bulge * t * (1.0 - t)))
        .collect()
}

pub fn draw_route(route: &Route, mesh: &NavMesh, pen: Pen, list: &mut DrawList) {
    // A bot that has cut a corner has started its leg from where it was, and not from the end of the last.
    let mut last_end = None;
    for leg in route.legs_over_ground(mesh) {
        let gap = last_end.replace(leg.to).filter(|&end| end != leg.from);
        list.path(
            pen,
            &Vec::from_iter(gap.into_iter().chain(link_curve(leg.from, leg.to, leg.movement.kind()))),
        );
    }
}
