//! Keeping a formation's members level with each other, by the pace of each.
//!
//! The formation's center moves along the route at the slowest member's speed, and waits for whoever lags. A gap counts as having no
//! length, so the members pass it as a crowd does, and the first out wait in their slots for the last.

use std::ops::Range;

use super::bot::Bot;
use super::crowd::Crowd;
use super::formation::Formation;
use super::order::{BotId, Order, Status};
use crate::body::{Leg, Move};
use crate::geometry::Vec3;
use crate::nav::costs::Costs;
use crate::nav::mesh::{NavMesh, bounds_of_legs};

/// Seconds in which a member makes up for being out of its place.
const CATCH_UP_SECONDS: f64 = 0.5;
/// A member that lags goes at most this many times as fast as the slowest.
const MAX_HURRY: f64 = 1.4;
/// A member's way counts as at most this many times as long, or as short, as the center's.
const MAX_STRETCH: f64 = 3.0;
/// The others do not wait for a member that has got nowhere for so many seconds, since they may be what holds it up.
const MAX_HELD_SECONDS: f64 = 1.5;

/// Files are laid out again when the rest of one has grown this many times as dear.
const MAX_PRICE_RATIO: f64 = 1.2;

#[derive(Clone)]
pub struct Marcher {
    pub id: BotId,
    pub order: u64,
    pub start: Vec3,
    /// As [`super::formation::File::marks`].
    pub marks: Vec<f64>,
    /// What the step to each point cost when the file was laid out, as [`price_steps`] gives it.
    pub prices: Vec<f64>,
}

#[derive(Clone)]
pub struct March {
    /// The order that the group was given, and its shape, by which a repeat is known.
    pub order: Order,
    pub formation: Formation,
    /// The revisions of the obstructions and of the layers for which the files were last checked, and the time.
    pub checked: ([u64; 2], f64),
    pub marchers: Vec<Marcher>,
    pub gaps: Vec<Range<f64>>,
    /// How far the center has got, without the gaps. `None` until the first tick.
    pub center: Option<f64>,
}

/// What each straight step through some points costs. Infinite for one that cannot be walked.
pub fn price_steps(mesh: &NavMesh, costs: &Costs, start: Vec3, points: &[Vec3]) -> Vec<f64> {
    let starts = [start].into_iter().chain(points.iter().copied());
    let legs: Vec<_> = starts.zip(points).map(|(from, &to)| Leg { from, to, movement: Move::Walk }).collect();
    let local = costs.near(bounds_of_legs(&legs));
    let price = |leg: &Leg| {
        if mesh.can_walk(leg.from, leg.to) {
            leg.length() * (1.0 + mesh.tiles().excess(&local, leg))
        } else {
            f64::INFINITY
        }
    };
    legs.iter().map(price).collect()
}

impl Marcher {
    /// The member's bot, unless it has had another order since.
    pub fn bot<'a>(&self, bot_of: impl Fn(BotId) -> Option<&'a Bot>) -> Option<&'a Bot> {
        bot_of(self.id).filter(|bot| bot.order_number() == self.order)
    }

    /// Whether the rest of the member's file has been barred, or has grown dear.
    pub fn is_spoilt(&self, bot: &Bot, mesh: &NavMesh, costs: &Costs) -> bool {
        let Some(journey) = bot.active_journey() else { return false };
        let passed = journey.points_passed.unwrap_or(0) as usize;
        let now = price_steps(mesh, costs, self.start, &journey.order.along);
        let steps = self.prices.iter().zip(now).skip(passed).filter(|(old, _)| old.is_finite());
        let (old, new) = steps.fold((0.0, 0.0), |sums, (old, new)| (sums.0 + old, sums.1 + new));
        new > MAX_PRICE_RATIO * old
    }
}

impl March {
    /// Whether every member has arrived, and has had no order since.
    pub fn has_arrived<'a>(&self, bot_of: impl Fn(BotId) -> Option<&'a Bot>) -> bool {
        self.marchers.iter().all(|it| it.bot(&bot_of).is_some_and(|bot| bot.status() == Status::Arrived))
    }

    /// Moves the center on by a tick, and gives the pace of each member that is still on its way.
    pub fn advance<'a>(
        &mut self,
        crowd: &Crowd,
        bot_of: impl Fn(BotId) -> Option<&'a Bot>,
    ) -> Vec<(BotId, f64)> {
        let mut places = Vec::with_capacity(self.marchers.len());
        let (mut speed, mut rearmost) = (f64::INFINITY, f64::INFINITY);
        for marcher in &self.marchers {
            let Some(bot) = marcher.bot(&bot_of) else {
                continue;
            };
            let Some(journey) = bot.active_journey() else { continue };
            let (points, marks) = (&journey.order.along, &marcher.marks);
            let next = (journey.points_passed.unwrap_or(0) as usize).min(points.len() - 1);
            // All reach their first points together, so that their ways there do not meet.
            let (from, from_mark) =
                next.checked_sub(1).map_or((marcher.start, 0.0), |last| (points[last], marks[last]));
            let (length, span) =
                (from.distance(points[next]).max(f64::MIN_POSITIVE), marks[next] - from_mark);
            // A member that has left out a point may still be behind it.
            let left = bot.body.pos.distance(points[next]);
            let along = marks[next] - span * (left / length).min(1.0) - (left - length).max(0.0);
            let place =
                along - self.gaps.iter().map(|gap| along.clamp(gap.start, gap.end) - gap.start).sum::<f64>();
            let is_in_gap = self.gaps.iter().any(|gap| gap.contains(&along));
            speed = speed.min(bot.gait.walking_speed());
            if is_in_gap || journey.progress.seconds_held(crowd) < MAX_HELD_SECONDS {
                rearmost = rearmost.min(place);
            }
            // The outside of a turn is longer than the center's way.
            let stretch = if is_in_gap { 1.0 } else { (length / span).clamp(1.0 / MAX_STRETCH, MAX_STRETCH) };
            places.push((marcher.id, place, stretch));
        }
        let Some(least) = places.iter().map(|&(_, place, _)| place).reduce(f64::min) else {
            return Vec::new();
        };
        let center = self.center.get_or_insert(least);
        let lag = (*center - rearmost) / (speed * CATCH_UP_SECONDS);
        let center_speed = speed * (1.0 - lag).clamp(0.0, 1.0);
        *center += center_speed * crowd.tick;
        let pace =
            |place: f64| (center_speed + (*center - place) / CATCH_UP_SECONDS).clamp(0.0, MAX_HURRY * speed);
        places.into_iter().map(|(id, place, stretch)| (id, stretch * pace(place))).collect()
    }
}
