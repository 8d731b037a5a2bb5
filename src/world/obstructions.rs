//! Adding, moving and removing obstructions, and telling the classes and the bots.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::bot_table::BotTable;
use super::change::Change;
use super::world::World;
use crate::bots::{Bot, BotId};
use crate::geometry::Footprint;
use crate::level::{Obstruction, ObstructionId, Obstructions};
use crate::nav::grid::Square;

/// While obstructions keep moving, bots look this often for better ways over the ground that those have left.
const REPLAN_SECONDS: f64 = 1.0;

impl World {
    /// An obstruction on the floor under `z`, not yet added. By default it is as high as the main class.
    pub fn new_obstruction(&self, footprint: Footprint, z: f64, height: Option<f64>) -> Obstruction {
        let nav = &self.classes[0].nav;
        let class = nav.class();
        let height = height.unwrap_or(class.height.max(class.size()));
        Obstruction::new(self.next_obstruction_id(), footprint, nav.ground_heights(&footprint, z), height)
    }

    pub(super) fn next_obstruction_id(&self) -> ObstructionId {
        ObstructionId(self.obstructions_made + 1)
    }

    /// Adds an obstruction or a paint. Bots under an obstruction walk out.
    pub fn obstruct(&mut self, obstruction: Arc<Obstruction>) {
        self.obstructions_made = self.obstructions_made.max(obstruction.id.0);
        self.changes.push(Change::Obstructed(obstruction.clone()));
        self.put_up(obstruction);
    }

    /// The obstruction or the paint with this id.
    pub fn obstruction(&self, id: ObstructionId) -> Option<Arc<Obstruction>> {
        self.level.obstructions().get(id).or_else(|| self.level.paints.get(id))
    }

    /// Replaces the obstruction that has the same id. Bots whose way it now bars plan again at once; the others wait
    /// for [`Self::offer_freed_ground`], or every bot would plan in every tick.
    pub fn move_obstruction(&mut self, moved: Arc<Obstruction>) {
        let Some(old) = self.list_of(&moved).remove(moved.id) else { return };
        for class_nav in &mut self.classes {
            class_nav.obstruction_changed(&old);
        }
        self.has_freed_ground = true;
        self.changes.push(Change::Moved(moved.clone()));
        self.put_up(moved);
    }

    pub(super) fn offer_freed_ground(&mut self) {
        if self.has_freed_ground && self.time() >= self.next_offer_time {
            self.has_freed_ground = false;
            self.next_offer_time = self.time() + REPLAN_SECONDS;
            self.table.bots.iter_mut().flatten().for_each(Bot::ground_freed);
        }
    }

    fn list_of(&self, obstruction: &Obstruction) -> &Obstructions {
        if obstruction.paint.is_none() { self.level.obstructions() } else { &self.level.paints }
    }

    fn put_up(&mut self, obstruction: Arc<Obstruction>) {
        self.list_of(&obstruction).insert(obstruction.clone());
        self.obstruction_changed(&obstruction);
        if obstruction.paint.is_none() {
            self.make_room(&obstruction);
        }
    }

    pub fn unobstruct(&mut self, id: ObstructionId) -> Option<Arc<Obstruction>> {
        let gone = self.level.obstructions().remove(id).or_else(|| self.level.paints.remove(id))?;
        self.changes.push(Change::Unobstructed(id));
        self.obstruction_changed(&gone);
        Some(gone)
    }

    /// Makes these the only obstructions and paints. Those that are there already are not touched.
    pub fn set_obstructions(&mut self, wanted: Vec<Arc<Obstruction>>) {
        let old = self.level.obstructions_and_paints();
        let addresses = |list: &[Arc<Obstruction>]| list.iter().map(Arc::as_ptr).collect::<FxHashSet<_>>();
        let staying = &addresses(&old) & &addresses(&wanted);
        for obstruction in old.iter().filter(|old| !staying.contains(&Arc::as_ptr(old))) {
            self.unobstruct(obstruction.id);
        }
        for obstruction in wanted.into_iter().filter(|new| !staying.contains(&Arc::as_ptr(new))) {
            self.obstruct(obstruction);
        }
    }

    /// The living bots that an obstruction would be put on top of.
    pub fn bots_under(&self, site: &Obstruction) -> Vec<BotId> {
        let is_under = |bot: &Bot| bot.is_alive() && site.blocks_at(&bot.physics.hull, bot.body.pos);
        self.bots().filter(|(_, bot)| is_under(bot)).map(|(id, _)| id).collect()
    }

    /// Sends the standing bots off the site, each to a spot of its own.
    pub fn make_room(&mut self, site: &Obstruction) {
        let mut leaving = self.bots_under(site);
        leaving.retain(|&id| self.bot(id).is_some_and(Bot::stays_put));
        if leaving.is_empty() {
            return;
        }
        let stays = |(id, bot): &(BotId, &Bot)| bot.stays_put() && leaving.binary_search(id).is_err();
        let mut taken: Vec<_> = self.bots().filter(stays).map(|(_, bot)| bot.blocking_square(0.0)).collect();
        for id in leaving {
            let Some((bot, class_nav)) = self.bot_mut_with_class(id) else { continue };
            if let Some(center) = bot.leave(site, &taken, class_nav.router()) {
                taken.push(Square { center, half_side: bot.radius });
            }
        }
    }

    fn obstruction_changed(&mut self, changed: &Obstruction) {
        self.obstruction_revision += 1;
        for class_nav in &mut self.classes {
            class_nav.obstruction_changed(changed);
        }
        let BotTable { bots, states, .. } = &mut self.table;
        for (bot, state) in bots.iter_mut().zip(states) {
            if let Some(bot) = bot {
                bot.obstruction_changed(changed, self.classes[state.class as usize].router());
            }
        }
    }
}
