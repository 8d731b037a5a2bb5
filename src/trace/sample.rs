//! Where the bots and the movers were at one time.

use glam::{DAffine3, Quat};
use serde::{Deserialize, Serialize};

use super::entry::Point;
use super::header::Header;
use crate::body::Phase;
use crate::bots::{Bot, BotId, Hindrance, Status};
use crate::geometry::{Vec2, Vec3};
use crate::level::{Fixtures, Pose};
use crate::world::World;

/// In body widths a second. A bot that has moved faster between two samples was put there, and was nowhere in between.
const MAX_SPEED: f64 = 100.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sample {
    pub time: f64,
    /// In order of id.
    pub bots: Vec<BotPose>,
    /// The parts of movers that are not where the level has them, in order.
    pub parts: Vec<PartPose>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct BotPose {
    pub id: u32,
    pub pos: Point,
    /// Quicker to take than an angle. Its length is about 127.
    facing: [i8; 2],
    pub status: Status,
    /// Set if the bot has an order, but stands.
    pub hindrance: Option<Hindrance>,
    pub is_crouched: bool,
    /// Counted from the end, since a bot that is pushed about puts legs of its own into its route.
    pub legs_left: u16,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct PartPose {
    /// Counts through the parts of all the movers.
    index: u32,
    /// The offset and the rotation. `None` if the part is broken.
    pose: Option<([f32; 3], [f32; 4])>,
}

impl BotPose {
    fn of(id: BotId, bot: &Bot, header: &Header) -> Self {
        Self {
            id: id.0 as u32,
            pos: header.point(bot.body.pos),
            facing: (bot.facing * f64::from(i8::MAX)).to_array().map(|part| part as i8),
            status: bot.status(),
            hindrance: if bot.is_standing() { bot.hindrance() } else { None },
            is_crouched: bot.is_crouched(),
            legs_left: bot.route().map_or(0, |(route, done)| {
                route.stages.len().saturating_sub(done).try_into().unwrap_or(u16::MAX)
            }),
        }
    }

    pub fn facing(&self) -> Vec2 {
        Vec2::from(self.facing.map(f64::from)).normalize_or(Vec2::X)
    }
}

impl Sample {
    pub fn of(world: &World, header: &Header) -> Self {
        let mut bots = Vec::with_capacity(world.bot_count());
        bots.extend(world.bots().map(|(id, bot)| BotPose::of(id, bot, header)));
        Self { bots, ..Self::of_movers(world) }
    }

    /// With no bots.
    pub fn of_movers(world: &World) -> Self {
        let movers = world.level.fixtures.movers.iter().zip(world.fixture_states().movers());
        let poses = movers.flat_map(|(mover, state)| {
            (0..mover.parts.len())
                .map(move |part| (state.phase != Phase::Broken).then(|| state.pose(mover, part)))
        });
        let moved = (0..).zip(poses).filter(|(_, pose)| *pose != Some(Pose::default()));
        let parts = moved.map(|(index, pose)| PartPose {
            index,
            pose: pose.map(|pose| (pose.offset.as_vec3().to_array(), pose.rotation.as_quat().to_array())),
        });
        Self { time: world.time(), bots: Vec::new(), parts: parts.collect() }
    }

    pub fn bot(&self, id: u32) -> Option<&BotPose> {
        self.bots.binary_search_by_key(&id, |pose| pose.id).ok().map(|index| &self.bots[index])
    }

    /// How things were at a time between this sample and the next.
    pub fn towards(&self, next: &Self, time: f64, header: &Header) -> Self {
        let share = (time - self.time) / (next.time - self.time);
        let mut between = Self { time, ..self.clone() };
        for pose in &mut between.bots {
            if let Some(later) = next.bot(pose.id) {
                let [from, to] = [pose.pos, later.pos].map(|point| header.pos(point));
                if is_travelled(from, to, next.time - self.time, header) {
                    pose.pos = header.point(from.lerp(to, share));
                }
            }
        }
        between
    }

    /// For each part of each mover, how it has moved; or `None` if it is broken.
    pub fn transforms(&self, fixtures: &Fixtures) -> Vec<Option<DAffine3>> {
        let parts = (0..).zip(fixtures.movers.iter().flat_map(|mover| &mover.parts));
        let transforms = parts.map(|(index, part)| {
            let Ok(found) = self.parts.binary_search_by_key(&index, |part| part.index) else {
                return Some(DAffine3::IDENTITY);
            };
            let (offset, rotation) = self.parts[found].pose?;
            let rotation = Quat::from_array(rotation).as_dquat();
            Some(part.transform(Pose { offset: offset.map(f64::from).into(), rotation }))
        });
        transforms.collect()
    }
}

/// Whether a body can have gone from one position to another in so many seconds.
pub fn is_travelled(from: Vec3, to: Vec3, seconds: f64, header: &Header) -> bool {
    from.distance(to) <= MAX_SPEED * header.body_width * seconds
}
