//! Putting obstructions into the world and taking them out, and all that has to hear of it.

use std::sync::Arc;

use super::World;
use super::roster::Roster;
use crate::bots::{Bot, BotId};
use crate::geometry::Footprint;
use crate::level::{Obstruction, ObstructionId};
use crate::nav::grid::Square;

impl World {
    /// An obstruction that is seated on the floor under `height`, but does not stand yet. Unless
    /// told otherwise it is as `tall` as the main class.
    pub fn new_obstruction(&self, footprint: Footprint, height: f64, tall: Option<f64>) -> Obstruction {
        let (ground, id) = (&self.classes[0].nav.navcells, ObstructionId(self.obstructions_made + 1));
        let usual = ground.physics.class.height.max(ground.physics.class.size());
        Obstruction::new(id, footprint, ground.ground_heights(&footprint, height), tall.unwrap_or(usual))
    }

    /// Bots that it is put on top of walk out.
    pub fn obstruct(&mut self, obstruction: Arc<Obstruction>) {
        self.obstructions_made = self.obstructions_made.max(obstruction.id.0);
        let is_solid = obstruction.paint.is_none();
        if is_solid { self.level.obstructions() } else { &self.level.paints }.insert(obstruction.clone());
        self.tell_of(&obstruction);
        if is_solid {
            self.make_room(&obstruction);
        }
    }

    pub fn unobstruct(&mut self, id: ObstructionId) -> Option<Arc<Obstruction>> {
        let gone = self.level.obstructions().remove(id).or_else(|| self.level.paints.remove(id));
        gone.inspect(|gone| self.tell_of(gone))
    }

    /// The living bots that a building would be put on top of.
    pub fn in_the_way(&self, site: &Obstruction) -> Vec<BotId> {
        let is_under = |bot: &Bot| bot.is_alive() && site.blocks_at(&bot.physics.hull, bot.body.pos);
        self.bots().filter(|(_, bot)| is_under(bot)).map(|(id, _)| id).collect()
    }

    /// Sends those of them that are going nowhere off the site, each to a spot of its own.
    pub fn make_room(&mut self, site: &Obstruction) {
        let mut leaving = self.in_the_way(site);
        leaving.retain(|&id| self.bot(id).is_some_and(|bot| !bot.is_going()));
        if leaving.is_empty() {
            return;
        }
        let stays = |(id, bot): &(BotId, &Bot)| {
            bot.is_alive() && !bot.is_going() && leaving.binary_search(id).is_err()
        };
        let mut taken: Vec<_> = self.bots().filter(stays).map(|(_, bot)| bot.square(0.0)).collect();
        for id in leaving {
            let Some((bot, class_nav)) = self.bot_mut_with_class(id) else { continue };
            let grown =
                taken.iter().map(|square| Square { half_side: square.half_side + bot.radius, ..*square });
            let squares: Vec<_> = grown.collect();
            if let Some(way) = class_nav
                .nav
                .grid()
                .ok()
                .and_then(|grid| grid.path_out(bot.zoned_pos(), Some(site), &squares))
            {
                taken.push(Square { center: way.end(), half_side: bot.radius });
                bot.step_aside(&way);
            }
        }
    }

    fn tell_of(&mut self, changed: &Obstruction) {
        self.obstruction_revision += 1;
        self.classes.iter_mut().for_each(|class_nav| class_nav.obstruction_changed(changed));
        let Roster { bots, states, marches, .. } = &mut self.roster;
        // A march finds out for itself.
        for ((bot, state), march) in bots.iter_mut().zip(states).zip(marches) {
            if let (Some(bot), true) = (bot, march.is_none() || state.is_stale) {
                bot.notice(changed, self.classes[state.class as usize].router());
            }
        }
    }
}
