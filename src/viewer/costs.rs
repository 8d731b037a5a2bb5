//! The layers of cost, as a tint on the floor that is stronger where the ground is dearer.

use glam::IVec2;

use super::draw_list::{DrawList, Style};
use crate::geometry::{CellGrid, Vec2};
use crate::level::horizontal_quad;
use crate::nav::costs::{CostFilter, Costs};
use crate::picture::palette;
use crate::world::World;

/// A layer is sampled a body's width apart, or further if that would give more than so many samples.
const MAX_SAMPLES: f64 = 12_000.0;
/// Ground that has faded to this cost is not shown.
const MIN_RATE: f64 = 1.05;

pub fn draw(world: &World, list: &mut DrawList) {
    let class_nav = &world.classes[0];
    let (physics, tiles) = (class_nav.physics(), class_nav.nav.mesh.tiles());
    let level = physics.level.collision.bounds();
    let ids = world.level.cost_layers.read().ids();
    for id in ids {
        let costs = Costs::new(physics, &CostFilter { layers: vec![id], ..CostFilter::default() });
        let (layer, _) = &costs.layers[0];
        let clamped = |corner: Vec2| corner.clamp(level.min.truncate(), level.max.truncate());
        let boxes: Vec<_> = layer.patches().map(|patch| patch.bounds(0.0).map(clamped)).collect();
        let Some([min, max]) =
            boxes.iter().copied().reduce(|[min, max], [low, high]| [min.min(low), max.max(high)])
        else {
            continue;
        };
        let area = boxes
            .iter()
            .map(|[low, high]| (high - low).element_product())
            .sum::<f64>()
            .min((max - min).element_product());
        let cell_size = physics.class.size().max((area / MAX_SAMPLES).sqrt());
        let cells = CellGrid { origin: level.min.truncate(), cell_size, size: IVec2::ZERO };
        let mut dearest = None;
        for tile in tiles.tiling.overlapping([min, max]) {
            let local = costs.near(tiles.tiling.bounds(tile));
            let polygons =
                (!local.is_plain()).then(|| tiles.ids_overlapping(tile, [min, max])).into_iter().flatten();
            for pos in polygons.flat_map(|polygon| tiles.points_in(polygon, cells, [min, max])) {
                let rate = local.rate_at(pos, None);
                if let Some(color) = palette::cost(rate).filter(|_| rate >= MIN_RATE) {
                    // A faint patch is a scatter of small squares.
                    let half = cell_size / 2.0 * (1.0 - rate.recip()).sqrt();
                    list.polygon(
                        Style::Tint.pen("layer of costs", color),
                        &horizontal_quad(pos.truncate() - half, pos.truncate() + half, pos.z),
                    );
                    dearest = dearest.filter(|&(_, highest)| highest >= rate).or(Some((pos, rate)));
                }
            }
        }
        if let Some((pos, _)) = dearest {
            list.label(pos, &layer.name, palette::INK);
        }
    }
}
