//! Drawing the layers of a class's navmesh and grid. That may take seconds, so it is done in the background.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use axum::body::Bytes;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::draw_list::{Axes, DrawList};
use super::request::{Topic, error_answer};
use super::{cells, navmesh};
use crate::app::{Session, Worker};
use crate::nav::flow::Goals;
use crate::nav::navcells::Navcells;
use crate::world::World;

/// The revisions that a message depends on.
pub type Key = [u64; 4];

/// What is to be drawn.
pub struct Layer {
    pub topic: Topic,
    pub class: usize,
    pub key: Key,
    pub axes: Axes,
    /// Those of the flow field's arrows.
    pub goals: Option<Goals>,
}

#[derive(Default)]
pub struct Layers {
    /// For each class, a copy of the world that keeps what earlier drawings have built. A drawing borrows it.
    copies: FxHashMap<usize, World>,
    drawings: FxHashMap<usize, Drawing>,
}

struct Drawing {
    topic: Topic,
    key: Key,
    worker: Worker<(World, Bytes)>,
}

impl Layers {
    /// A layer's message, and the key that it was begun with. `None` until there is a new one.
    pub fn poll(&mut self, layer: Layer, session: &mut Session) -> Option<(Key, Bytes)> {
        let Layer { topic, class, key, axes, goals } = layer;
        let Session { world, workers, console, .. } = session;
        let navcells = &world.classes.get(class)?.nav.navcells;
        let drawing = match self.drawings.entry(class) {
            Entry::Occupied(drawing) => drawing.into_mut(),
            Entry::Vacant(vacant) => {
                let kept = self.copies.remove(&class).filter(|copy| is_copy_of(copy, navcells));
                let mut copy = kept.unwrap_or_else(|| world.copy_of_class(class));
                let obstructions = world.level.obstructions_and_paints();
                let worker = workers.start("drawing a layer", move |console| {
                    copy.set_obstructions(obstructions);
                    let nav = &copy.classes[0].nav;
                    let mut list = DrawList::new(axes);
                    let mut drawn = Ok(());
                    if nav.mesh.network.prepare(&mut console.sink.progress_bar("")).is_continue() {
                        drawn = match topic {
                            Topic::Navmesh(_) => navmesh::draw(&nav.mesh, &mut list),
                            _ => cells::draw(topic, nav, goals, &mut list),
                        };
                    }
                    Ok((copy, list.message(topic, drawn.map_or_else(error_answer, |()| Value::Null))))
                });
                vacant.insert(Drawing { topic, key, worker })
            }
        };
        if drawing.topic != topic {
            return None;
        }
        let outcome = drawing.worker.poll(console)?;
        let key = self.drawings.remove(&class)?.key;
        Some(match outcome {
            Ok((copy, message)) => {
                self.copies.insert(class, copy);
                (key, message)
            }
            Err(error) => (key, DrawList::new(axes).message(topic, error_answer(error))),
        })
    }

    pub fn is_drawing(&self, topic: Topic) -> bool {
        self.drawings.values().any(|drawing| drawing.topic == topic)
    }

    /// Cancels the drawings that no tab waits for. The copies go when no layer is shown.
    pub fn retain(&mut self, wanted: &[Topic]) {
        self.drawings.retain(|_, drawing| wanted.contains(&drawing.topic));
        self.copies.retain(|&class, _| wanted.iter().any(|topic| topic.class() == Some(class)));
    }
}

/// A reload that changes the level or the class gives the class new floors.
fn is_copy_of(copy: &World, navcells: &Navcells) -> bool {
    Arc::ptr_eq(&copy.classes[0].nav.navcells.floors, &navcells.floors)
}
