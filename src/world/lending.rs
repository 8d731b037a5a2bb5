//! The bots whose bodies a game moves.

use super::World;
use crate::bots::{BodyState, BotId, ExternalIntent};
use crate::geometry::Vec3;

impl World {
    /// Does nothing for a bot that is not there.
    pub fn set_body_state(&mut self, id: BotId, sighting: BodyState) {
        self.note_movement();
        let Some(slot) = self.roster.slot(id) else { return };
        let Some((bot, class_nav)) = self.bot_mut_with_class(id) else { return };
        bot.set_body_state(sighting);
        bot.find_zone(class_nav.router(), None);
        let pos = bot.body.pos;
        let grid = self.classes[self.roster.states[slot].class as usize].nav.built_grid();
        self.roster.marches[slot].iter_mut().zip(grid).for_each(|(march, grid)| march.follow_body(grid, pos));
    }

    pub fn begin_step(&mut self) {
        self.roster.bots.iter_mut().flatten().for_each(|bot| bot.begin_step());
    }

    pub fn end_step(&mut self, seconds: f64) -> Vec<(BotId, ExternalIntent, Option<Vec3>)> {
        let all = self.roster.ids.iter().zip(&mut self.roster.bots);
        all.filter_map(|(&id, bot)| {
            bot.as_mut().map(|bot| bot.end_step(seconds)).map(|(wish, pos)| (id, wish, pos))
        })
        .collect()
    }
}
