//! The navmesh's polygons and links, for the floor that is played on.

use super::draw_list::{DrawList, Style};
use crate::app::{Error, survey_error};
use crate::authoring::survey::Survey;
use crate::nav::mesh::{NavMesh, Wireframe};
use crate::picture::palette;

pub fn draw(mesh: &NavMesh, list: &mut DrawList) -> Result<(), Error> {
    let survey = Survey::new(mesh, &[], 0).map_err(|error| survey_error(error, mesh.physics()))?;
    let Wireframe { walls, portals } = Wireframe::new(mesh.tiles(), survey.polygons());
    list.add(Style::Line.pen("navmesh's edge", palette::EDGE), walls.into_iter().flatten());
    list.add(Style::ThinLine.pen("polygon", palette::FAINT_INK), portals.into_iter().flatten());
    for leg in survey.crossings().into_iter().map(|crossing| crossing.leg) {
        let color = palette::link(leg.movement);
        list.add(Style::ThinLine.pen(leg.movement.kind(), color), [leg.from, leg.to]);
        list.add(Style::Arrow.pen(leg.movement.kind(), color), [leg.from, leg.to]);
    }
    Ok(())
}
