//! Edits that someone asks for, checked against the ground.

use super::proofs::{self, Retest};
use crate::body::{Move, NoFooting, Stop, prove};
use crate::geometry::Vec3;
use crate::waypoints::{Graph, Link, Navigator, Origin, Waypoint, WaypointId};

#[derive(Clone, Copy, Debug)]
pub enum EditError {
    Unknown(WaypointId),
    ToItself(WaypointId),
    NoFooting(Vec3, NoFooting),
    /// The body could not get from the first to the second.
    Stopped(WaypointId, WaypointId, Stop),
}

impl EditError {
    pub fn describe(self, navigator: &Navigator) -> String {
        let frame = navigator.physics().level.frame;
        match self {
            Self::Unknown(id) if id.0 <= navigator.graph.last_id() && id.0 > 0 => {
                format!("waypoint {id} no longer exists")
            }
            Self::Unknown(id) => format!("there is no waypoint {id}"),
            Self::ToItself(id) => format!("waypoint {id} cannot be linked to itself"),
            Self::NoFooting(pos, why) => why.of(pos, navigator.physics()),
            Self::Stopped(from, to, stop) => {
                format!("from waypoint {from} to {to}, {}", stop.describe(navigator.class(), frame))
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct LinkOptions {
    pub one_way: bool,
    /// Make the link even where the body cannot travel it.
    pub force: bool,
    pub by_hand: bool,
}

impl Navigator {
    pub fn waypoint(&self, id: WaypointId) -> Result<&Waypoint, EditError> {
        self.graph.get(id).ok_or(EditError::Unknown(id))
    }

    /// Puts a waypoint on the floor under `pos`. It has no links yet.
    pub fn add(&mut self, pos: Vec3, by_hand: bool) -> Result<WaypointId, EditError> {
        Ok(self.graph.add(self.site(pos)?, by_hand))
    }

    pub fn remove(&mut self, id: WaypointId) -> Result<(), EditError> {
        self.waypoint(id)?;
        self.graph.remove(id);
        Ok(())
    }

    /// Moves a waypoint and proves its links again. Gives the number that this has closed.
    pub fn relocate(&mut self, id: WaypointId, pos: Vec3) -> Result<usize, EditError> {
        let moved = Waypoint { pos: self.site(pos)?, by_hand: true, ..self.waypoint(id)?.clone() };
        let links = self.graph.open_and_closed_links_touching(id);
        self.graph.put(moved);
        let mut closed = 0;
        for (from, to, old) in links {
            let ends = [self.graph.pos(from), self.graph.pos(to)];
            let link = match (old.by, old.origin) {
                (Move::Custom(_), _) => old,
                (_, Origin::Forced) => self.make_link(from, to, true, Origin::Forced)?,
                _ => proofs::retested(self.physics(), (from, to), old, ends, Retest::Measure).0,
            };
            closed += usize::from(link.is_closed && !old.is_closed);
            self.graph.set_link(from, to, Some(link));
        }
        Ok(closed)
    }

    /// False if there is nothing to undo.
    pub fn undo(&mut self) -> bool {
        self.retrace(Graph::undo)
    }

    pub fn redo(&mut self) -> bool {
        self.retrace(Graph::redo)
    }

    pub fn set_tag(&mut self, id: WaypointId, tag: &str, present: bool) -> Result<(), EditError> {
        self.amend(id, |waypoint| {
            if present {
                waypoint.tags.insert(tag.into())
            } else {
                waypoint.tags.remove(tag)
            };
        })
    }

    /// Makes every direction that was asked for, or none.
    pub fn link(&mut self, a: WaypointId, b: WaypointId, options: LinkOptions) -> Result<(), EditError> {
        let origin = if options.by_hand { Origin::Hand } else { Origin::Found };
        let proofs = self
            .directions(a, b, options.one_way)?
            .into_iter()
            .map(|(from, to)| Ok((from, to, self.make_link(from, to, options.force, origin)?)));
        for (from, to, link) in proofs.collect::<Result<Vec<_>, _>>()? {
            if options.by_hand {
                self.amend(from, |waypoint| _ = waypoint.unlinked.remove(&to))?;
                self.graph.set_link(from, to, Some(link));
            } else if self.may_find(from, to) {
                self.graph.set_link(from, to, Some(link));
            }
        }
        Ok(())
    }

    /// Removes links for good: only [`Self::link`] brings them back. Says whether there were any.
    pub fn unlink(&mut self, a: WaypointId, b: WaypointId, one_way: bool) -> Result<bool, EditError> {
        let mut any = false;
        for (from, to) in self.directions(a, b, one_way)? {
            any |= self.graph.open_or_closed_link(from, to).is_some();
            self.graph.set_link(from, to, None);
            self.amend(from, |waypoint| _ = waypoint.unlinked.insert(to))?;
        }
        Ok(any)
    }

    pub fn site(&self, pos: Vec3) -> Result<Vec3, EditError> {
        proofs::site(self.physics(), pos)
    }

    fn retrace(&mut self, step: fn(&mut Graph) -> bool) -> bool {
        let before = self.has_older_history.then(|| self.graph.without_history());
        let has_moved = step(&mut self.graph);
        if let Some(before) = before {
            proofs::prove_new(&self.ground.physics, &mut self.graph, &[&before]);
        }
        has_moved
    }

    fn make_link(
        &self,
        from: WaypointId,
        to: WaypointId,
        force: bool,
        origin: Origin,
    ) -> Result<Link, EditError> {
        let (start, end) = (self.graph.pos(from), self.graph.pos(to));
        match prove(self.physics(), start, end) {
            Ok(proof) => Ok(Link::proved(proof, if force { Origin::Forced } else { origin })),
            Err(_) if force => Ok(Link::walk(self.class(), start, end, Origin::Forced)),
            Err(stop) => Err(EditError::Stopped(from, to, stop)),
        }
    }

    pub fn directions(
        &self,
        a: WaypointId,
        b: WaypointId,
        one_way: bool,
    ) -> Result<Vec<(WaypointId, WaypointId)>, EditError> {
        self.waypoint(a).and(self.waypoint(b))?;
        if a == b {
            return Err(EditError::ToItself(a));
        }
        Ok(if one_way { vec![(a, b)] } else { vec![(a, b), (b, a)] })
    }

    fn amend(&mut self, id: WaypointId, change: impl FnOnce(&mut Waypoint)) -> Result<(), EditError> {
        let mut waypoint = self.waypoint(id)?.clone();
        change(&mut waypoint);
        self.graph.put(waypoint);
        Ok(())
    }
}
