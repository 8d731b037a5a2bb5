//! One tick of a bot: it decides on a step, and its body takes it.

use super::bot::Bot;
use super::context::{BotContext, BotView};
use super::crowd::{Agent, Blockers, Contact, Crowd, Neighbors, Role};
use super::errand::Errand;
use super::external_body::ExternalBody;
use super::flow_follower::{FieldQuery, FlowStep};
use super::ground::{Footing, Ground};
use super::journey::{Ending, FieldTick};
use super::order::Status;
use super::walker::{Restraint, Step, Walker};
use crate::body::{Body, Exposure, Intent, Physics};
use crate::geometry::{Vec2, Vec3};

/// A push moves a standing body along a wall only if at least this share of it is left.
const MIN_SLIDE_SHARE: f64 = 0.25;

impl Bot {
    /// Takes the place of [`Self::tick`] for a bot on a flow field that has a clear run. False if it has none.
    #[inline]
    pub fn coast(&mut self, agent: &mut Agent, crowd: &Crowd) -> bool {
        if self.coasting_ticks == 0 || crowd.touches_any(agent) {
            return false;
        }
        self.coasting_ticks -= 1;
        self.body.pos += self.body.velocity * crowd.tick;
        agent.pos = self.body.pos;
        true
    }

    /// If the bot's flow field has to be asked something first, nothing has moved.
    #[inline]
    pub fn tick(
        &mut self,
        neighbors: &Neighbors,
        contact: &Contact,
        context: &BotContext,
    ) -> Result<(), FieldQuery> {
        self.coasting_ticks = 0;
        if self.external.is_none() {
            return self.advance(neighbors, contact, context);
        }
        let before = (self.body, self.zone);
        if !self.external.as_ref().is_some_and(|external| external.is_held) {
            self.advance(neighbors, contact, context)?;
        }
        self.keep_game_step_straight(before, context);
        Ok(())
    }

    #[inline]
    fn advance(
        &mut self,
        neighbors: &Neighbors,
        contact: &Contact,
        context: &BotContext,
    ) -> Result<(), FieldQuery> {
        if self.flow_plan().is_some() {
            return self.follow_field(neighbors, contact, context);
        } else if self.glide.is_some() {
            self.advance_glide();
            if context.tracks_zones {
                self.find_zone(context.router, None);
            }
        } else if self.is_alive() {
            self.walk(*neighbors, contact, context);
            if self.has_events() {
                self.begin_traversal();
            }
            self.update_speed();
        }
        Ok(())
    }

    #[inline]
    fn follow_field(
        &mut self,
        neighbors: &Neighbors,
        contact: &Contact,
        context: &BotContext,
    ) -> Result<(), FieldQuery> {
        let Some(journey) = &mut self.journey else { return Ok(()) };
        let bot = BotView { physics: &self.physics, body: &self.body, zone: self.zone };
        let is_on_floor = true;
        let outcome = journey
            .check_end(&bot, is_on_floor, context, &mut self.events)
            .and_then(|()| journey.follow_field((neighbors, contact), &mut self.avoidance, context));
        // A flow field uses no physics, so a velocity that outlasted it might carry the body off a ledge.
        self.body.velocity = Vec3::ZERO;
        match outcome {
            Ok(FieldTick::Step(FlowStep { to, coasting_ticks, .. })) => {
                // A game's body goes where the game puts it, and a change of zone has to be told at once.
                if self.external.is_none() && !context.tracks_zones {
                    self.coasting_ticks = coasting_ticks as u8;
                }
                self.body.velocity = ((to.pos - self.body.pos) / context.crowd.tick).with_z(0.0);
                self.body.pos = to.pos;
                if self.avoidance.heading != Vec2::ZERO {
                    self.facing = self.avoidance.heading;
                }
                if context.tracks_zones {
                    self.find_zone(context.router, to.zone);
                }
            }
            Ok(FieldTick::Stand) => {}
            Ok(FieldTick::Ask(query)) => return Err(query),
            Err(ending) => self.end_order(ending),
        }
        Ok(())
    }

    fn walk(&mut self, neighbors: Neighbors, contact: &Contact, context: &BotContext) {
        let before = self.body;
        let bot = BotView { physics: &self.physics, body: &before, zone: self.zone };
        let ground = Ground::new(bot, self.mesh_point, context.router);
        let role = neighbors.agent.role;
        let blockers = if role == Role::Moving { neighbors.blockers() } else { Blockers::default() };
        let is_external = self.external.is_some();
        let mut walker =
            Walker { bot, ground, neighbors, contact, blockers, avoidance: &mut self.avoidance, is_external };

        let mut ending: Option<Ending> = None;
        let step = if let (Status::Moving, Some(journey)) = (self.status, &mut self.journey) {
            // A bot must not stop in a doorway or on a lift, however near its goal is.
            let is_on_floor =
                before.is_grounded && (ground.here.polygon.is_some() || !journey.is_committed());
            let is_holding = self.gait.is_holding() && before.is_grounded && !journey.is_committed();
            let outcome = journey.check_end(&bot, is_on_floor, context, &mut self.events).and_then(|()| {
                if is_holding {
                    journey.progress.suspend(context.crowd);
                    return Ok(None);
                }
                journey.walk(&mut walker, context, &mut self.events)
            });
            outcome.map_err(|end| ending = Some(end)).unwrap_or_default()
        } else if let Some(intent) = self.controls {
            let uses = bot.physics.mover_run_into(before.pos, intent.direction);
            Some(Step { intent: Intent { uses, ..intent }, push: Vec2::ZERO, restraint: Restraint::None })
        } else if let Some(errand) = &mut self.errand {
            errand.advance(&mut walker)
        } else if role != Role::Firm
            && role.is_standing()
            && let Some((errand, step)) = Errand::make_way(&mut walker)
        {
            self.errand = Some(errand);
            Some(step)
        } else {
            None
        };
        if step.is_none() {
            self.errand = None;
            *walker.avoidance = Default::default();
        }
        let is_resting = step.is_none();
        let step = step.unwrap_or_else(|| walker.rest());
        let (mut body, footing) = take_step(&step, &walker, self.external.as_deref_mut());
        // Friction alone never quite stops a body.
        if is_resting
            && body.is_grounded
            && body.velocity.length() * self.physics.tick < self.physics.hull.skin
        {
            body.velocity = Vec3::ZERO;
        }

        self.used_fixture = step.intent.uses;
        if self.used_fixture.is_some() {
            let movement = self.current_move();
            self.external.iter_mut().for_each(|external| external.note_use(movement));
        }
        if let Some(ending) = ending {
            self.end_order(ending);
        }
        let stays_in_range = || self.journey().is_none_or(|it| it.stays_in_range(footing.at, context.router));
        if is_resting
            && self.status == Status::Arrived
            && body.pos != before.pos
            && before.is_grounded
            && !stays_in_range()
        {
            self.body.velocity = Vec3::ZERO;
        } else {
            self.put_body(body, footing, context);
        }
    }

    fn put_body(&mut self, body: Body, footing: Footing, context: &BotContext) {
        self.body = body;
        self.mesh_point = footing.on_mesh();
        if context.tracks_zones {
            self.find_zone(context.router, footing.at.zone);
        }
        // A bot that makes way keeps its eyes on what it was watching.
        if (self.status == Status::Moving || self.role() == Role::Committed) && !self.gait.is_holding() {
            self.facing = body.velocity.truncate().normalize_or(self.facing);
        }
        // A game decides for itself what kills, and nothing on the navmesh does.
        if self.external.is_some() || footing.polygon.is_some() {
            self.exposure = Exposure::default();
            return;
        }
        self.body.pos = self.physics.top_of_deck_around(body.pos).unwrap_or(body.pos);
        self.exposure.add(self.physics.hurt_at(body.pos), self.physics.tick);
        if self.physics.in_stance_of(&body).is_dead(body.pos)
            || self.exposure.damage >= self.physics.class.health
        {
            let how = if self.physics.is_out_of_level(body.pos) {
                "fell out of the level"
            } else {
                "touched something harmful"
            };
            self.kill(format!("it {how} at {}", self.physics.level.frame.format_position(body.pos)));
        }
    }

    /// A game moves its body in one straight line for the whole of its step. So once that line would cut a corner, the
    /// bot takes back its last tick, and waits for the next step.
    fn keep_game_step_straight(&mut self, (before, zone): (Body, Option<u32>), context: &BotContext) {
        let is_walking = self.body.is_grounded && self.role() != Role::Committed;
        let Some(external) = self.external.as_mut().filter(|it| !it.has_momentum()) else { return };
        let cuts_corner = external.bends_by(before.pos, self.body.pos, is_walking).is_some_and(|start| {
            let bot = BotView { physics: &self.physics, body: &self.body, zone: self.zone };
            !Ground::new(bot, self.mesh_point, context.router).can_walk(start)
        });
        external.is_held |= cuts_corner;
        if external.is_held
            && let Some(journey) = &mut self.journey
        {
            journey.progress.suspend(context.crowd);
        }
        if cuts_corner {
            self.body = before;
            self.set_zone(zone);
            self.follow_body(context.router);
        }
    }
}

/// The body after one tick, and where it then stands.
fn take_step(step: &Step, walker: &Walker, mut external: Option<&mut ExternalBody>) -> (Body, Footing) {
    let Walker { bot: BotView { physics, body: before, .. }, ground, blockers, .. } = walker;
    let simulate = |external: Option<&mut ExternalBody>| {
        let is_resting_at = |start: Vec3| {
            let hair = 2.0 * physics.hull.skin;
            before.pos.distance(start) <= hair && before.velocity.length() * physics.tick <= hair
        };
        let mut body = match step.restraint {
            Restraint::Start(start) if is_resting_at(start) && physics.has_room_at(start) => {
                Body { fatigue: before.fatigue, ..Body::standing(start) }
            }
            _ => **before,
        };
        match external {
            Some(external) => external.tick(physics, &mut body, step.intent),
            None => physics.step(&mut body, step.intent),
        }
        Some((body, ground.in_zones(body.pos)?))
    };
    // Only the physics knows where a moving door or lift is.
    let needs_movers = || step.restraint != Restraint::Floor || physics.mover_under(before.pos).is_some();
    let is_on_floor = before.is_grounded
        && !before.is_crouched
        && !(physics.is_by_moving_mover(before.pos) && needs_movers())
        && (ground.here.polygon.is_some() || !physics.is_swimming(before.pos));
    if (matches!(step.restraint, Restraint::None | Restraint::Start(_)) || !is_on_floor)
        && let Some(moved) = simulate(external.as_deref_mut())
    {
        return moved;
    }

    let mut velocity = match &mut external {
        Some(external) => external.walk(physics, before, step),
        None => physics.accelerated(before, step.intent),
    };
    if step.intent.wanted == Some(Vec2::ZERO) && velocity.length() * physics.tick < physics.hull.skin {
        velocity = Vec2::ZERO;
    }
    let wanted = velocity * physics.tick + step.push;
    let motion = blockers.slide(wanted);
    let standing = |footing: Footing, velocity: Vec2| {
        let fatigue = (before.fatigue - physics.tick).max(0.0);
        (Body { velocity: velocity.extend(0.0), fatigue, ..Body::standing(footing.at.pos) }, footing)
    };
    if wanted == Vec2::ZERO {
        return standing(ground.here, velocity);
    } else if motion == wanted {
        if let Some(footing) = ground.step_on_mesh(motion) {
            return standing(footing, velocity);
        } else if matches!(step.restraint, Restraint::Line | Restraint::Ledges)
            && let Some((body, footing)) = simulate(external)
            && (step.restraint == Restraint::Line || is_safe(physics, &body))
        {
            return (body, footing);
        }
    }
    let offset = |footing: &Footing| (footing.at.pos - before.pos).truncate();
    // A standing body that is pressed against a wall would creep along it for ever.
    let creeps = |offset: Vec2| velocity == Vec2::ZERO && offset.length() < MIN_SLIDE_SHARE * wanted.length();
    let slid = Some(ground.slide(motion)).filter(|it| blockers.allow(offset(it)) && !creeps(offset(it)));
    let footing = slid.unwrap_or(ground.here);
    // Whatever has stopped a part of the step takes that part of the velocity.
    let stopped = wanted - offset(&footing);
    let normal = if stopped.length() > physics.hull.skin / 16.0 { stopped.normalize() } else { Vec2::ZERO };
    standing(footing, velocity - normal * velocity.dot(normal).max(0.0))
}

fn is_safe(physics: &Physics, body: &Body) -> bool {
    body.is_grounded && physics.hazards(body.pos).is_empty()
}
