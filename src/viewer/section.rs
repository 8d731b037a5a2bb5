//! Where the slice cuts through solids. The page draws that as a lid, or a sliced wall would look like open floor.

use std::sync::Arc;

use axum::body::Bytes;
use serde_json::json;

use super::draw_list::{Axes, DrawList, Style};
use super::request::{Topic, error_answer};
use crate::app::{Session, Worker};
use crate::geometry::{SortByNumber, Vec2, Vec3, offset_up};
use crate::level::{Collision, Contents, Hull};
use crate::picture::Color;

const CUT_STONE: Color = Color(0x58, 0x50, 0x48);
/// In body widths, the narrowest strip that is drawn; unless the level would have more strips than so many.
const MIN_STRIP_WIDTH: f64 = 0.02;
const MAX_STRIPS: f64 = 4000.0;

/// Works out one section at a time, in the background.
#[derive(Default)]
pub struct Sections(Option<(Topic, Worker<Bytes>)>);

impl Sections {
    /// The message for a height in the page's axes. `None` until that is ready.
    pub fn poll(&mut self, topic: Topic, height: f64, axes: Axes, session: &mut Session) -> Option<Bytes> {
        let Session { world, workers, console, .. } = session;
        let (begun, worker) = self.0.get_or_insert_with(|| {
            let (geometry, hull) =
                (Arc::clone(&world.level.collision.geometry), world.classes[0].physics().hull);
            let width = world.classes[0].class().size();
            let worker = workers.start("slicing the level", move |_| {
                let mut list = DrawList::new(axes);
                draw(&*geometry, hull, width, axes.to_world(Vec3::Z * height).z, &mut list);
                Ok(list.message(topic, json!({ "height": height })))
            });
            (topic, worker)
        });
        if *begun != topic {
            return None;
        }
        let outcome = worker.poll(console)?;
        self.0 = None;
        Some(outcome.unwrap_or_else(|error| DrawList::new(axes).message(topic, error_answer(error))))
    }

    pub fn retain(&mut self, wanted: &[Topic]) {
        self.0.take_if(|(topic, _)| !wanted.contains(topic));
    }
}

/// The plane is cut into strips at the corners of the section, and each strip into trapezoids by the section's edges. A
/// trapezoid is then all solid or all open.
fn draw(geometry: &dyn Collision, body: Hull, body_width: f64, z: f64, list: &mut DrawList) {
    let mut edges = edges_at(geometry, z);
    edges.sort_by_number(|it| it[0].y);
    let mut bounds: Vec<_> = edges.iter().flatten().map(|corner| corner.y).collect();
    bounds.sort_unstable_by(f64::total_cmp);
    let min_width = (MIN_STRIP_WIDTH * body_width).max(geometry.bounds().size().y / MAX_STRIPS);
    bounds.dedup_by(|later, kept| *later - *kept < min_width);

    let speck = Hull { half_size: Vec3::splat(2.0 * body.skin), stopped_by: Contents::OPAQUE, ..body };
    let is_solid = |point: Vec3| {
        geometry.is_inside_solid(point) || !geometry.fits(&speck, offset_up(point, -speck.half_size.z))
    };
    let x_at = |[low, high]: [Vec2; 2], y: f64| {
        low.x + (high.x - low.x) * ((y - low.y) / (high.y - low.y)).clamp(0.0, 1.0)
    };
    let (mut later, mut crossing) = (edges.into_iter().peekable(), Vec::new());
    for &[south, north] in bounds.array_windows() {
        let middle = south.midpoint(north);
        crossing.extend(std::iter::from_fn(|| later.next_if(|[low, _]| low.y <= middle)));
        crossing.retain(|[_, high]| high.y > middle);
        crossing.sort_by_number(|&it| x_at(it, middle));
        for &[west, east] in crossing.array_windows() {
            let [left, right] = [west, east].map(|edge| x_at(edge, middle));
            if right - left >= min_width && is_solid(Vec3::new(left.midpoint(right), middle, z)) {
                let corners = [(west, south), (east, south), (east, north), (west, north)];
                list.polygon(
                    Style::Lid.pen("solid, at the slice", CUT_STONE),
                    &corners.map(|(edge, y)| Vec3::new(x_at(edge, y), y, z)),
                );
            }
        }
    }
}

/// Where each opaque face crosses a height, from the end with the lesser y.
fn edges_at(geometry: &dyn Collision, z: f64) -> Vec<[Vec2; 2]> {
    let mut edges = Vec::new();
    geometry.faces(&mut |corners, contents| {
        let sides = corners.iter().zip(corners.iter().cycle().skip(1));
        let mut ends = sides
            .filter(|(a, b)| (a.z <= z) != (b.z <= z))
            .map(|(a, b)| a.lerp(*b, (z - a.z) / (b.z - a.z)).truncate());
        if let (true, Some(a), Some(b)) = (contents.contains(Contents::OPAQUE), ends.next(), ends.next()) {
            edges.push(if a.y <= b.y { [a, b] } else { [b, a] });
        }
    });
    edges
}
