//! One flat layer of navcells.

use glam::{IVec2, Vec2Swizzles};

use super::cell::{Layer, bounding_rect};
use super::components::ZoneComponents;
use super::jump_table::FreeCells;
use crate::geometry::{BitGrid, cells_in_rect, cells_in_word};

/// The methods take the level's cell coordinates. The bits use local ones, counted from `origin`.
#[derive(Debug, PartialEq)]
pub struct Zone {
    /// The cell that the bits start at. They have a border of blocked cells.
    pub origin: IVec2,
    /// Every navcell, obstructed or not.
    cells: BitGrid,
    pub free: FreeCells,
    pub has_seams: bool,
    pub(super) components: ZoneComponents,
    /// The height of the lowest floor.
    base: f64,
    /// How far above `base` each cell's floor is. Empty if the level has a surface to ask instead.
    rises: Vec<f32>,
}

impl Zone {
    /// `cells` has a border of blocked cells, which starts at `origin`.
    pub fn new(origin: IVec2, cells: BitGrid) -> Self {
        let free = FreeCells::new(origin, &cells);
        let components = ZoneComponents::new(&cells);
        Self { origin, cells, free, has_seams: false, components, base: 0.0, rises: Vec::new() }
    }

    /// The zone of these cells, each with the height of its floor.
    pub fn from_floors(floors: impl Iterator<Item = (IVec2, f64)> + Clone) -> Self {
        let [low, high] = bounding_rect(floors.clone().map(|(at, _)| at));
        let base = floors.clone().map(|(_, z)| z).fold(f64::INFINITY, f64::min);
        let (origin, size) =
            if low.x <= high.x { (low - 1, high - low + 3) } else { (IVec2::ZERO, IVec2::ONE) };
        let mut cells = BitGrid::new(size);
        let mut rises = vec![0.0; size.as_usizevec2().element_product()];
        for (at, z) in floors {
            let local = at - origin;
            cells.set(local, true);
            rises[local.y as usize * size.x as usize + local.x as usize] = (z - base) as f32;
        }
        Self { base, rises, ..Self::new(origin, cells) }
    }

    /// The first and last cells, border included.
    pub fn bounds(&self) -> [IVec2; 2] {
        [self.origin, self.origin + self.cells.size() - 1]
    }

    /// The number of cells within the bounds.
    pub fn area(&self) -> usize {
        self.cells.size().as_usizevec2().element_product()
    }

    /// A number below [`Self::area`] for each cell.
    #[inline]
    pub fn index(&self, at: IVec2) -> usize {
        let local = at - self.origin;
        local.y as usize * self.cells.size().x as usize + local.x as usize
    }

    #[inline]
    pub fn bits(&self, layer: Layer) -> &BitGrid {
        if layer == Layer::Free { &self.free.rows.free } else { &self.cells }
    }

    #[inline]
    pub fn has(&self, layer: Layer, at: IVec2) -> bool {
        self.bits(layer).get(at.wrapping_sub(self.origin))
    }

    pub fn cells(&self, layer: Layer) -> impl Iterator<Item = IVec2> {
        self.bits(layer).ones().map(|local| local + self.origin)
    }

    pub(super) fn height(&self, at: IVec2) -> f64 {
        self.base + self.rises.get(self.index(at)).map_or(0.0, |&rise| f64::from(rise))
    }

    /// The nearest cell within the bounds, in local coordinates.
    pub(super) fn clamp_to_local(&self, at: IVec2) -> IVec2 {
        at.clamp(self.bounds()[0], self.bounds()[1]) - self.origin
    }

    /// The jump points of the rows in a rectangle. Every corner of a wall has one beside it.
    pub(super) fn jump_points(&self, low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
        let [first, last] = [low, high].map(|at| self.clamp_to_local(at));
        cells_in_rect(first.with_x(first.x >> 6), last.with_x(last.x >> 6))
            .flat_map(|word| cells_in_word(self.free.rows.jump_points(word.x, word.y), word.x, word.y))
            .map(|local| local + self.origin)
            .filter(move |at| (low.x..=high.x).contains(&at.x))
    }

    /// Returns the chunks that have changed.
    pub(super) fn set_free(&mut self, cells: impl Iterator<Item = IVec2>, is_free: bool) -> Vec<IVec2> {
        let mut chunks = Vec::new();
        for local in cells.map(|at| at - self.origin) {
            self.free.rows.free.set(local, is_free);
            self.free.columns.free.set(local.yx(), is_free);
            if chunks.last() != Some(&(local >> 6)) {
                chunks.push(local >> 6);
            }
        }
        chunks.sort_unstable_by_key(IVec2::to_array);
        chunks.dedup();
        for &chunk in &chunks {
            self.free.rows.update_chunk(chunk);
            self.free.columns.update_chunk(chunk.yx());
        }
        self.components.update(&self.free.rows.free, &chunks);
        chunks
    }
}
