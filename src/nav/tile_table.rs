//! A value for each tile of a level. Tiles are allocated a group at a time, so that an unvisited part of a
//! large level costs little.

use std::sync::OnceLock;

use glam::IVec2;

/// Tiles to the side of a group. A power of two.
const GROUP_SIDE: i32 = 16;

pub struct TileTable<T> {
    groups_across: i32,
    groups: Vec<OnceLock<Box<[T]>>>,
}

impl<T: Default> TileTable<T> {
    /// `size` is in tiles.
    pub fn new(size: IVec2) -> Self {
        let groups = size / GROUP_SIDE + 1;
        Self {
            groups_across: groups.x,
            groups: (0..groups.element_product()).map(|_| OnceLock::new()).collect(),
        }
    }

    /// The tile must be in the table.
    #[inline]
    pub fn get(&self, tile: IVec2) -> &T {
        let (group, index) = self.group_and_index(tile);
        &self.groups[group].get_or_init(|| (0..GROUP_SIDE * GROUP_SIDE).map(|_| T::default()).collect())
            [index]
    }

    /// `None` if nothing in the tile's group has been asked for.
    pub fn get_mut(&mut self, tile: IVec2) -> Option<&mut T> {
        let (group, index) = self.group_and_index(tile);
        Some(&mut self.groups[group].get_mut()?[index])
    }

    #[inline]
    fn group_and_index(&self, tile: IVec2) -> (usize, usize) {
        let group = tile >> GROUP_SIDE.ilog2();
        let local = tile & (GROUP_SIDE - 1);
        ((group.y * self.groups_across + group.x) as usize, (local.y * GROUP_SIDE + local.x) as usize)
    }
}
