//! Where bots look, and which of them hear a noise.

use super::world::World;
use crate::body::Phase;
use crate::bots::{Bot, BotId, Gaze};
use crate::geometry::{SortByNumber, Vec3};
use crate::level::{FixtureSet, MoverKind};
use crate::nav::mesh::{Flood, LinkKinds};

/// The links that sound takes. It passes round corners and through open doorways, but rides nothing.
const SOUND_KINDS: [&str; 7] = ["drop", "jump", "door", "break", "crouch", "ladder", "hurt"];
/// A listener that no floor leads the sound to is tested against so many of its corners.
const MAX_CORNERS: usize = 24;

impl World {
    /// With `None`, the bot looks where it goes.
    pub fn set_gaze(&mut self, id: BotId, gaze: Option<Gaze>) {
        match gaze {
            Some(gaze) => self.table.gazes.insert(id, gaze),
            None => self.table.gazes.remove(&id),
        };
        if let Some(bot) = self.bot_mut(id) {
            bot.look_at(None);
        }
        if let Some(gaze) = gaze {
            self.turn_to(id, gaze);
        }
    }

    /// Turns each bot to what it watches. That wakes none.
    pub(super) fn update_gazes(&mut self) {
        let mut gazes = std::mem::take(&mut self.table.gazes);
        gazes.retain(|&id, &mut gaze| self.turn_to(id, gaze));
        self.table.gazes = gazes;
    }

    /// False if the bot, or the one that it watches, is gone.
    fn turn_to(&mut self, id: BotId, gaze: Gaze) -> bool {
        let Some(slot) = self.table.slot(id) else { return false };
        let target = match gaze {
            Gaze::Position(feet) => self.bot(id).map(|bot| bot.physics.hull.eye(feet)),
            Gaze::Bot(other) => self.bot(other).map(Bot::eye),
        };
        self.table.bot_at(slot as u32).look_at(target);
        target.is_some()
    }

    /// The living bots that a noise reaches within `range`, each with how far it has travelled, nearest first.
    pub fn hearers(&self, pos: Vec3, range: f64) -> Vec<(BotId, f64)> {
        let (physics, network) = (self.live_physics(0), &self.classes[0].nav.mesh.network);
        let (source, tiles) = (physics.hull.eye(pos), &network.tiles);
        let mut flooded = None;
        let mut hearers = Vec::new();
        for (id, bot) in self.living_near(pos, range) {
            let ear = bot.physics.hull.eye(bot.body.pos);
            let distance = if physics.is_line_clear(source, ear) {
                pos.distance(bot.body.pos)
            } else {
                let (flood, corners) = flooded.get_or_insert_with(|| {
                    let kinds = LinkKinds::ALL
                        .without(|kind| !SOUND_KINDS.contains(&kind))
                        .without_fixtures(self.shut_doors());
                    let mut flood = Flood::new(network, kinds, tiles.locate_roughly(pos));
                    flood.reach(range);
                    let corners = flood.corners();
                    (flood, corners)
                });
                let by_floor = tiles
                    .locate_roughly(bot.body.pos)
                    .map_or(f64::INFINITY, |at| flood.distance_to(at.polygon, at.pos.truncate()));
                // From a corner, sound goes on through the air: up to a ledge, or in at a window.
                let by_air = || {
                    let mut ways: Vec<_> = corners
                        .iter()
                        .map(|&(corner, distance)| (distance + corner.distance(bot.body.pos), corner))
                        .filter(|&(distance, _)| distance <= range)
                        .collect();
                    ways.sort_by_number(|it| it.0);
                    let in_sight = ways
                        .into_iter()
                        .take(MAX_CORNERS)
                        .find(|&(_, corner)| physics.is_line_clear(physics.hull.eye(corner), ear));
                    in_sight.map(|(distance, _)| distance)
                };
                if by_floor > range { by_air().unwrap_or(by_floor) } else { by_floor }
            };
            if distance <= range {
                hearers.push((id, distance));
            }
        }
        hearers.sort_by_number(|it| it.1);
        hearers
    }

    fn shut_doors(&self) -> FixtureSet {
        let movers = self.level.fixtures.movers().zip(self.fixture_states.movers());
        let shut = movers.filter(|((_, mover), state)| {
            matches!(mover.kind, MoverKind::Door | MoverKind::Breakable)
                && state.phase == Phase::Resting
                && !mover.rests_open
        });
        shut.fold(FixtureSet::EMPTY, |set, ((id, _), _)| set.with(id))
    }
}
