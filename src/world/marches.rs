//! The groups that are on their way in formation.

use super::world::World;
use crate::bots::{BotId, March};
use crate::geometry::Vec3;

impl World {
    pub fn marches(&self) -> &[March] {
        &self.table.marches
    }

    pub fn marches_mut(&mut self) -> &mut [March] {
        &mut self.table.marches
    }

    /// Gives a member of a march another file.
    pub fn change_file(&mut self, id: BotId, points: Vec<Vec3>) {
        if let Some((class, slot)) = self.bot_class_index(id).zip(self.table.slot(id)) {
            self.table.bot_at(slot as u32).change_file(points, &self.classes[class].graph);
        }
    }

    pub fn add_march(&mut self, march: March) {
        self.table.marches.push(march);
    }

    /// Sets each member's pace for this tick, and forgets the marches that are over.
    pub(super) fn pace_marches(&mut self) {
        let mut marches = std::mem::take(&mut self.table.marches);
        marches.retain_mut(|march| {
            let paces = march.advance(&self.crowd, |id| self.bot(id));
            for &(id, pace) in &paces {
                if let Some(slot) = self.table.slot(id) {
                    self.table.bot_at(slot as u32).set_pace(Some(pace));
                }
            }
            !paces.is_empty() || march.has_arrived(|id| self.bot(id))
        });
        self.table.marches = marches;
    }
}
