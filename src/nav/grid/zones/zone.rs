//! One flat sheet of navcells.

use glam::{IVec2, Vec2Swizzles};

use super::Layer;
use super::lanes::Lanes;
use super::regions::Patches;
use crate::geometry::{Bits, between, cells_of};

/// The free cells of one zone, laid out for jump point search.
#[derive(Clone, Debug, PartialEq)]
pub struct FreeCells {
    pub corner: IVec2,
    pub rows: Lanes,
    pub columns: Lanes,
}

impl FreeCells {
    #[inline]
    pub fn has(&self, at: IVec2) -> bool {
        self.rows.free.get(at.wrapping_sub(self.corner))
    }

    pub(super) fn copy_chunk(&mut self, from: &Self, chunk: IVec2) {
        self.rows.copy_chunk(&from.rows, chunk);
        self.columns.copy_chunk(&from.columns, chunk.yx());
    }

    pub(super) fn set_mark(&mut self, at: IVec2, marked: bool) -> bool {
        let own = at - self.corner;
        let was = self.rows.is_marked(own);
        self.rows.set_mark(own, marked);
        self.columns.set_mark(own.yx(), marked);
        was
    }
}

/// Its methods take the level's own cell coordinates.
#[derive(Debug, PartialEq)]
pub struct Zone {
    /// The cell that its bits start at. They have a blocked border.
    pub corner: IVec2,
    pub ground: Bits,
    pub free: FreeCells,
    pub has_seams: bool,
    pub(super) patches: Patches,
    /// The lowest floor, and how far above it each cell's is. Empty where the level itself can say.
    base: f64,
    rises: Vec<f32>,
}

impl Zone {
    /// `ground` has a border of blocked cells, which starts at `corner`.
    pub fn new(corner: IVec2, ground: Bits) -> Self {
        Self {
            corner,
            free: FreeCells {
                corner,
                rows: Lanes::new(ground.clone()),
                columns: Lanes::new(ground.transposed()),
            },
            has_seams: false,
            patches: Patches::new(&ground),
            ground,
            base: 0.0,
            rises: Vec::new(),
        }
    }

    /// The zone of these cells, each with the height of its floor.
    pub fn of(floors: impl Iterator<Item = (IVec2, f64)> + Clone) -> Self {
        let widen = |(low, high, base): (IVec2, IVec2, f64), (at, z): (IVec2, f64)| {
            (low.min(at), high.max(at), base.min(z))
        };
        let (low, high, base) = floors.clone().fold((IVec2::MAX, IVec2::MIN, f64::INFINITY), widen);
        let (corner, size) =
            if low.x <= high.x { (low - 1, high - low + 3) } else { (IVec2::ZERO, IVec2::ONE) };
        let (mut ground, mut rises) = (Bits::new(size), vec![0.0; size.as_usizevec2().element_product()]);
        for (at, z) in floors {
            let own = at - corner;
            ground.set(own, true);
            rises[own.y as usize * size.x as usize + own.x as usize] = (z - base) as f32;
        }
        Self { base, rises, ..Self::new(corner, ground) }
    }

    /// Its first and last cells, border included.
    pub fn bounds(&self) -> [IVec2; 2] {
        [self.corner, self.corner + self.ground.size() - 1]
    }

    /// The cells within its bounds.
    pub fn area(&self) -> usize {
        self.ground.size().as_usizevec2().element_product()
    }

    /// A number below [`Self::area`] for each cell.
    #[inline]
    pub fn index(&self, at: IVec2) -> usize {
        let own = at - self.corner;
        own.y as usize * self.ground.size().x as usize + own.x as usize
    }

    #[inline]
    pub fn bits(&self, layer: Layer) -> &Bits {
        if layer == Layer::Free { &self.free.rows.free } else { &self.ground }
    }

    #[inline]
    pub fn has(&self, layer: Layer, at: IVec2) -> bool {
        self.bits(layer).get(at.wrapping_sub(self.corner))
    }

    pub fn cells(&self, layer: Layer) -> impl Iterator<Item = IVec2> {
        self.bits(layer).ones().map(|own| own + self.corner)
    }

    pub(super) fn height(&self, at: IVec2) -> f64 {
        self.base + self.rises.get(self.index(at)).map_or(0.0, |&rise| f64::from(rise))
    }

    /// The nearest cell within its bounds, counted from its corner.
    pub(super) fn nearest_own(&self, at: IVec2) -> IVec2 {
        at.clamp(self.bounds()[0], self.bounds()[1]) - self.corner
    }

    /// The free cells in a rectangle at which a run along a row stops. Every corner has one beside it.
    pub(super) fn stops(&self, low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
        let [first, last] = [low, high].map(|at| self.nearest_own(at));
        between(first.with_x(first.x >> 6), last.with_x(last.x >> 6))
            .flat_map(|word| cells_of(self.free.rows.stops(word.x, word.y), word.x, word.y))
            .map(|own| own + self.corner)
            .filter(move |at| (low.x..=high.x).contains(&at.x))
    }

    /// Returns the chunks that have changed.
    pub(super) fn set_free(&mut self, cells: impl Iterator<Item = IVec2>, free: bool) -> Vec<IVec2> {
        let mut chunks = Vec::new();
        for own in cells.map(|at| at - self.corner) {
            self.free.rows.free.set(own, free);
            self.free.columns.free.set(own.yx(), free);
            if chunks.last() != Some(&(own >> 6)) {
                chunks.push(own >> 6);
            }
        }
        chunks.sort_unstable_by_key(IVec2::to_array);
        chunks.dedup();
        for &chunk in &chunks {
            let (low, high) = (chunk * 64 - 1, chunk * 64 + 64);
            self.free.rows.refresh(low, high);
            self.free.columns.refresh(low.yx(), high.yx());
        }
        self.patches.redo(&self.free.rows.free, &chunks);
        chunks
    }
}
