//! Polygons as lines that follow the ground, for pictures and the viewer.

use super::ground::GroundTracer;
use super::portals::PolygonId;
use super::tiles::Tiles;
use crate::geometry::{Vec2, Vec3};

#[derive(Default)]
pub struct Wireframe {
    /// Where the floor ends.
    pub walls: Vec<[Vec3; 2]>,
    /// Where one polygon leads into the next.
    pub portals: Vec<[Vec3; 2]>,
}

impl Wireframe {
    pub fn new(tiles: &Tiles, polygons: impl IntoIterator<Item = PolygonId>) -> Self {
        let mut wireframe = Self::default();
        for polygon in polygons {
            let over_ground = |ends: [Vec2; 2]| {
                let [from, to] = ends.map(|end| end.extend(tiles.height(polygon, end)));
                let mut points = vec![from];
                GroundTracer::new(tiles).trace(from, to, |point| points.push(point));
                points.push(to);
                points.array_windows().copied().collect::<Vec<_>>()
            };
            wireframe.walls.extend(tiles.walls(polygon).into_iter().flat_map(over_ground));
            for portal in tiles.portals(polygon).iter().filter(|portal| portal.to > polygon) {
                wireframe.portals.extend(over_ground([portal.left, portal.right]));
            }
        }
        wireframe
    }
}
