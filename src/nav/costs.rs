//! What the ground costs to one query: the level's paint, the layers that it heeds, and the spots that it avoids.
//!
//! Every search reads the ground through [`Costs`]. A unit of length costs the paint's cost, or else 1, plus what each patch there adds.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHasher;
use smallvec::SmallVec;

use crate::body::Physics;
use crate::geometry::{Vec2, Vec3, bounds_overlap};
use crate::level::{CostLayer, LayerId, Obstruction, Patch};

/// In body widths, how far a way keeps from an avoided spot.
pub const AVOID_RADIUS: f64 = 2.0;
pub const ALL_WAYS_AVOIDED: &str = "every way there uses something that is to be avoided";
/// To a search of the floor, avoided ground is only very dear, so that a body which stands on it can leave.
const AVOIDED_COST: f64 = 1e7;
/// In body widths, how far a way that may bend keeps from dear ground, since a body swings at corners.
const MARGIN: f64 = 0.6;
/// A flow field takes a layer's fading in so many steps to a half-life.
const STEPS_PER_HALF_LIFE: f64 = 4.0;
/// The most patches round one polygon whose edges a search follows.
const MAX_DISTINCT: usize = 16;

/// A layer, and what its weights are multiplied by.
pub type Faded = (Arc<CostLayer>, f64);

/// Which costs a query heeds. By default none, as the tools that make and judge a graph want.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CostFilter {
    pub paint: bool,
    pub layers: Vec<LayerId>,
    /// The ground along the routes that a search for others has found so far.
    pub penalty: Option<Arc<CostLayer>>,
}

impl CostFilter {
    pub const PAINT: Self = Self { paint: true, layers: Vec::new(), penalty: None };
}

#[derive(Clone)]
pub struct Costs<'a> {
    pub physics: &'a Physics,
    pub has_paint: bool,
    pub layers: SmallVec<[Faded; 4]>,
    /// A disc round each spot that is to be avoided.
    pub avoided: Option<Arc<CostLayer>>,
    /// Whether a search need only tell which way round things to go, as one for other routes does.
    pub is_rough: bool,
    /// How much larger dear ground is taken to be.
    margin: f64,
}

impl<'a> Costs<'a> {
    /// All ground costs 1.
    pub fn plain(physics: &'a Physics) -> Self {
        Self {
            physics,
            has_paint: false,
            layers: SmallVec::new(),
            avoided: None,
            is_rough: false,
            margin: 0.0,
        }
    }

    pub fn new(physics: &'a Physics, filter: &CostFilter) -> Self {
        let mut costs =
            Self { has_paint: filter.paint && !physics.level.paints.is_empty(), ..Self::plain(physics) };
        if !filter.layers.is_empty() {
            let set = physics.level.cost_layers.read();
            let layers = filter.layers.iter().filter_map(|id| set.all().get(id.0));
            costs.layers.extend(layers.map(|layer| (layer.clone(), layer.strength(set.now))));
        }
        costs.layers.extend(filter.penalty.clone().map(|layer| (layer, 1.0)));
        costs.is_rough = filter.penalty.is_some();
        costs
    }

    /// The paint and every layer, for drawing.
    pub fn all(physics: &'a Physics) -> Self {
        let layers = physics.level.cost_layers.read().ids().collect();
        Self::new(physics, &CostFilter { layers, ..CostFilter::PAINT })
    }

    /// The layer for [`Self::avoided`]. Its key follows from the spots.
    pub fn avoided_layer(physics: &Physics, spots: &[Vec3]) -> CostLayer {
        let class = &physics.class;
        // A navcell counts by its center, so a path over cells may come one nearer.
        let radius = AVOID_RADIUS * class.size() + class.cell();
        let mut layer = CostLayer::of(
            spots.iter().map(|&pos| Patch::disc(pos, radius, vertical_reach(physics), AVOIDED_COST)),
        );
        layer.key = hash(spots.iter().map(|pos| pos.to_array().map(f64::to_bits)));
        layer.revision = layer.key;
        layer
    }

    pub fn with_margin(&self) -> Self {
        Self { margin: MARGIN * self.physics.class.size(), ..self.clone() }
    }

    /// The paint and each layer by itself. The paint has no layer.
    pub fn each(&self) -> impl Iterator<Item = (Option<&Faded>, Self)> {
        let paint = self.has_paint.then(|| (None, Self { has_paint: true, ..Self::plain(self.physics) }));
        let alone = |faded: &Faded| Self {
            layers: [(faded.0.clone(), faded.1)].into_iter().collect(),
            ..Self::plain(self.physics)
        };
        paint.into_iter().chain(self.layers.iter().map(move |faded| (Some(faded), alone(faded))))
    }

    /// Only what a route pays for.
    pub fn without_avoided(&self) -> Self {
        Self { avoided: None, ..self.clone() }
    }

    /// These costs as a flow field takes them, so that it is not worked out again in every tick.
    pub fn stepped(&self) -> Self {
        let mut stepped = self.clone();
        for (_, strength) in &mut stepped.layers {
            *strength = ((strength.log2() * STEPS_PER_HALF_LIFE).round() / STEPS_PER_HALF_LIFE).exp2();
        }
        stepped
    }

    #[inline]
    pub fn is_plain(&self) -> bool {
        !self.has_paint && self.avoided.is_none() && self.layers.iter().all(|(layer, _)| layer.is_empty())
    }

    /// No ground costs less.
    pub fn min_rate(&self) -> f64 {
        if self.has_paint { self.physics.level.paints.min_cost() } else { 1.0 }
    }

    /// Tells which layers and spots these are, however they change. 0 for none.
    pub fn key(&self) -> u64 {
        hash(self.all_layers().map(|(layer, _)| layer.key))
    }

    /// Tells how the layers and the spots stand now. 0 for none.
    pub fn revision(&self) -> u64 {
        hash(self.all_layers().map(|(layer, strength)| (layer.revision, strength.to_bits())))
    }

    /// The layers, and then the avoided spots.
    pub fn all_layers(&self) -> impl Iterator<Item = (&CostLayer, f64)> {
        let layers = self.layers.iter().map(|(layer, strength)| (&**layer, *strength));
        layers.chain(self.avoided.as_deref().map(|layer| (layer, 1.0)))
    }

    /// All that bears on the ground in a box.
    pub fn near(&self, [min, max]: [Vec2; 2]) -> LocalCosts {
        let Physics { class, level, .. } = self.physics;
        let mut local = LocalCosts::default();
        let grown = |patch: Patch, margin: f64| {
            let patch = Patch { footprint: patch.footprint.grown(margin), ..patch };
            Area { bounds: patch.bounds(0.0), patch }
        };
        if self.has_paint {
            let paints = level.paints.near(min, max, class.cell() + self.margin);
            for patch in paints.iter().filter_map(|paint| self.paint_as_patch(paint)) {
                let margin = if patch.weight > 0.0 { self.margin } else { 0.0 };
                local.paints.push(grown(patch, margin));
            }
        }
        for (layer, strength) in self.all_layers() {
            let near = layer.near([min - self.margin, max + self.margin]);
            local.patches.extend(
                near.map(|it| grown(Patch { weight: it.weight * strength, ..it.clone() }, self.margin)),
            );
        }
        local
    }

    pub fn rate_at(&self, pos: Vec3, zone: Option<u32>) -> f64 {
        self.near([pos.truncate(); 2]).rate_at(pos, zone)
    }

    fn paint_as_patch(&self, paint: &Obstruction) -> Option<Patch> {
        let Physics { class, hull, level, .. } = self.physics;
        let weight = f64::from(paint.cost_for(&class.name)?) - 1.0;
        Some(Patch {
            footprint: paint.footprint.with_min_thickness(class.cell()),
            floor: paint.ground.start,
            heights: if level.has_one_floor() {
                f64::NEG_INFINITY..f64::INFINITY
            } else {
                paint.blocked_heights(hull)
            },
            zone: paint.zone,
            viewshed: None,
            weight,
            first_weight: weight,
        })
    }
}

/// How far a patch reaches above and below its floor: not to the next floor, if the level can have one.
pub fn vertical_reach(Physics { class, hull, level, .. }: &Physics) -> f64 {
    if level.has_one_floor() { f64::INFINITY } else { class.height.max(class.size()) - hull.skin }
}

fn hash(items: impl Iterator<Item = impl Hash>) -> u64 {
    let mut hasher = FxHasher::default();
    items.for_each(|item| item.hash(&mut hasher));
    hasher.finish()
}

pub struct Area {
    pub patch: Patch,
    pub bounds: [Vec2; 2],
}

/// The part of some [`Costs`] that lies in a box, with the fading and the margin applied.
#[derive(Default)]
pub struct LocalCosts {
    /// Oldest first. Where paints overlap, the latest counts.
    paints: Vec<Area>,
    /// Where these overlap, they add up.
    patches: Vec<Area>,
}

impl LocalCosts {
    pub fn is_plain(&self) -> bool {
        self.paints.is_empty() && self.patches.is_empty()
    }

    pub fn areas(&self) -> impl Iterator<Item = &Area> {
        self.paints.iter().chain(&self.patches)
    }

    pub fn retain(&mut self, is_wanted: impl Fn(&Patch) -> bool) {
        self.paints.retain(|area| is_wanted(&area.patch));
        self.patches.retain(|area| is_wanted(&area.patch));
    }

    /// Takes some of the layers' patches out, and gives their weight.
    pub fn take_patches(&mut self, is_wanted: impl Fn(&Patch) -> bool) -> f64 {
        self.patches.extract_if(.., |area| is_wanted(&area.patch)).map(|area| area.patch.weight).sum()
    }

    /// Whether so many patches blur each other's edges that no edge is worth following.
    pub fn is_crowded(&self) -> bool {
        let mut areas = self.areas();
        self.patches.len() > MAX_DISTINCT
            && !areas.any(|area| area.patch.is_forbidding() || area.patch.weight < 0.0)
    }

    /// The dear patch for which a way pays most, of those that it neither starts nor ends on.
    pub fn dearest_between(&self, way: &[Vec3]) -> Option<&Patch> {
        let ends = [way[0], way[way.len() - 1]].map(Vec3::truncate);
        let mut dearest = (0.0, None);
        for &[from, to] in way.array_windows() {
            let bounds = [from.min(to).truncate(), from.max(to).truncate()];
            for Area { patch, .. } in self.areas().filter(|area| bounds_overlap(area.bounds, bounds)) {
                let mut toll = 0.0;
                patch.clip([from, to], |part| {
                    toll += patch.weight * (part.end - part.start) * from.distance(to)
                });
                if toll > dearest.0 && !ends.iter().any(|&end| patch.footprint.contains(end)) {
                    dearest = (toll, Some(patch));
                }
            }
        }
        dearest.1
    }

    pub fn rate_at(&self, pos: Vec3, zone: Option<u32>) -> f64 {
        let covers =
            |area: &&Area| bounds_overlap(area.bounds, [pos.truncate(); 2]) && area.patch.covers(pos, zone);
        let areas = self.paints.iter().rfind(covers).into_iter().chain(self.patches.iter().filter(covers));
        areas.fold(1.0, |rate, area| rate + area.patch.weight)
    }

    /// Whether a segment meets anything, seen from above.
    pub fn meets(&self, [from, to]: [Vec2; 2]) -> bool {
        let bounds = [from.min(to), from.max(to)];
        self.areas().any(|area| {
            bounds_overlap(area.bounds, bounds) && !area.patch.footprint.clip(from, to).is_empty()
        })
    }

    /// What a unit of a segment's length costs on average, beyond 1.
    pub fn mean_excess(&self, segment @ [from, to]: [Vec3; 2]) -> f64 {
        let bounds = [from.min(to).truncate(), from.max(to).truncate()];
        let is_near = |area: &&Area| bounds_overlap(area.bounds, bounds);
        let mut excess = 0.0;
        for Area { patch, .. } in self.patches.iter().filter(is_near) {
            patch.clip(segment, |part| excess += patch.weight * (part.end - part.start));
        }
        // The parts that no later paint has covered.
        let mut bare: SmallVec<[[f64; 2]; 4]> = SmallVec::from_slice(&[[0.0, 1.0]]);
        for Area { patch, .. } in self.paints.iter().rev().filter(is_near) {
            patch.clip(segment, |part| {
                for [start, end] in std::mem::take(&mut bare) {
                    excess += patch.weight * (end.min(part.end) - start.max(part.start)).max(0.0);
                    let rest = [[start, end.min(part.start)], [start.max(part.end), end]];
                    bare.extend(rest.into_iter().filter(|[start, end]| start < end));
                }
            });
        }
        excess
    }
}
