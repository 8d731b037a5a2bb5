//! A set of polygons that is closed under walks and links, which shows at a glance that there is no way.

use rustc_hash::FxHashSet;

use super::portals::PolygonId;
use super::tiles::Tiles;
use crate::geometry::{Vec2, bounds_of};
use crate::nav::navcells::RouteEnd;

/// No two closures that are known at once have the same id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ClosureId {
    first_polygon: PolygonId,
    source: RouteEnd,
    /// Whether the polygons are those of the level as it was built.
    is_plain: bool,
}

/// Polygons that no way leaves, if they are round a start; or that no way enters, if they are round a goal.
pub struct Closure {
    pub id: ClosureId,
    pub bounds: [Vec2; 2],
    polygons: FxHashSet<PolygonId>,
}

impl Closure {
    fn new(tiles: &Tiles, id: ClosureId, polygons: FxHashSet<PolygonId>) -> Self {
        let on_land = polygons.iter().filter(|polygon| !polygon.is_spot());
        let corners: Vec<_> = on_land.flat_map(|&polygon| tiles.polygon(polygon).bounds).collect();
        Self { id, bounds: bounds_of(&corners), polygons }
    }

    /// What a flood from a start or a goal has found, before it ran dry.
    pub fn flooded(
        tiles: &Tiles,
        first_polygon: PolygonId,
        source: RouteEnd,
        polygons: FxHashSet<PolygonId>,
    ) -> Self {
        Self::new(tiles, ClosureId { first_polygon, source, is_plain: false }, polygons)
    }

    /// Polygons that no way enters, of tiles that have no obstructions or paint.
    pub fn of_plain_polygons(tiles: &Tiles, polygons: &[PolygonId]) -> Self {
        let id = ClosureId { first_polygon: polygons[0], source: RouteEnd::Goal, is_plain: true };
        Self::new(tiles, id, polygons.iter().copied().collect())
    }

    pub fn polygons(&self) -> &FxHashSet<PolygonId> {
        &self.polygons
    }

    /// In doubt, this says that the polygon is in the closure.
    #[inline]
    pub fn contains(&self, tiles: &Tiles, polygon: PolygonId) -> bool {
        let own = if self.id.is_plain { tiles.plain_polygon(polygon) } else { Some(polygon) };
        own.is_none_or(|own| self.polygons.contains(&own))
    }
}
