//! The entities that are places.

use glam::IVec2;

use super::entities::Entity;
use super::rules::Rules;
use crate::formats::error::ParseError;
use crate::geometry::{Vec3, cells_in_rect, horizontal_distance, offset_up};
use crate::level::{Collision, Contents, Hull, Place, Volume};

const CORNER_ITEMS: [&str; 5] = ["item_health", "item_shells", "item_spikes", "item_rockets", "item_cells"];

/// A volume is searched for a floor in this many columns each way, and from this many heights in each.
const COLUMNS: i32 = 9;
const HEIGHTS: u32 = 8;

/// The place that an entity is, if any. `shape` gives its model, at an origin.
pub fn place(
    entity: &Entity,
    shape: impl FnOnce(Vec3) -> Result<Option<Volume>, ParseError>,
    all: &[Entity],
    rules: &Rules,
) -> Result<Option<Place>, ParseError> {
    let Some((kind, team)) = (rules.place)(entity, all) else { return Ok(None) };
    let class = entity.classname().to_lowercase();
    let is_box = rules.has_corner_items && CORNER_ITEMS.iter().any(|prefix| class.starts_with(prefix));
    let origin = entity.origin()? + if is_box { Vec3::new(16.0, 16.0, 0.0) } else { Vec3::ZERO };
    let shape = shape(origin)?;
    let feet = offset_up(origin, if kind == "spawn" { -rules.origin_height } else { 0.0 });
    Ok(Some(Place {
        name: entity.label().name,
        kind: kind.into(),
        pos: shape.as_ref().map_or(feet, |shape| shape.bounds.center()),
        shape,
        zone: None,
        team: team.map(Into::into),
        props: entity.keys.iter().map(|(key, value)| (key.clone(), value.as_str().into())).collect(),
    }))
}

/// Where a player's box of `half_size` stands in a volume: low down, and near its middle. The middle itself is often in a crate.
pub fn floor_in(shape: &Volume, half_size: Vec3, collision: &dyn Collision) -> Option<Vec3> {
    let extent = shape.bounds;
    let hull = Hull::probe(half_size, Contents::SOLID | Contents::MOVER);
    let floor = |(column, height): (IVec2, u32)| {
        let share =
            ((column.as_dvec2() + 0.5) / f64::from(COLUMNS)).extend(f64::from(height) / f64::from(HEIGHTS));
        let start = offset_up(extent.min + extent.size() * share, 1.0);
        let down = Vec3::NEG_Z * (start.z - extent.min.z + 2.0 * half_size.z);
        let contact = collision.fits(&hull, start).then(|| collision.sweep(&hull, start, down))??;
        (contact.normal.z >= hull.min_normal_z).then(|| start + down * contact.fraction)
    };
    let columns = cells_in_rect(IVec2::ZERO, IVec2::splat(COLUMNS - 1));
    let floors = columns
        .flat_map(|column| (0..HEIGHTS).map(move |height| (column, height)))
        .filter_map(floor)
        .filter(|&feet| shape.touches(&hull, feet));
    let cost = |pos: &Vec3| horizontal_distance(*pos, extent.center()) + 8.0 * pos.z;
    floors.min_by(|a, b| cost(a).total_cmp(&cost(b)))
}
