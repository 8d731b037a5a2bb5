//! Routes by way of buttons, for any means. Start at [`by_way_of_buttons`].
//!
//! A search takes every door that is not refused to be open. If its route meets one that will be shut, the way round the door is
//! weighed against the way by each of its buttons, and each of those ways is found in the same manner.

use super::link::Cost;
use super::route::{Route, RouterOptions, Stage};
use crate::body::{Leg, Move, Physics, dock};
use crate::geometry::{SortByNumber, Vec3};
use crate::level::{FixtureId, FixtureSet, Fixtures};
use crate::nav::access::{Access, Cause, Impassable};
use crate::nav::mesh::NavMesh;

/// The most searches for one route. Each door on the way takes about three.
const MAX_SEARCHES: usize = 96;
/// A way by a button that adds no more than these seconds is taken without looking for a way round.
const SLIGHT_DETOUR: f64 = 0.5;
/// So many of a button's spots are tried, nearest first.
const MAX_SPOTS: usize = 3;

/// The ends of one search. `None` stands for the route's own start, or its goal.
pub type Hop = [Option<Vec3>; 2];

/// `find` gives the cheapest route between two ends under some options.
pub fn by_way_of_buttons<E: From<Impassable>>(
    mesh: &NavMesh,
    access: Access,
    options: &RouterOptions,
    find: impl Fn(Hop, &RouterOptions) -> Result<Route, E>,
) -> Result<Route, E> {
    let physics = mesh.physics();
    let fixtures = &physics.level.fixtures;
    let refused = access.refused(fixtures);
    if !access.states.is_live()
        || refused.is_empty() && !fixtures.movers.iter().any(|mover| mover.is_remote())
    {
        return find([None; 2], options);
    }
    let deadlines =
        fixtures.movers.iter().zip(access.states.movers()).map(|(mover, state)| state.seconds_active(mover));
    let start = Progress { seconds: 0.0, deadlines: deadlines.collect(), pressed: Vec::new() };
    let mut search =
        ButtonSearch { mesh, access, options, find, searches_left: MAX_SEARCHES, causes: Vec::new() };
    if let Some((route, _)) = search.cheapest([None; 2], refused, &start) {
        return Ok(route);
    }
    // The way that there would be if all were open shows which fixture is to blame.
    let route = (search.find)([None; 2], options)?;
    let used = || route.stages.iter().flat_map(|stage| physics.fixtures_on(&stage.leg));
    let is_refused = |id| Some(Impassable { id, cause: access.refusal(fixtures, id)? });
    let is_shut = |id| search.causes.iter().copied().find(|it| it.id == id);
    let unfinished = || used().next().map(|id| Impassable { id, cause: Cause::NoButton });
    match used()
        .find_map(is_refused)
        .or_else(|| used().find_map(is_shut))
        .or(search.causes.first().copied())
        .or_else(unfinished)
    {
        Some(impassable) => Err(impassable.into()),
        None => Ok(route),
    }
}

/// How things will stand at some point on a route.
#[derive(Clone)]
struct Progress {
    seconds: f64,
    /// For each mover, when it starts back.
    deadlines: Vec<f64>,
    /// The movers for which a button has just been pressed, with the button. If one is shut again, pressing anew is no use.
    pressed: Vec<(FixtureId, FixtureId)>,
}

struct ButtonSearch<'a, F> {
    mesh: &'a NavMesh,
    access: Access<'a>,
    options: &'a RouterOptions,
    find: F,
    searches_left: usize,
    /// Why buttons have been of no use.
    causes: Vec<Impassable>,
}

impl<'a, E, F: Fn(Hop, &RouterOptions) -> Result<Route, E>> ButtonSearch<'a, F> {
    fn fixtures(&self) -> &'a Fixtures {
        &self.mesh.physics().level.fixtures
    }

    fn cheapest(&mut self, hop: Hop, barred: FixtureSet, start: &Progress) -> Option<(Route, Progress)> {
        self.searches_left = self.searches_left.checked_sub(1)?;
        let mut options = self.options.clone();
        options.avoid.fixtures = barred;
        let direct = (self.find)(hop, &options).ok()?;
        let Some((id, lateness)) = self.first_shut(&direct, start) else {
            let seconds = start.seconds + direct.seconds() / self.access.pace;
            return Some((direct, Progress { seconds, ..start.clone() }));
        };
        let by_button = match start.pressed.iter().find(|it| it.0 == id) {
            Some(&(_, button)) => {
                self.causes.insert(0, Impassable { id, cause: Cause::ButtonTooFar(button, lateness) });
                None
            }
            None => self.by_buttons(id, direct.start, hop, barred, start),
        };
        if by_button.as_ref().is_some_and(|(route, _)| route.price() <= direct.price() + SLIGHT_DETOUR) {
            return by_button;
        }
        let way_round = self.cheapest(hop, barred.with(id), start);
        way_round.into_iter().chain(by_button).min_by(|a, b| a.0.price().total_cmp(&b.0.price()))
    }

    /// The cheapest way by any button of the mover `id`.
    fn by_buttons(
        &mut self,
        id: FixtureId,
        here: Vec3,
        [from, to]: Hop,
        barred: FixtureSet,
        start: &Progress,
    ) -> Option<(Route, Progress)> {
        let (fixtures, network) = (self.fixtures(), &self.mesh.network);
        let mut best: Option<(Route, Progress)> = None;
        let mut cause = Cause::NoButton;
        for button in fixtures.openers(id).into_iter().map(|opener| opener.id) {
            if let Some(refusal) = self.refusal_of(button) {
                cause = refusal;
                continue;
            }
            if matches!(cause, Cause::NoButton) {
                cause = Cause::ButtonOutOfReach(button);
            }
            let mut presses: Vec<_> =
                network.fixtures().presses.iter().filter(|it| it.0 == button).map(|it| it.1).collect();
            presses.sort_by_number(|press| press.leg.from.distance(here));
            for press in presses.into_iter().take(MAX_SPOTS) {
                let spot = Some(press.leg.from);
                let Some((mut route, there)) = self.cheapest([from, spot], barred.with(id), start) else {
                    continue;
                };
                let Some((onward, end)) =
                    self.cheapest([spot, to], barred, &self.after_press(there, button, id))
                else {
                    continue;
                };
                route.stages.push(Stage {
                    leg: press.leg,
                    cost: Cost::from_seconds(press.seconds),
                    link: None,
                });
                route.extend(onward);
                if best.as_ref().is_none_or(|(known, _)| route.price() < known.price()) {
                    best = Some((route, Progress { pressed: start.pressed.clone(), ..end }));
                }
            }
        }
        self.causes.push(Impassable { id, cause });
        best
    }

    fn refusal_of(&self, button: FixtureId) -> Option<Cause> {
        let is_pressed = self.access.states.mover(button).is_some_and(|state| state.is_active());
        if self.options.avoid.names.contains("button") {
            Some(Cause::ButtonsAvoided)
        } else if !self.access.admits(button) {
            Some(Cause::ButtonLocked(button))
        } else {
            (is_pressed && self.fixtures().movers[button.0].wait_time.is_infinite())
                .then_some(Cause::ButtonSpent(button))
        }
    }

    fn after_press(&self, mut progress: Progress, button: FixtureId, wanted: FixtureId) -> Progress {
        for (id, mover) in self.fixtures().movers().filter(|(_, mover)| mover.is_remote()) {
            if let Some(opener) = self.fixtures().openers(id).iter().find(|opener| opener.id == button) {
                progress.deadlines[id.0] = progress.seconds + opener.delay + mover.active_time();
            }
        }
        progress.pressed.push((wanted, button));
        progress
    }

    /// The first mover on a route that will not be ready unless a button is pressed, and by how many seconds the body misses it.
    fn first_shut(&self, route: &Route, start: &Progress) -> Option<(FixtureId, f64)> {
        let physics = self.mesh.physics();
        let mut seconds = start.seconds;
        for Stage { leg, cost, .. } in &route.stages {
            for id in physics.fixtures_on(leg).into_iter().filter(|&id| physics.needs_press(id, leg)) {
                // A body that is in a doorway or on a deck already needs nothing more of it.
                let is_at_it = seconds == 0.0 && physics.touches_mover(id, leg.from);
                let lateness = seconds + lead_time(physics, id, leg, cost.seconds()) - start.deadlines[id.0];
                if lateness > 0.0 && !is_at_it {
                    return Some((id, lateness));
                }
            }
            seconds += cost.seconds() / self.access.pace;
        }
        None
    }
}

/// How long before a mover starts back a body has to set out on a leg that uses it, and takes `seconds`.
fn lead_time(physics: &Physics, id: FixtureId, leg: &Leg, seconds: f64) -> f64 {
    let mover = &physics.level.fixtures.movers[id.0];
    let run = |distance: f64| distance / physics.class.speed;
    match leg.movement {
        Move::Door | Move::Break => run(leg.length() / 2.0),
        // The door at a ride's landing.
        _ if physics.fixtures_on(leg).first() != Some(&id) => seconds,
        // A deck that is boarded where it rests leaves as soon as it is set going, unless it is a platform that waits first.
        _ if dock(mover, leg.from).length() <= physics.class.step => {
            let active_time = Some(mover.active_time()).filter(|time| time.is_finite()).unwrap_or(f64::MAX);
            active_time - if mover.is_looped() { mover.wait_time } else { 0.0 } + run(physics.class.size())
        }
        _ => run(physics.class.size()),
    }
}
