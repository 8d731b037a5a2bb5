//! Turning a world's changes into a trace's events.

use super::entry::{BotInfo, Cause, Event, Site};
use super::header::Header;
use crate::body::{Blocked, Move, Obstacle, Physics};
use crate::bots::{Bot, BotEvent, BotId, Goal, Hindrance, Order, PlanCause, Reason, Status, Via};
use crate::geometry::round_for_display;
use crate::level::{FixtureId, Obstruction};
use crate::waypoints::Stage;
use crate::world::{BotChange, Change, World};

/// With more places than this, goals are not looked up among them.
const MAX_PLACES: usize = 256;

/// In radii, how far from a bot another may stand and be what blocks it.
const BLOCKER_RANGE: f64 = 4.0;
/// One bot is ahead of another if the cosine between that one's facing and the way to it is above this.
const AHEAD_COSINE: f64 = 0.5;

pub struct Observer<'a> {
    pub world: &'a World,
    pub header: &'a Header,
}

impl Observer<'_> {
    /// `None` for a change that is not worth an entry. `may_search` says whether searches may be made to find out why a
    /// bot's order with some number has no route.
    pub fn event(&self, change: Change, may_search: impl FnOnce(BotId, u64) -> bool) -> Option<Event> {
        // The level may have been read again since the change.
        let fixture_name =
            |FixtureId(index)| Some(self.world.level.fixtures.all().nth(index)?.1.label().name.clone());
        Some(match change {
            Change::Bot(id, _, BotChange::Event(event)) => self.bot_event(id, event, may_search)?,
            Change::Bot(_, _, BotChange::Added { name, team, class, radius }) => {
                let class = self.world.classes.get(class)?.class();
                let heights = [class.height, class.crouched().height].map(|height| height as f32);
                Event::Added(Box::new(BotInfo {
                    name,
                    team,
                    class: class.name.clone(),
                    radius: radius as f32,
                    heights,
                }))
            }
            Change::Bot(_, _, BotChange::Removed) => Event::Removed,
            Change::Bot(_, _, BotChange::Team { old, new }) => Event::Team { old, new },
            Change::Bot(_, _, BotChange::Warped) => Event::Warped,
            Change::Bot(_, _, BotChange::Respawned) => Event::Respawned,
            Change::Obstructed(obstruction) => {
                Event::Obstructed(Box::new(Site::of(&obstruction, self.header)))
            }
            Change::Moved(obstruction) => Event::Moved(Box::new(Site::of(&obstruction, self.header))),
            Change::Unobstructed(id) => Event::Unobstructed(id.0),
            Change::Fixture(id, state, _) => {
                Event::Fixture { name: fixture_name(id)?, state: state.name().into() }
            }
            Change::Lock(id, teams) => Event::Lock { name: fixture_name(id)?, teams },
            Change::Level => Event::LevelChanged,
        })
    }

    fn bot_event(
        &self,
        id: BotId,
        event: BotEvent,
        may_search: impl FnOnce(BotId, u64) -> bool,
    ) -> Option<Event> {
        let class = self.world.bot_class_index(id).unwrap_or(0);
        let physics = self.world.classes[class].physics();
        Some(match event {
            BotEvent::Ordered(order) => self.order(&order, class),
            BotEvent::Planned(cause) => self.plan(self.world.bot(id)?, class, cause)?,
            BotEvent::Setback(blockage) => Event::Setback(blocked(blockage, physics)),
            BotEvent::HeldUp => {
                let hindrance = self.world.bot(id)?.hindrance()?;
                // A bot at the back of a jam may have room for a moment.
                let is_crowd = matches!(hindrance, Hindrance::Bots | Hindrance::Turn | Hindrance::Unknown);
                let named = match hindrance {
                    Hindrance::Bots => self.head_of_jam(id),
                    Hindrance::Fixture => self.awaited_fixture(id),
                    _ => None,
                };
                Event::HeldUp(named.unwrap_or_else(|| Cause { is_crowd, ..Cause::new(hindrance.words()) }))
            }
            // The death and the next order have entries of their own.
            BotEvent::Ended { status: Status::Died, .. } => return None,
            BotEvent::Ended { reason: Some(reason), .. } if reason.is_new_order() => return None,
            BotEvent::Ended { order, status, reason, is_inner } => {
                let cause = reason.map(|reason| match &reason {
                    Reason::Text(text) => Cause::new(text.clone()),
                    Reason::Blocked(found)
                        if matches!(found.0.obstacle, Obstacle::Bot)
                            && let Some(cause) = self.head_of_jam(id) =>
                    {
                        cause
                    }
                    Reason::Blocked(found) => {
                        Cause { detail: Some(found.1.clone()), ..blocked(found.0, physics) }
                    }
                    Reason::NoRoute(failure) => {
                        let has_words = failure.has_words() || may_search(id, order);
                        let detail = has_words.then(|| self.world.words_for(id, &reason).to_owned());
                        Cause { detail, ..Cause::new(failure.brief_words(physics)) }
                    }
                });
                Event::Ended { status, cause, is_inner }
            }
            BotEvent::Died(reason) => Event::Died(reason),
            _ => return None,
        })
    }

    /// What holds up a bot in a jam, if it is at the head of that: a bot with no order, or with nobody ahead, its game.
    fn head_of_jam(&self, id: BotId) -> Option<Cause> {
        let bot = self.world.bot(id)?;
        let (pos, range) = (bot.body.pos, BLOCKER_RANGE * bot.radius.max(self.header.body_width / 2.0));
        let near = self.world.living_near(pos, range);
        let others: Vec<_> = near.filter(|&(other, _)| other != id).map(|(_, other)| other).collect();
        if let Some(blocker) =
            others.iter().find(|other| !matches!(other.status(), Status::Moving | Status::Stuck))
        {
            return Some(Cause::new(format!("`{}` stands in the way", blocker.name)));
        }
        let is_ahead = |other: &Bot| {
            (other.body.pos - pos).truncate().normalize_or_zero().dot(bot.facing) > AHEAD_COSINE
        };
        (bot.is_external() && !others.into_iter().any(is_ahead))
            .then(|| Cause::new(Obstacle::Unknown.describe(&bot.physics)))
    }

    fn awaited_fixture(&self, id: BotId) -> Option<Cause> {
        let bot = self.world.bot(id)?;
        let (route, done) = bot.route()?;
        let fixture = *bot.physics.fixtures_on(&route.stages.get(done)?.leg).first()?;
        Some(Cause::new(format!("it waits for {}", self.world.level.fixtures.describe(fixture))))
    }

    fn order(&self, order: &Order, class: usize) -> Event {
        let Self { world, header } = *self;
        let (name, goal) = match order.goal {
            Goal::Position(goal) => {
                let places =
                    if world.level.places.len() <= MAX_PLACES { &world.level.places[..] } else { &[] };
                let place = places.iter().find(|place| place.pos == goal.pos);
                (place.map(|place| format!("`{}`", place.name)), Some(goal.pos))
            }
            Goal::Waypoint(id) => (
                Some(format!("waypoint {id}")),
                world.classes[class].graph.get(id).map(|waypoint| waypoint.pos),
            ),
            Goal::Bot(id) => world.bot(id).map(|bot| (bot.name.clone(), bot.body.pos)).unzip(),
            Goal::Obstruction(id) => {
                (Some("the obstruction".into()), world.level.obstructions().get(id).map(|site| site.pos()))
            }
            Goal::Field(ref goals) => (
                (goals.all().len() > 1).then(|| "the nearest of several goals, with the first".into()),
                Some(goals.pos()),
            ),
        };
        Event::Order {
            name,
            goal: goal.map(|pos| header.point(pos)),
            options: self.options(order),
            skipped: 0,
        }
    }

    /// The options that bear on why a bot went as it did. The plan tells the means.
    fn options(&self, order: &Order) -> String {
        let lengths = [("within", order.within), ("beyond", order.beyond), ("timeout", order.timeout)];
        let mut options: Vec<_> = lengths
            .into_iter()
            .filter_map(|(name, value)| Some(format!("{name} = {}", round_for_display(value?))))
            .collect();
        options.extend(order.nearest.then(|| "nearest = true".into()));
        options.extend(order.team.as_ref().map(|team| format!("team = {team:?}")));
        let (avoid, layers) = (&order.routing.avoid, &order.routing.costs.layers);
        if !avoid.ids.is_empty() || !avoid.names.is_empty() {
            let ids = avoid.ids.iter().map(ToString::to_string);
            let all: Vec<_> = ids.chain(avoid.names.iter().map(|name| format!("{name:?}"))).collect();
            options.push(format!("avoid = {{ {} }}", all.join(", ")));
        }
        if !layers.is_empty() {
            let set = self.world.level.cost_layers.read();
            let names: Vec<_> =
                layers.iter().filter_map(|id| Some(set.all().get(id.0)?.name.as_str())).collect();
            options.push(format!("costs = {{ {} }}", names.join(", ")));
        }
        options.join(", ")
    }

    fn plan(&self, bot: &Bot, class: usize, cause: Option<PlanCause>) -> Option<Event> {
        let cause = cause.map(|cause| cause.words().into());
        let journey = bot.journey()?;
        let Some(plan) = journey.plan() else {
            let via = journey.flow_plan().map(|_| Via::Flow.name().into())?;
            return Some(Event::Plan { via, cause, seconds: 0.0, points: Vec::new(), links: Vec::new() });
        };
        let route = plan.route();
        let slowness = self.world.classes[class].class().speed / bot.physics.class.speed;
        let seconds_for = |stage: &Stage| {
            stage.cost.seconds() * if stage.leg.movement == Move::Walk { slowness } else { 1.0 }
        };
        let points = [route.start].into_iter().chain(route.legs().map(|leg| leg.to));
        let links = (0..).zip(route.legs()).filter(|(_, leg)| leg.movement != Move::Walk);
        Some(Event::Plan {
            via: plan.via.name().into(),
            cause,
            seconds: route.stages.iter().map(seconds_for).sum::<f64>() as f32,
            points: points.map(|pos| self.header.point(pos)).collect(),
            links: links.map(|(index, leg)| (index, leg.movement.kind().into())).collect(),
        })
    }
}

fn blocked(Blocked { obstacle, .. }: Blocked, physics: &Physics) -> Cause {
    Cause { is_crowd: matches!(obstacle, Obstacle::Bot), ..Cause::new(obstacle.describe(physics)) }
}

impl Site {
    pub fn of(obstruction: &Obstruction, header: &Header) -> Self {
        let Obstruction { id, footprint, ground, height, paint, .. } = obstruction;
        Self {
            id: id.0,
            center: header.point(obstruction.pos()),
            outline: footprint
                .outline()
                .iter()
                .map(|corner| header.point(corner.extend(ground.start)))
                .collect(),
            rise: (ground.end - ground.start) as f32,
            height: *height as f32,
            cost: paint.as_ref().map(|paint| paint.cost),
        }
    }
}
