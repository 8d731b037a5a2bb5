//! The ups and downs of the ground along a walk.

use super::layer::Layer;
use super::tiles::Tiles;
use crate::geometry::{Vec2, Vec3, bounds_overlap, horizontal_distance};

/// In body widths, the distance between samples of the ground.
const SPACING: f64 = 1.0;
/// How far a line may be from a sample: a share of the class's step, or of its width if that is more.
const STEP_SHARE: f64 = 1.0 / 3.0;
const WIDTH_SHARE: f64 = 1.0 / 8.0;

/// Follows the ground along one walk after another.
pub struct GroundTracer<'a> {
    tiles: &'a Tiles,
    is_level_flat: bool,
    /// The layer of the last sample, and the rectangle that it was cut to.
    layer: Option<(&'a Layer, [Vec2; 2])>,
}

impl<'a> GroundTracer<'a> {
    pub fn new(tiles: &'a Tiles) -> Self {
        Self { tiles, is_level_flat: tiles.physics.level.collision.bounds().size().z == 0.0, layer: None }
    }

    /// Call this when the next walk does not start where the last one ended.
    pub fn leave_ground(&mut self) {
        self.layer = None;
    }

    /// Gives `add` the points to put between a walk's ends, so that the lines through them keep to the ground.
    pub fn trace(&mut self, from: Vec3, to: Vec3, mut add: impl FnMut(Vec3)) {
        if self.is_level_flat {
            return;
        }
        let class = &self.tiles.physics.class;
        let tolerance = (STEP_SHARE * class.step).max(WIDTH_SHARE * class.size());
        let count = (horizontal_distance(from, to) / (SPACING * class.size())) as u32 + 1;
        let stride = (to - from).truncate() / f64::from(count);

        // The gradients from the last point added that pass near enough to every sample since (a swinging door).
        let mut gradients = f64::NEG_INFINITY..=f64::INFINITY;
        let mut anchor = (0, from.z);
        let mut last = (0, from);
        while last.0 < count {
            let index = (last.0 + self.strides_on_flat(last.1, stride)).min(count);
            let point = from.truncate() + stride * f64::from(index);
            let sample = if index == count { to } else { point.extend(self.height(point, last.1.z)) };
            if !gradients.contains(&((sample.z - anchor.1) / f64::from(index - anchor.0))) {
                add(last.1);
                anchor = (last.0, last.1.z);
                gradients = f64::NEG_INFINITY..=f64::INFINITY;
            }
            let per_stride = f64::from(index - anchor.0).recip();
            let [low, high] = [-tolerance, tolerance].map(|error| (sample.z + error - anchor.1) * per_stride);
            gradients = low.max(*gradients.start())..=high.min(*gradients.end());
            last = (index, sample);
        }
        self.layer = self.layer.filter(|&(_, rect)| bounds_overlap(rect, [to.truncate(); 2]));
    }

    /// How many strides can be taken at once. Flat ground needs samples only at its ends.
    #[inline]
    fn strides_on_flat(&self, from: Vec3, stride: Vec2) -> u32 {
        match self.layer {
            Some((layer, [min, max])) if layer.is_flat() => {
                let room = Vec2::select(stride.cmplt(Vec2::ZERO), min, max) - from.truncate();
                ((room / stride).abs().min_element() as u32).clamp(1, u32::from(u16::MAX))
            }
            _ => 1,
        }
    }

    /// The ground's height at a point, one stride on from where it was `last_height`.
    #[inline]
    fn height(&mut self, point: Vec2, last_height: f64) -> f64 {
        let physics = &self.tiles.physics;
        if let Some((layer, rect)) = self.layer
            && bounds_overlap(rect, [point; 2])
            && let Some(height) = layer.height(physics, point)
        {
            return height;
        }
        if let Some(tile_map) = physics.level.tile_map() {
            return tile_map.floor_height(&physics.hull, point);
        }
        self.enter_layer(point, last_height)
    }

    fn enter_layer(&mut self, point: Vec2, last_height: f64) -> f64 {
        let tiles = self.tiles;
        let class = &tiles.physics.class;
        let max_rise = tiles.height_tolerance() + tiles.physics.max_height_change(SPACING * class.size());
        let found = tiles.floor_at(point, last_height - max_rise..last_height + max_rise);
        let found = found.or_else(|| tiles.locate(point.extend(last_height)));
        self.layer = found.map(|found| {
            let layer = tiles.layer(found.polygon);
            (layer, tiles.tiling.lattice(found.polygon.tile()).rect_to_world(layer.rect))
        });
        found.map_or(last_height, |found| found.pos.z)
    }
}
