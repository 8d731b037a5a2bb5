//! Where Tiled draws a tile and its collision shapes, on a layer or as an object.

use glam::{DAffine2, DMat2};

use super::document::{FLIPS, Grid, NUMBER, Object, Tile, Tileset};
use super::shapes::Shape;
use crate::geometry::Vec2;

/// One use of a tile, with its flips.
pub struct Stamp<'a> {
    gid: u32,
    tileset: Option<&'a Tileset>,
    /// `None` if its tileset says nothing of it.
    pub tile: Option<&'a Tile>,
    /// Of its picture, in pixels.
    size: Vec2,
}

impl<'a> Stamp<'a> {
    /// `pitch` is the size of the map's own tiles.
    pub fn new(gid: u32, tileset: Option<&'a Tileset>, tile: Option<&'a Tile>, pitch: Vec2) -> Self {
        let usual = tileset.map_or(pitch, |set| given_or(Vec2::new(set.tilewidth, set.tileheight), pitch));
        let size = tile.map_or(usual, |tile| {
            let image = given_or(Vec2::new(tile.imagewidth, tile.imageheight), usual);
            given_or(Vec2::new(tile.width, tile.height), image)
        });
        Self { gid, tileset, tile, size: size.max(Vec2::ONE) }
    }

    pub fn number(&self) -> u32 {
        self.gid & NUMBER
    }

    /// In the square from 0 to 1, which stands for the picture once it is flipped.
    pub fn collision_shapes(&self) -> Vec<Shape> {
        let group = self.tile.and_then(|tile| tile.objectgroup.as_ref());
        let Some((tileset, group)) = self.tileset.zip(group) else { return Vec::new() };
        let projection = DAffine2::from_translation(group.offset(Vec2::ONE)) * self.projection(&tileset.grid);
        let to_unit = self.flips() * DAffine2::from_scale(self.size.recip());
        let shapes = group.objects.iter().map(|object| Shape::projected(object, projection).moved(to_unit));
        shapes.filter(|shape| shape.is_usable() && shape.bounds()[0] != shape.bounds()[1]).collect()
    }

    /// From the square of 0 to 1 to the picture on a layer, in tiles from its cell's top left.
    pub fn in_cell(&self, pitch: Vec2) -> DAffine2 {
        let fits_grid = self.tileset.is_some_and(|tileset| tileset.tilerendersize == "grid");
        let target = if fits_grid { pitch } else { self.size };
        let (corner, size) = self.drawn_in(target);
        // A tile that is larger than the grid's rises from the bottom left of its cell.
        let rise = Vec2::Y * (1.0 - target.y / pitch.y);
        DAffine2::from_scale_angle_translation(size / pitch, 0.0, corner / pitch + rise)
    }

    /// From the square of 0 to 1 to the picture of a tile object, in its layer's pixels.
    pub fn as_object(&self, object: &Object) -> DAffine2 {
        let target = given_or(Vec2::new(object.width, object.height), self.size);
        let (corner, size) = self.drawn_in(target);
        DAffine2::from_angle_translation(object.rotation.to_radians(), Vec2::new(object.x, object.y))
            * DAffine2::from_scale(target)
            * DAffine2::from_scale_angle_translation(size / target, 0.0, corner / target - self.anchor())
    }

    /// The top left corner and the size of the picture, when it is drawn into a rectangle of `target` pixels.
    fn drawn_in(&self, target: Vec2) -> (Vec2, Vec2) {
        let keeps_aspect = self.tileset.is_some_and(|tileset| tileset.fillmode == "preserve-aspect-fit");
        let size = if keeps_aspect { self.size * (target / self.size).min_element() } else { target };
        // The tileset's offset is scaled with the picture, but not flipped with it.
        let offset =
            self.tileset.map_or(Vec2::ZERO, |tileset| tileset.tileoffset.into()) * (size / self.size);
        let margin = (target - size) / 2.0;
        if self.gid & FLIPS[2] == 0 {
            return (offset + margin, size);
        }
        // A diagonal flip swaps the rectangle's sides, and keeps its bottom left corner.
        (offset + Vec2::new(margin.y, margin.x + target.y - target.x), Vec2::new(size.y, size.x))
    }

    /// The point of the square from 0 to 1 that lies at a tile object's position.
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

    /// From the space that the shapes are stored in to the picture's pixels. An isometric cell lies at its foot.
    fn projection(&self, grid: &Grid) -> DAffine2 {
        if grid.orientation != "isometric" || grid.height <= 0.0 {
            return DAffine2::IDENTITY;
        }
        let across = grid.width / grid.height / 2.0;
        let top = Vec2::new(grid.width / 2.0, self.size.y - grid.height);
        DAffine2::from_cols(Vec2::new(across, 0.5), Vec2::new(-across, 0.5), top)
    }

    /// Turns the square of 0 to 1 over, as the tile's number asks.
    fn flips(&self) -> DAffine2 {
        let [across, down, diagonal] = FLIPS.map(|bit| self.gid & bit != 0);
        let mirror = DMat2::from_diagonal(Vec2::from(
            [across, down].map(|is_flipped| if is_flipped { -1.0 } else { 1.0 }),
        ));
        let linear = if diagonal { mirror * DMat2::from_cols(Vec2::Y, Vec2::X) } else { mirror };
        DAffine2::from_mat2_translation(linear, Vec2::splat(0.5) - linear * Vec2::splat(0.5))
    }
}

/// Tiled leaves out a width or a height, or writes 0, to mean the usual one.
fn given_or(size: Vec2, usual: Vec2) -> Vec2 {
    Vec2::select(size.cmpeq(Vec2::ZERO), usual, size)
}
