//! The layer that shows a class's navmesh: its polygons, and the links between them.

use std::collections::BTreeSet;

use super::canvas::Canvas;
use super::palette;
use super::panel::Panel;
use crate::authoring::survey::{Survey, SurveyError};
use crate::body::Leg;
use crate::geometry::Vec3;
use crate::nav::mesh::{NavMesh, Wireframe};
use crate::nav::navcells::TooLargeError;

/// In pixels. A shorter link has no arrowhead.
const MIN_ARROW: f64 = 9.0;

#[derive(Default)]
pub struct NavmeshLayer {
    /// A point in each polygon.
    pub spots: Vec<Vec3>,
    wireframe: Wireframe,
    pub links: Vec<Leg>,
}

impl NavmeshLayer {
    /// The floor that a body can get to from the spawns, and that round `seeds`.
    pub fn new(mesh: &NavMesh, seeds: &[Vec3]) -> Result<Self, TooLargeError> {
        let tiles = mesh.tiles();
        let starts = if mesh.physics().level.spawns().next().is_some() { &[] } else { seeds };
        let survey = match Survey::new(mesh, starts, 0) {
            Ok(survey) => survey,
            Err(SurveyError::NoFloor) => return Ok(Self::default()),
            Err(SurveyError::TooLarge(error)) => return Err(error),
        };
        let mut polygons: BTreeSet<_> = survey.polygons().collect();
        if !seeds.is_empty() {
            polygons.extend(tiles.floor_around(seeds.iter().copied()));
        }
        let spot = |&polygon| tiles.nearest_in(polygon, tiles.polygon(polygon).bounds[0]).pos;
        Ok(Self {
            spots: polygons.iter().map(spot).collect(),
            wireframe: Wireframe::new(tiles, polygons),
            links: survey.crossings().into_iter().map(|crossing| crossing.leg).collect(),
        })
    }

    pub fn draw(&self, panel: &Panel, canvas: &mut Canvas) {
        let is_shown = |&[a, b]: &[Vec3; 2]| panel.is_on_storey(a.midpoint(b));
        for line in self.wireframe.portals.iter().filter(|line| is_shown(line)) {
            canvas.line(line.map(|end| panel.pixel(end)), 0.8, 0.7, palette::FAINT_INK);
        }
        for line in self.wireframe.walls.iter().filter(|line| is_shown(line)) {
            canvas.line(line.map(|end| panel.pixel(end)), 1.2, 1.0, palette::EDGE);
        }
        for link in self.links.iter().filter(|link| panel.is_on_storey(link.from)) {
            let (start, end) = (panel.pixel(link.from), panel.pixel(link.to));
            canvas.line([start, end], 1.0, 0.6, palette::link(link.movement));
            if start.distance(end) >= MIN_ARROW {
                canvas.arrowhead(end, end - start, 5.0, palette::link(link.movement));
            }
        }
    }
}
