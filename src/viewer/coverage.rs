//! The floor from which no waypoint can be walked to, kept up to date a little at a time.

use rayon::prelude::*;
use serde_json::{Value, json};

use super::draw_list::{DrawList, Style};
use crate::app::Error;
use crate::authoring::survey::{Survey, SurveyError};
use crate::geometry::Vec3;
use crate::level::horizontal_quad;
use crate::picture::palette;
use crate::world::ClassNav;

/// Samples that are tried for each message.
const BATCH: usize = 1500;

#[derive(Default)]
pub struct Coverage {
    /// Positions on the floor, each with whether it is covered.
    samples: Option<Vec<(Vec3, bool)>>,
    spacing: f64,
    graph_revision: Option<u64>,
    /// The index of the next sample to try, and how many have not been tried since the graph changed.
    next: usize,
    stale: usize,
}

impl Coverage {
    pub fn draw(&mut self, class_nav: &ClassNav, list: &mut DrawList) -> Result<Value, Error> {
        if self.samples.is_none() {
            let survey = match Survey::new(&class_nav.nav.mesh, &[], 0) {
                Err(SurveyError::TooLarge(error)) => return Err(error.into()),
                survey => survey.ok(),
            };
            self.spacing = survey.as_ref().map_or(0.0, |survey| survey.spacing);
            let wanted = survey.into_iter().flat_map(|survey| survey.floor).filter(|sample| sample.is_wanted);
            self.samples = Some(wanted.map(|sample| (sample.pos, false)).collect());
        }
        let samples = self.samples.get_or_insert_default();
        if self.graph_revision != Some(class_nav.graph.revision()) {
            self.graph_revision = Some(class_nav.graph.revision());
            self.stale = samples.len();
        }
        let end = samples.len().min(self.next + self.stale.min(BATCH));
        samples[self.next..end].par_iter_mut().for_each(|(pos, is_covered)| {
            *is_covered = class_nav.router().nearest_walkable(*pos, None).is_some()
        });
        self.stale -= end - self.next;
        self.next = end % samples.len().max(1);

        let pen = Style::Tint.pen("not yet covered", palette::WARNING);
        let half = 0.3 * self.spacing;
        let uncovered: Vec<_> = samples.iter().filter(|(_, is_covered)| !is_covered).collect();
        for (pos, _) in &uncovered {
            list.polygon(pen, &horizontal_quad(pos.truncate() - half, pos.truncate() + half, pos.z));
        }
        Ok(json!({ "coverage": 1.0 - uncovered.len() as f64 / samples.len().max(1) as f64 }))
    }
}
