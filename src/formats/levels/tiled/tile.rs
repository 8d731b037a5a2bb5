//! Where Tiled draws a tile and its collision shapes, on a layer or as an object.

use glam::{DAffine2, DMat2};

use super::document::{
    FLIPPED_DIAGONALLY, FLIPPED_HORIZONTALLY, FLIPPED_VERTICALLY, Grid, Object, Tile, Tileset,
};
use super::shapes::Shape2D;
use crate::geometry::Vec2;

/// One use of a tile, with its flips.
pub struct PlacedTile<'a> {
    pub gid: u32,
    tileset: Option<&'a Tileset>,
    /// `None` if the tileset says nothing of this tile.
    pub tile: Option<&'a Tile>,
    /// Of the tile's image, in pixels.
    size: Vec2,
}

impl<'a> PlacedTile<'a> {
    /// `tile_size` is the size of the map's own tiles, in pixels.
    pub fn new(gid: u32, tileset: Option<&'a Tileset>, tile: Option<&'a Tile>, tile_size: Vec2) -> Self {
        let default = tileset
            .map_or(tile_size, |set| or_default_size(Vec2::new(set.tilewidth, set.tileheight), tile_size));
        let size = tile.map_or(default, |tile| {
            let image = or_default_size(Vec2::new(tile.imagewidth, tile.imageheight), default);
            or_default_size(Vec2::new(tile.width, tile.height), image)
        });
        Self { gid, tileset, tile, size: size.max(Vec2::ONE) }
    }

    /// The shapes in the unit square, which stands for the image once it is flipped.
    pub fn collision_shapes(&self) -> Vec<Shape2D> {
        let group = self.tile.and_then(|tile| tile.objectgroup.as_ref());
        let Some((tileset, group)) = self.tileset.zip(group) else { return Vec::new() };
        let projection = DAffine2::from_translation(group.offset(Vec2::ONE)) * self.projection(&tileset.grid);
        let to_unit = self.flips() * DAffine2::from_scale(self.size.recip());
        let shapes =
            group.objects.iter().map(|object| Shape2D::from_object(object, projection).transformed(to_unit));
        shapes.filter(|shape| shape.is_usable() && shape.bounds()[0] != shape.bounds()[1]).collect()
    }

    /// From the unit square to the image on a layer, in tiles from its cell's top left.
    pub fn in_cell(&self, tile_size: Vec2) -> DAffine2 {
        let fits_grid = self.tileset.is_some_and(|tileset| tileset.tilerendersize == "grid");
        let target = if fits_grid { tile_size } else { self.size };
        let (corner, size) = self.drawn_in(target);
        // A tile that is larger than the grid's rises from the bottom left of its cell.
        let rise = Vec2::Y * (1.0 - target.y / tile_size.y);
        DAffine2::from_scale_angle_translation(size / tile_size, 0.0, corner / tile_size + rise)
    }

    /// From the unit square to the image of a tile object, in its layer's pixels.
    pub fn as_object(&self, object: &Object) -> DAffine2 {
        let target = or_default_size(Vec2::new(object.width, object.height), self.size);
        let (corner, size) = self.drawn_in(target);
        DAffine2::from_angle_translation(object.rotation.to_radians(), Vec2::new(object.x, object.y))
            * DAffine2::from_scale(target)
            * DAffine2::from_scale_angle_translation(size / target, 0.0, corner / target - self.anchor())
    }

    /// The top left corner and the size of the image, when it is drawn into a rectangle of `target` pixels.
    fn drawn_in(&self, target: Vec2) -> (Vec2, Vec2) {
        let keeps_aspect = self.tileset.is_some_and(|tileset| tileset.fillmode == "preserve-aspect-fit");
        let size = if keeps_aspect { self.size * (target / self.size).min_element() } else { target };
        // The tileset's offset is scaled with the image, but not flipped with it.
        let offset = self.tileset.map_or(Vec2::ZERO, |set| Vec2::new(set.tileoffset.x, set.tileoffset.y));
        let offset = offset * (size / self.size);
        let margin = (target - size) / 2.0;
        if self.gid & FLIPPED_DIAGONALLY == 0 {
            return (offset + margin, size);
        }
        // A diagonal flip swaps the rectangle's sides, and keeps its bottom left corner.
        (offset + Vec2::new(margin.y, margin.x + target.y - target.x), Vec2::new(size.y, size.x))
    }

    /// The point of the unit square that lies at a tile object's position.
    fn anchor(&self) -> Vec2 {
        match self.tileset.map_or("", |tileset| &tileset.objectalignment) {
            "topleft" => Vec2::new(0.0, 0.0),
            "top" => Vec2::new(0.5, 0.0),
            "topright" => Vec2::new(1.0, 0.0),
            "left" => Vec2::new(0.0, 0.5),
            "center" => Vec2::new(0.5, 0.5),
            "right" => Vec2::new(1.0, 0.5),
            "bottom" => Vec2::new(0.5, 1.0),
            "bottomright" => Vec2::new(1.0, 1.0),
            _ => Vec2::new(0.0, 1.0),
        }
    }

    /// From the space that the shapes are stored in to the image's pixels. An isometric cell lies at its foot.
    fn projection(&self, grid: &Grid) -> DAffine2 {
        if grid.orientation != "isometric" || grid.height <= 0.0 {
            return DAffine2::IDENTITY;
        }
        let across = grid.width / grid.height / 2.0;
        let top = Vec2::new(grid.width / 2.0, self.size.y - grid.height);
        DAffine2::from_cols(Vec2::new(across, 0.5), Vec2::new(-across, 0.5), top)
    }

    /// Flips the unit square, as the gid's flags ask.
    fn flips(&self) -> DAffine2 {
        let sign = |flag: u32| if self.gid & flag == 0 { 1.0 } else { -1.0 };
        let mut linear =
            DMat2::from_diagonal(Vec2::new(sign(FLIPPED_HORIZONTALLY), sign(FLIPPED_VERTICALLY)));
        if self.gid & FLIPPED_DIAGONALLY != 0 {
            linear *= DMat2::from_cols(Vec2::Y, Vec2::X);
        }
        DAffine2::from_mat2_translation(linear, Vec2::splat(0.5) - linear * Vec2::splat(0.5))
    }
}

/// Tiled leaves out a width or a height, or writes 0, to mean the default.
fn or_default_size(size: Vec2, default: Vec2) -> Vec2 {
    Vec2::select(size.cmpeq(Vec2::ZERO), default, size)
}
