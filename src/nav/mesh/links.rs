//! The mesh's off-mesh links: leaps, which are found a tile at a time, and the crossings through fixtures and water.

use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use glam::IVec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::crossings::{Crossing, fixture_crossings};
use super::ledges::find_leaps;
use super::locate::MeshPoint;
use super::passages::passage_crossings;
use super::portals::PolygonId;
use super::presses::find_presses;
use super::tiles::Tiles;
use crate::body::{Class, Leg, Move, OtherSpeeds, Physics, Proof, prove_straight};
use crate::geometry::{Vec3, bounds_overlap, horizontal_distance};
use crate::level::{FixtureId, FixtureSet, Level};
use crate::nav::navcells::Navcells;
use crate::nav::once::get_or_build;
use crate::nav::progress::ProgressCallback;
use crate::nav::tile_table::TileTable;

/// In body widths, what a jump and any other leap cost beyond their times. A route should not leap to save a step.
pub const JUMP_PENALTY: f64 = 6.0;
pub const DROP_PENALTY: f64 = 2.0;
const TILES_PER_REPORT: usize = 16;
/// What it takes one core to prepare a 3D level, to within a factor of two or three. A tile map takes next to nothing.
const SECONDS_PER_POLYGON: f64 = 5e-4;
const SECONDS_PER_LEAP: f64 = 4e-4;

/// A way from one standing spot to another that is not a walk over the mesh.
pub struct Link {
    pub from: Vec3,
    pub to: Vec3,
    /// As [`Self::cost`], but known before the proof, and never more.
    pub min_cost: f64,
    /// False for a link through a fixture or water.
    pub is_leap: bool,
    proof: OnceLock<Option<Proof>>,
}

impl Link {
    fn leap(class: &Class, [from, to]: [Vec3; 2]) -> Self {
        let fall = class.flight_time(0.0, to.z - from.z + class.step).unwrap_or(0.0);
        let penalty = if to.z - from.z > class.size() { JUMP_PENALTY } else { DROP_PENALTY };
        let min_cost = horizontal_distance(from, to).max(fall * class.speed) + penalty * class.size();
        Self { from, to, min_cost, is_leap: true, proof: OnceLock::new() }
    }

    fn proved(class: &Class, Crossing { leg, seconds }: Crossing) -> Self {
        let proof = Some(Proof { movement: leg.movement, seconds });
        Self {
            from: leg.from,
            to: leg.to,
            min_cost: seconds * class.speed,
            is_leap: false,
            proof: proof.into(),
        }
    }

    /// The link as a body travelled it in simulation. `None` if no body can.
    pub fn crossing(&self, physics: &Physics) -> Option<Crossing> {
        let proof = (*self.proof.get_or_init(|| prove_straight(physics, self.from, self.to).ok()))?;
        Some(Crossing::new(self.from, self.to, proof))
    }

    #[inline]
    pub fn has_failed(&self) -> bool {
        matches!(self.proof.get(), Some(None))
    }

    /// The length of a walk that is as good.
    fn cost(&self, class: &Class, crossing: &Crossing) -> f64 {
        self.min_cost.max(crossing.seconds * class.speed + leap_penalty(class, crossing.leg.movement))
    }
}

pub fn leap_penalty(class: &Class, movement: Move) -> f64 {
    match movement {
        Move::Jump { .. } => JUMP_PENALTY * class.size(),
        Move::Drop { .. } => DROP_PENALTY * class.size(),
        _ => 0.0,
    }
}

/// The kinds of link that a route may use, as a bit for each of [`Move::KINDS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LinkKinds {
    allowed: u32,
    /// Whether links through fixtures and water are left out, whatever their bits.
    is_on_foot: bool,
    /// The bits of the speed at which they have to be taken, if that is not the class's.
    speed: Option<u64>,
    /// The fixtures that no link may use.
    barred: FixtureSet,
}

impl LinkKinds {
    pub const ALL: Self =
        Self { allowed: u32::MAX, is_on_foot: false, speed: None, barred: FixtureSet::EMPTY };
    pub const ON_FOOT: Self = Self { is_on_foot: true, ..Self::ALL };
    pub const NONE: Self = Self { allowed: 0, ..Self::ON_FOOT };

    pub fn without(self, is_avoided: impl Fn(&str) -> bool) -> Self {
        let avoided: u32 =
            (0..).zip(Move::KINDS).filter(|&(_, name)| is_avoided(name)).map(|(bit, _)| 1 << bit).sum();
        Self { allowed: self.allowed & !avoided, ..self }
    }

    pub fn on_foot(self) -> Self {
        Self { is_on_foot: true, ..self }
    }

    pub fn without_fixtures(self, barred: FixtureSet) -> Self {
        Self { barred, ..self }
    }

    #[inline]
    pub fn is_none(&self) -> bool {
        self.allowed == 0
    }

    pub fn bars_fixture_on(&self, physics: &Physics, leg: &Leg) -> bool {
        !self.barred.is_empty() && physics.fixtures_on(leg).iter().any(|&id| self.barred.contains(id))
    }

    pub fn at_speed(self, speed: Option<f64>) -> Self {
        Self { speed: speed.map(f64::to_bits), ..self }
    }

    pub fn allows(self, movement: Move) -> bool {
        let is_listed = || {
            (0..).zip(Move::KINDS).any(|(bit, name)| name == movement.kind() && self.allowed >> bit & 1 == 1)
        };
        self.allowed == u32::MAX && !self.is_on_foot
            || movement == Move::Walk
            || (is_listed() && (movement.is_on_foot() || !self.is_on_foot))
    }
}

/// Links in groups, such as by the polygon that they start in.
struct GroupedLinks {
    /// Where each group begins, and where the last one ends.
    starts: Vec<u32>,
    links: Vec<Arc<Link>>,
    /// Where on the mesh each leap ends, once a search has asked.
    landings: Vec<OnceLock<Option<MeshPoint>>>,
}

impl GroupedLinks {
    fn new(mut links: Vec<(usize, Arc<Link>)>, groups: usize) -> Self {
        links.sort_by_key(|&(group, _)| group);
        let starts = (0..=groups).map(|group| links.partition_point(|link| link.0 < group) as u32).collect();
        let landings = vec![OnceLock::new(); links.len()];
        Self { starts, landings, links: links.into_iter().map(|(_, link)| link).collect() }
    }

    #[inline]
    fn of(&self, group: usize) -> &[Arc<Link>] {
        &self.links[self.starts[group] as usize..self.starts[group + 1] as usize]
    }
}

#[derive(Default)]
struct TileLinks {
    /// Found on the level as it was built, so their proofs outlast any obstruction.
    leaps: OnceLock<Vec<Arc<Link>>>,
    by_polygon: OnceLock<GroupedLinks>,
}

/// The links through fixtures, water and restricted floor. The last two have no polygons, so each spot there at which links end
/// stands for one.
pub struct FixtureLinks {
    pub all: Vec<Arc<Link>>,
    /// Those that cost less than a straight walk between their ends would, as a teleporter's does.
    pub shortcuts: Vec<Arc<Link>>,
    pub spots: Vec<Vec3>,
    /// For each button, the legs by which a body works it.
    pub presses: Vec<(FixtureId, Crossing)>,
    spot_indices: FxHashMap<[u64; 3], u32>,
    by_spot: GroupedLinks,
}

impl FixtureLinks {
    fn new(tiles: &Tiles) -> Self {
        let physics = &tiles.physics;
        let (crossings, presses) = tiles.with_unobstructed(|tiles| {
            let mut crossings = fixture_crossings(tiles);
            crossings.extend(passage_crossings(tiles, &crossings));
            (crossings, find_presses(tiles))
        });
        let is_spot = |&end: &Vec3| physics.is_swimming(end) || physics.unobstructed().is_restricted(end);
        let all: Vec<_> =
            crossings.into_iter().map(|it| Arc::new(Link::proved(&physics.class, it))).collect();

        let mut spots = Vec::new();
        let mut spot_indices = FxHashMap::default();
        for end in all.iter().flat_map(|link| [link.from, link.to]).filter(is_spot) {
            spot_indices.entry(bits(end)).or_insert_with(|| {
                spots.push(end);
                spots.len() as u32 - 1
            });
        }
        let from_spots =
            all.iter().filter_map(|link| Some((*spot_indices.get(&bits(link.from))? as usize, link.clone())));
        let by_spot = GroupedLinks::new(from_spots.collect(), spots.len());
        let shortcuts =
            all.iter().filter(|link| link.min_cost < 0.99 * horizontal_distance(link.from, link.to));
        Self { shortcuts: shortcuts.cloned().collect(), all, spots, presses, spot_indices, by_spot }
    }
}

fn bits(pos: Vec3) -> [u64; 3] {
    pos.to_array().map(f64::to_bits)
}

/// The polygons, and the links between them: all that a search reads.
pub struct Network {
    pub tiles: Tiles,
    navcells: Navcells,
    table: TileTable<TileLinks>,
    fixtures: OnceLock<FixtureLinks>,
    other_speeds: OtherSpeeds,
    /// By the bits of their ends, the seconds added to links that have failed in a game.
    surcharges: FxHashMap<[[u64; 3]; 2], f64>,
}

impl Network {
    pub fn new(navcells: Navcells) -> Self {
        let tiles = Tiles::new(navcells.physics.clone());
        Self {
            table: TileTable::new(tiles.tiling.size),
            tiles,
            navcells,
            fixtures: OnceLock::new(),
            other_speeds: OtherSpeeds::default(),
            surcharges: FxHashMap::default(),
        }
    }

    #[inline]
    pub fn fixtures(&self) -> &FixtureLinks {
        get_or_build(&self.fixtures, || FixtureLinks::new(&self.tiles))
    }

    /// The leaps that start in a tile, proved or not.
    pub fn leaps(&self, tile: IVec2) -> &[Arc<Link>] {
        let class = &self.tiles.physics.class;
        let find = || {
            find_leaps(&self.tiles, tile, class.max_climb())
                .into_iter()
                .map(|ends| Arc::new(Link::leap(class, ends)))
                .collect()
        };
        self.table.get(tile).leaps.get_or_init(find)
    }

    /// Goes by the obstructions of a copy of the level from now on. The caller has to tell of each that differs.
    pub fn move_to(&mut self, level: &Arc<Level>) {
        self.tiles.physics.level = level.clone();
        self.navcells.physics.level = level.clone();
    }

    /// Builds every tile and proves every link.
    pub fn prepare(&self, progress: ProgressCallback) -> ControlFlow<()> {
        let tiles = &self.tiles;
        if !self.is_small_enough_to_prepare() {
            return ControlFlow::Continue(());
        }
        let all: Vec<_> = tiles.tiling.all().collect();
        let batches = all.chunks(TILES_PER_REPORT);
        let total = 2 * batches.len();
        for (done, batch) in batches.clone().enumerate() {
            progress(done, total)?;
            tiles.build(batch.iter().copied());
        }
        self.fixtures();
        for (done, batch) in (batches.len()..).zip(batches) {
            progress(done, total)?;
            batch.par_iter().for_each(|&tile| {
                for polygon in tiles.ids_in(tile) {
                    tiles.portals(polygon);
                    self.links_from(polygon);
                }
                self.leaps(tile).par_iter().for_each(|leap| _ = leap.crossing(&tiles.physics));
            });
        }
        ControlFlow::Continue(())
    }

    /// About how long [`Self::prepare`] takes one core, by a count of what it has built.
    pub fn seconds_to_prepare(&self) -> f64 {
        if !self.is_small_enough_to_prepare() || self.tiles.physics.level.has_one_floor() {
            return 0.0;
        }
        let seconds = |tile| {
            let polygons = self.tiles.plain_polygons(tile).polygons.len();
            SECONDS_PER_POLYGON * polygons as f64 + SECONDS_PER_LEAP * self.leaps(tile).len() as f64
        };
        self.tiles.tiling.all().map(seconds).sum()
    }

    pub fn is_small_enough_to_prepare(&self) -> bool {
        self.tiles.tiling.is_small_enough_to_prepare()
    }

    #[inline]
    pub fn links_from(&self, polygon: PolygonId) -> &[Arc<Link>] {
        self.links_beside(polygon).of(polygon.index())
    }

    /// Where one of a polygon's links ends.
    #[inline]
    pub fn landing(&self, polygon: PolygonId, number: u32) -> Option<MeshPoint> {
        let GroupedLinks { starts, links, landings } = self.links_beside(polygon);
        let index = (starts[polygon.index()] + number) as usize;
        let locate = || self.locate_end(links[index].to);
        // A fixture may lead anywhere, so no tile knows when its landing changes.
        if links[index].is_leap { *landings[index].get_or_init(locate) } else { locate() }
    }

    /// Where on the mesh, or at which spot, a link starts or ends.
    pub fn locate_end(&self, pos: Vec3) -> Option<MeshPoint> {
        match self.fixtures().spot_indices.get(&bits(self.tiles.physics.class.round_position(pos))) {
            Some(&spot) => Some(MeshPoint { polygon: PolygonId::spot(spot), pos }),
            None => self.tiles.locate(pos),
        }
    }

    /// How a body takes a link, if it can, may, and meets no obstruction.
    pub fn usable(&self, link: &Link, kinds: LinkKinds) -> Option<Crossing> {
        let crossing = link.crossing(&self.tiles.physics)?;
        let is_in_reach = |speed| self.move_at(crossing.leg, f64::from_bits(speed)).is_some();
        let leg = &crossing.leg;
        (kinds.allows(leg.movement)
            && !kinds.bars_fixture_on(&self.tiles.physics, leg)
            && !self.is_obstructed(leg)
            && kinds.speed.is_none_or(is_in_reach))
        .then_some(crossing)
    }

    pub fn add_surcharge(&mut self, leg: &Leg, seconds: f64) {
        *self.surcharges.entry([leg.from, leg.to].map(bits)).or_default() += seconds;
    }

    /// The length of a walk that is as good as a link.
    pub fn cost(&self, link: &Link, crossing: &Crossing) -> f64 {
        let class = &self.tiles.physics.class;
        link.cost(class, crossing)
            + self
                .surcharges
                .get(&[link.from, link.to].map(bits))
                .map_or(0.0, |seconds| seconds * class.speed)
    }

    /// The move that takes a body along a proved leg at its own speed, if any does.
    pub fn move_at(&self, leg: Leg, speed: f64) -> Option<Move> {
        self.other_speeds.move_at(&self.tiles.physics, leg, speed)
    }

    /// Call this when the polygons of some tiles have been forgotten.
    pub fn detach_links(&mut self, tiles: &[IVec2]) {
        for &tile in tiles {
            if let Some(links) = self.table.get_mut(tile) {
                links.by_polygon.take();
            }
            let [min, max] = self.tiles.tiling.bounds(tile);
            let width = self.tiles.physics.class.size();
            for other in self.tiles.within_a_leap(tile) {
                let Some(near) = self.table.get_mut(other).and_then(|it| it.by_polygon.get_mut()) else {
                    continue;
                };
                for (link, landing) in near.links.iter().zip(&mut near.landings) {
                    if bounds_overlap([min - width, max + width], [link.to.truncate(); 2]) {
                        landing.take();
                    }
                }
            }
        }
    }

    pub fn is_obstructed(&self, leg: &Leg) -> bool {
        let physics = &self.tiles.physics;
        let [min, max] = physics.leg_bounds(leg);
        let near = physics.level.obstructions().near(min, max, physics.hull.half_size.x);
        near.iter().any(|obstruction| self.navcells.hits_obstruction(leg, obstruction))
    }

    /// The links of a polygon's whole tile, or of all the spots.
    #[inline]
    fn links_beside(&self, polygon: PolygonId) -> &GroupedLinks {
        if polygon.is_spot() {
            return &self.fixtures().by_spot;
        }
        self.table.get(polygon.tile()).by_polygon.get().unwrap_or_else(|| self.attach_links(polygon.tile()))
    }

    #[cold]
    fn attach_links(&self, tile: IVec2) -> &GroupedLinks {
        let tiles = &self.tiles;
        tiles.build(tiles.tiling.around(tile));
        let fixtures = self.fixtures().all.iter();
        let near = fixtures
            .filter(|link| (tiles.tiling.tile_at(link.from.truncate()) - tile).abs().max_element() <= 1);
        let mut attached = Vec::new();
        for link in self.leaps(tile).iter().chain(near) {
            if let Some(start) = self.locate_end(link.from).filter(|start| start.polygon.tile() == tile) {
                attached.push((start.polygon.index(), link.clone()));
            }
        }
        let polygons = tiles.polygons(tile).polygons.len();
        self.table.get(tile).by_polygon.get_or_init(|| GroupedLinks::new(attached, polygons))
    }
}
