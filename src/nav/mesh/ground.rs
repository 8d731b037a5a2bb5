//! The ups and downs of the ground along a walk.

use std::collections::VecDeque;

use super::layer::Layer;
use super::portals::PolygonId;
use super::tiles::Tiles;
use crate::body::Physics;
use crate::geometry::{Vec2, Vec3, horizontal_distance};

/// In body widths, the distance between samples of the ground.
const SPACING: f64 = 1.0;
/// How far a line may be from a sample, and a sample from the ground: a share of the class's step, or of its width
/// if that is more.
const STEP_SHARE: f64 = 1.0 / 3.0;
const WIDTH_SHARE: f64 = 1.0 / 8.0;

/// Follows the ground along one walk after another.
pub struct GroundTracer<'a> {
    tiles: &'a Tiles,
    is_level_flat: bool,
    tolerance: f64,
    /// The layers ahead on the present walk, each with the fraction of the walk at which it is left.
    layers: VecDeque<(&'a Layer, f64)>,
    /// Where the walk ends, if the mesh leads all the way there.
    last_polygon: Option<PolygonId>,
}

impl<'a> GroundTracer<'a> {
    pub fn new(tiles: &'a Tiles) -> Self {
        let Physics { class, level, .. } = &tiles.physics;
        Self {
            tiles,
            is_level_flat: level.collision.bounds().size().z == 0.0,
            tolerance: (STEP_SHARE * class.step).max(WIDTH_SHARE * class.size()),
            layers: VecDeque::new(),
            last_polygon: None,
        }
    }

    /// Call this when the next walk does not start where the last one ended.
    pub fn leave_ground(&mut self) {
        self.last_polygon = None;
    }

    /// Gives `add` the points to put between a walk's ends, so that the lines through them keep to the ground.
    pub fn trace(&mut self, from: Vec3, to: Vec3, mut add: impl FnMut(Vec3)) {
        if self.is_level_flat {
            return;
        }
        let (physics, tolerance) = (&self.tiles.physics, self.tolerance);
        let line = [from, to].map(Vec3::truncate);
        let count = (horizontal_distance(from, to) / (SPACING * physics.class.size())) as u32 + 1;
        let stride = f64::from(count).recip();
        self.layers.clear();
        if let Some(polygon) = self.last_polygon {
            self.find_layers(polygon, line);
        }

        // The gradients from the last point added that pass near enough to every sample since (a swinging door).
        let mut gradients = f64::NEG_INFINITY..=f64::INFINITY;
        let mut anchor = (0, from.z);
        let mut last = (0, from);
        while last.0 < count {
            let last_layer = self.layers.front().copied();
            let index = match last_layer {
                // Flat ground needs samples only at its ends.
                Some((layer, end)) if layer.is_flat() => ((end / stride) as u32).clamp(last.0 + 1, count),
                _ => last.0 + 1,
            };
            let sample =
                if index == count { to } else { self.sample(line, f64::from(index) * stride, last.1.z) };
            let mut per_stride = f64::from(index - anchor.0).recip();
            if !gradients.contains(&((sample.z - anchor.1) * per_stride)) {
                let exact = last_layer.and_then(|(layer, _)| layer.height(physics, last.1.truncate()));
                anchor = (last.0, exact.unwrap_or(last.1.z));
                add(last.1.with_z(anchor.1));
                per_stride = f64::from(index - anchor.0).recip();
                gradients = f64::NEG_INFINITY..=f64::INFINITY;
            }
            let [low, high] = [-tolerance, tolerance].map(|error| (sample.z + error - anchor.1) * per_stride);
            gradients = low.max(*gradients.start())..=high.min(*gradients.end());
            last = (index, sample);
        }
    }

    /// About where the ground is at a fraction of a line, one stride on from where it was at `last_height`.
    #[inline]
    fn sample(&mut self, line: [Vec2; 2], fraction: f64, last_height: f64) -> Vec3 {
        let physics = &self.tiles.physics;
        let point = line[0].lerp(line[1], fraction);
        while self.layers.pop_front_if(|&mut (_, end)| end < fraction).is_some() {}
        let Some((layer, _)) = self.layers.front() else { return self.find_ground(line, point, last_height) };
        point.extend(layer.height_within(physics, point, self.tolerance).unwrap_or(last_height))
    }

    /// Picks up the mesh at a walk's start, or after a stretch that was proved but is off the mesh.
    fn find_ground(&mut self, line: [Vec2; 2], point: Vec2, last_height: f64) -> Vec3 {
        let tiles = self.tiles;
        let physics = &tiles.physics;
        if let Some(tile_map) = physics.level.tile_map() {
            return point.extend(tile_map.floor_height(&physics.hull, point));
        }
        let max_rise = tiles.height_tolerance() + physics.max_height_change(SPACING * physics.class.size());
        if let Some(found) = tiles.floor_at(point, last_height - max_rise..last_height + max_rise) {
            self.find_layers(found.polygon, line);
            return found.pos;
        }
        point.extend(tiles.locate(point.extend(last_height)).map_or(last_height, |near| near.pos.z))
    }

    /// Lists the layers along a line, from a polygon that it crosses.
    fn find_layers(&mut self, polygon: PolygonId, [from, to]: [Vec2; 2]) {
        let tiles = self.tiles;
        let mut layer = tiles.layer(polygon);
        let end = tiles.raycast_with(polygon, from, to, |portal, fraction| {
            if portal.is_seam {
                self.layers.push_back((std::mem::replace(&mut layer, tiles.layer(portal.to)), fraction));
            }
        });
        let fraction = if end.has_arrived { 1.0 } else { end.point.distance(from) / to.distance(from) };
        self.layers.push_back((layer, fraction));
        self.last_polygon = end.has_arrived.then_some(end.polygon);
    }
}
