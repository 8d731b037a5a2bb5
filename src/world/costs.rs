//! Changing the layers of cost, and telling the bots.

use super::world::World;
use crate::geometry::{Footprint, Vec2, Vec3};
use crate::level::{LayerId, Patch, PatchId};
use crate::nav::costs::vertical_reach;

const EVERYWHERE: [Vec2; 2] = [Vec2::NEG_INFINITY, Vec2::INFINITY];

impl World {
    /// A disc on the floor under a position, not yet added. It follows that floor up hill and down, as paint does.
    pub fn new_patch(&self, pos: Vec3, radius: f64, weight: f64) -> Patch {
        let nav = &self.classes[0].nav;
        let radius = radius.max(nav.class().cell() / 2.0);
        let reach = vertical_reach(nav.physics());
        let floor = nav.physics().unobstructed().stand(pos).map_or(pos.z, |feet| feet.z);
        let disc = Patch::disc(pos.with_z(floor), radius, reach, weight);
        if reach.is_infinite() {
            return disc;
        }
        let ground = nav.ground_heights(&disc.footprint, floor);
        Patch { heights: ground.start - reach..ground.end + reach, ..disc }
    }

    /// The floor that is in sight of an eye, not yet added. `feet` are under the eye.
    pub fn new_viewshed_patch(&self, feet: Vec3, eye: Vec3, range: f64, weight: f64) -> Patch {
        let viewshed = self.classes[0].nav.mesh.tiles().viewshed(&self.live_physics(0), eye, range);
        Patch {
            footprint: Footprint::circle(eye.truncate(), range),
            viewshed: Some(viewshed.into()),
            ..Patch::disc(feet, range, f64::INFINITY, weight)
        }
    }

    pub fn add_patch(&mut self, layer: LayerId, patch: Patch) -> PatchId {
        self.patches_made += 1;
        let (id, now) = (PatchId(self.patches_made), self.time());
        let area = patch.bounds(self.classes[0].class().size());
        self.level.cost_layers.write().get_mut(layer).add(id, patch, now);
        self.layer_changed(layer, area, true);
        id
    }

    /// False if the patch has gone already.
    pub fn remove_patch(&mut self, layer: LayerId, id: PatchId) -> bool {
        let was_there = self.level.cost_layers.write().get_mut(layer).remove(id);
        if was_there {
            self.layer_changed(layer, EVERYWHERE, false);
        }
        was_there
    }

    pub fn clear_layer(&mut self, layer: LayerId) {
        if !self.level.cost_layers.read().all()[layer.0].is_empty() {
            self.level.cost_layers.write().get_mut(layer).clear();
            self.layer_changed(layer, EVERYWHERE, false);
        }
    }

    fn layer_changed(&mut self, layer: LayerId, area: [Vec2; 2], is_dearer: bool) {
        for bot in self.table.bots.iter_mut().flatten() {
            bot.layer_changed(layer, area, is_dearer);
        }
    }
}
