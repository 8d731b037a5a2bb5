//! The floor from which no waypoint can be walked to, kept up to date a little at a time.

use rayon::prelude::*;
use serde_json::{Value, json};

use super::sketch::{Sketch, Style};
use crate::app::Error;
use crate::authoring::survey::Survey;
use crate::geometry::Vec3;
use crate::level::horizontal_quad;
use crate::picture::palette;
use crate::world::ClassNav;

/// Samples that are tried for each message.
const BATCH: usize = 1500;

#[derive(Default)]
pub struct Coverage {
    /// Each with whether it is covered.
    samples: Option<Vec<(Vec3, bool)>>,
    spacing: f64,
    /// The graph's revision; where the round has got to, and how many it has yet to try since that changed.
    revision: Option<u64>,
    next: usize,
    stale: usize,
}

impl Coverage {
    pub fn draw(&mut self, class_nav: &ClassNav, sketch: &mut Sketch) -> Result<Value, Error> {
        if self.samples.is_none() {
            let survey = Survey::new(class_nav.nav.grid()?, &[], 0);
            self.spacing = survey.as_ref().map_or(0.0, |survey| survey.spacing);
            let wanted = survey.into_iter().flat_map(|survey| survey.floor).filter(|sample| sample.is_wanted);
            self.samples = Some(wanted.map(|sample| (sample.pos, false)).collect());
        }
        let (samples, revision) = (self.samples.get_or_insert_default(), Some(class_nav.graph.revision()));
        if std::mem::replace(&mut self.revision, revision) != revision {
            self.stale = samples.len();
        }
        let end = samples.len().min(self.next + self.stale.min(BATCH));
        let batch = samples[self.next..end].par_iter_mut();
        batch.for_each(|(pos, is_covered)| {
            *is_covered = class_nav.router().nearest_walkable(*pos, None).is_some()
        });
        (self.stale, self.next) = (self.stale - (end - self.next), end % samples.len().max(1));

        let (pen, half) = (Style::Tint.pen("not yet covered", palette::WARNING), 0.3 * self.spacing);
        let bare: Vec<_> = samples.iter().filter(|(_, is_covered)| !is_covered).collect();
        bare.iter().for_each(|(pos, _)| {
            sketch.polygon(pen, &horizontal_quad(pos.truncate() - half, pos.truncate() + half, pos.z))
        });
        Ok(json!({ "coverage": 1.0 - bare.len() as f64 / samples.len().max(1) as f64 }))
    }
}
