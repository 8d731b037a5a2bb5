//! The scripts' own links, and how many bots each kind of link holds.

use std::sync::Arc;

use super::class_nav::ClassNav;
use super::world::World;
use crate::body::Leg;
use crate::bots::PlanCause;
use crate::waypoints::{Connection, ConnectionId, Cost};

impl World {
    pub fn connections(&self) -> &Arc<[Connection]> {
        &self.classes[0].connections
    }

    /// Adds one link, of a leg for each of its directions. It replaces any link that has one of those legs.
    pub fn connect(&mut self, legs: Vec<(Leg, Cost)>) -> ConnectionId {
        let twins = self.connections().iter().filter(|old| {
            legs.iter().any(|(leg, _)| {
                (leg.from, leg.to, leg.movement) == (old.leg.from, old.leg.to, old.leg.movement)
            })
        });
        let twins: Vec<_> = twins.map(|old| old.id).collect();
        self.disconnect(|id| twins.contains(&id));
        self.connections_made += 1;
        let id = ConnectionId(self.connections_made);
        let new = legs.into_iter().map(|(leg, cost)| Connection { id, leg, cost });
        self.set_connections(self.connections().iter().copied().chain(new).collect());
        id
    }

    /// False if there was none to remove.
    pub fn disconnect(&mut self, is_unwanted: impl Fn(ConnectionId) -> bool) -> bool {
        let kept: Arc<[_]> = self.connections().iter().copied().filter(|it| !is_unwanted(it.id)).collect();
        let has_changed = kept.len() < self.connections().len();
        if has_changed {
            self.set_connections(kept);
        }
        has_changed
    }

    /// With `None`, a link of the kind holds any number of bots.
    pub fn set_capacity(&mut self, kind: &'static str, capacity: Option<usize>) {
        self.capacities.insert(kind, capacity.unwrap_or(usize::MAX));
    }

    pub fn add_class(&mut self, mut class_nav: ClassNav) {
        class_nav.connections = self.connections().clone();
        self.classes.push(class_nav);
    }

    pub(super) fn set_connections(&mut self, connections: Arc<[Connection]>) {
        self.obstruction_revision += 1;
        for class_nav in &mut self.classes {
            class_nav.connections = connections.clone();
        }
        for bot in self.table.bots.iter_mut().flatten() {
            bot.plan_again(PlanCause::ScriptLinks);
        }
    }
}
