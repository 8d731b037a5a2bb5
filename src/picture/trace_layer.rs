//! A trace in a picture: where the bots went, waited and died, and what went wrong.

use super::canvas::Canvas;
use super::legend::Swatch;
use super::overlays::{draw_marks, draw_obstruction, draw_places};
use super::palette::{self, Color, TeamColors};
use super::panel::Panel;
use super::subject::{Mark, TraceView};
use crate::authoring::explain::counted;
use crate::geometry::{Aabb, Vec2, Vec3, round_for_display};
use crate::trace::{Event, Group, Moment, ProblemKind, Trace, Whereabouts, group_problems};

/// Trails grow fainter as they grow longer, so that the busiest ways stand out. They are at their strongest up to this many points.
const MAX_STRONG_POINTS: f64 = 3000.0;
const MIN_TRAIL_OPACITY: f64 = 0.06;
/// The most points that are drawn, and that are used to find the floor.
const MAX_TRAIL_POINTS: usize = 300_000;
const MAX_SEEDS: usize = 5000;
const MAX_LABELS: usize = 12;
const MAX_TEAMS_IN_LEGEND: usize = 4;
/// In pixels, the radius of the ring for the longest wait, and the least that is drawn.
const MAX_WAIT_RADIUS: f64 = 26.0;
const MIN_WAIT_RADIUS: f64 = 3.0;
const CORNERS_OF_RING: u32 = 24;

pub struct TraceLayer<'a> {
    trace: &'a Trace,
    view: TraceView,
    whereabouts: Whereabouts,
    groups: Vec<Group<'a>>,
    moments: Vec<Moment<'a>>,
    colors: TeamColors<'a>,
}

impl<'a> TraceLayer<'a> {
    pub fn new(trace: &'a Trace, view: TraceView) -> Self {
        let is_shown = |id: u64| view.bot.is_none_or(|only| only == id);
        let mut groups = group_problems(trace);
        for group in &mut groups {
            group
                .entries
                .retain(|entry| entry.time <= view.time && entry.bot.is_some_and(|(id, _)| is_shown(id)));
        }
        groups.retain(|group| group.pos.is_some() && !group.entries.is_empty());
        let mut whereabouts = Whereabouts::new(trace, view.bot, [0.0, view.time]);
        let points = whereabouts.point_count();
        whereabouts.trails = whereabouts.trails.into_iter().step_by(points / MAX_TRAIL_POINTS + 1).collect();
        Self {
            trace,
            view,
            whereabouts,
            groups,
            moments: trace
                .moments(view.time)
                .filter(|moment| moment.pos.is_some() && is_shown(moment.track.id))
                .collect(),
            colors: TeamColors::new(trace.bots().map(|track| track.info.team.as_deref())),
        }
    }

    /// Positions on the floor that has to be drawn.
    pub fn seeds(&self) -> Vec<Vec3> {
        let points = self.whereabouts.trails.iter().flat_map(|(_, trail)| trail).copied();
        let entries = self.moments.iter().flat_map(|moment| moment.track.entries_until(moment.time).rev());
        let planned = entries.filter_map(|entry| {
            if let Event::Plan { points, .. } = &entry.event { Some(points) } else { None }
        });
        let planned = planned.flatten().map(|&point| self.trace.header.pos(point));
        let standing = self.moments.iter().filter_map(|moment| moment.pos);
        points
            .step_by(self.whereabouts.point_count() / MAX_SEEDS + 1)
            .chain(standing)
            .chain(planned.take(MAX_SEEDS))
            .collect()
    }

    pub fn heading(&self, title: &str) -> String {
        let who = match self.view.bot.and_then(|id| self.trace.bot(id)) {
            Some(track) => track.info.name.clone(),
            None => counted(self.trace.bots().len(), "bot"),
        };
        format!("{title}: {who}, up to {} s", round_for_display(self.view.time))
    }

    pub fn legend(&self) -> Vec<(Swatch, Color, &'a str)> {
        let teams = self
            .colors
            .0
            .iter()
            .take(MAX_TEAMS_IN_LEGEND)
            .map(|&(team, color)| (Swatch::Line(2.0), color, team));
        let mut entries: Vec<_> = teams.collect();
        if self.trace.bots().any(|track| track.info.team.is_none()) {
            entries.push((Swatch::Line(2.0), self.colors.of(None), "went"));
        }
        entries.extend([
            (Swatch::Dot, palette::WARNING, "waited, by area"),
            (Swatch::Cross, palette::INK, "died"),
            (Swatch::Cross, palette::ERROR, "stuck, or no route"),
            (Swatch::Triangle, palette::WARNING, "set back"),
            (Swatch::Square, palette::BUILDING, "obstruction"),
            (Swatch::Line(2.0), palette::FIXTURE, "fixture, at rest"),
        ]);
        entries
    }

    pub fn draw(&self, panel: &Panel, canvas: &mut Canvas) {
        let header = &self.trace.header;
        for site in self.trace.sites_at(self.view.time).filter(|site| site.cost.is_none()) {
            if panel.is_on_storey(header.pos(site.center)) {
                let corners: Vec<_> =
                    site.outline.iter().map(|&corner| header.pos(corner).truncate()).collect();
                draw_obstruction(panel, &corners, canvas);
            }
        }
        draw_movers(panel, canvas);
        self.draw_trails(panel, canvas);
        let marks: Vec<_> =
            self.trace.marks_at(self.view.time).map(|mark| Mark::from_trace(mark, header)).collect();
        draw_marks(panel, &marks, canvas);
        draw_places(panel, canvas);
        self.draw_bots(panel, canvas);
        self.draw_waits(panel, canvas);
        self.draw_problems(panel, canvas);
    }

    fn draw_trails(&self, panel: &Panel, canvas: &mut Canvas) {
        let opacity =
            (MAX_STRONG_POINTS / self.whereabouts.point_count() as f64).sqrt().clamp(MIN_TRAIL_OPACITY, 0.9);
        for (id, trail) in &self.whereabouts.trails {
            let color = self.colors.of(self.trace.bot(*id).and_then(|track| track.info.team.as_deref()));
            for stretch in trail.split(|&pos| !panel.is_on_storey(pos)).filter(|stretch| stretch.len() > 1) {
                canvas.line(
                    stretch.iter().map(|&pos| panel.pixel(pos)).collect::<Vec<_>>(),
                    1.4,
                    opacity,
                    color,
                );
            }
        }
    }

    fn draw_waits(&self, panel: &Panel, canvas: &mut Canvas) {
        let waits = &self.whereabouts.waits;
        let longest = waits.iter().fold(0.0, |longest, &(_, seconds)| seconds.max(longest));
        for &(pos, seconds) in waits.iter().filter(|&&(pos, _)| panel.is_on_storey(pos)) {
            // A second is a small ring even if no wait was longer.
            let radius = MIN_WAIT_RADIUS.max(MAX_WAIT_RADIUS * (seconds / longest.max(30.0)).sqrt());
            let angles = (0..=CORNERS_OF_RING)
                .map(|corner| std::f64::consts::TAU * f64::from(corner) / f64::from(CORNERS_OF_RING));
            let ring: Vec<_> =
                angles.map(|angle| panel.pixel(pos) + Vec2::from_angle(angle) * radius).collect();
            canvas.line(ring, 2.0, 0.9, palette::WARNING);
            if seconds == longest {
                panel.tag(
                    pos,
                    Vec2::new(radius + 4.0, 26.0),
                    &format!("waited {seconds:.0} s in all"),
                    palette::WARNING,
                    canvas,
                );
            }
        }
    }

    fn draw_bots(&self, panel: &Panel, canvas: &mut Canvas) {
        for moment in &self.moments {
            let legs = if self.view.bot.is_some() { moment.legs() } else { Vec::new() };
            for ([from, to], _) in legs {
                if panel.is_on_storey(from) || panel.is_on_storey(to) {
                    canvas.line([panel.pixel(from), panel.pixel(to)], 3.0, 0.8, palette::ROUTE);
                }
            }
            let Some(pos) = moment.pos.filter(|&pos| panel.is_on_storey(pos)) else { continue };
            let radius = (f64::from(moment.track.info.radius) * panel.scale).max(3.0);
            canvas.disc(panel.pixel(pos), radius + 1.0, palette::BACKGROUND);
            canvas.disc(panel.pixel(pos), radius, self.colors.of(moment.track.team_at(moment.time)));
            if self.moments.len() <= MAX_LABELS {
                panel.label(
                    pos,
                    Vec2::new(radius + 3.0, -9.0),
                    &moment.track.info.name,
                    palette::INK,
                    canvas,
                );
            }
        }
    }

    fn draw_problems(&self, panel: &Panel, canvas: &mut Canvas) {
        for (index, group) in self.groups.iter().enumerate().rev() {
            let deaths = group.entries.iter().filter(|entry| matches!(entry.event, Event::Died(_)));
            for pos in deaths.filter_map(|entry| Some(self.trace.header.pos(entry.bot?.1))) {
                if panel.is_on_storey(pos) {
                    canvas.cross(panel.pixel(pos), palette::INK);
                }
            }
            let Some(pos) = group.pos.filter(|&pos| panel.is_on_storey(pos)) else { continue };
            match group.kind {
                ProblemKind::Stuck | ProblemKind::NoRoute => canvas.cross(panel.pixel(pos), palette::ERROR),
                ProblemKind::Setback => canvas.triangle(panel.pixel(pos), palette::WARNING),
                _ => continue,
            }
            if index < MAX_LABELS {
                let text = format!("{} {}", group.entries.len(), group.kind.name().replace('_', " "));
                panel.tag(pos, Vec2::new(11.0, 4.0), &text, palette::INK, canvas);
            }
        }
    }
}

fn draw_movers(panel: &Panel, canvas: &mut Canvas) {
    let fixtures = &panel.subject.world.level.fixtures;
    for (id, mover) in fixtures.movers().filter(|(_, mover)| mover.is_solid()) {
        let Aabb { min, max } = fixtures.get(id).bounds();
        let reach = panel.subject.class_nav.class().height;
        if min.z - reach < panel.heights.end && max.z + reach >= panel.heights.start {
            let corners = [(min.x, min.y), (max.x, min.y), (max.x, max.y), (min.x, max.y)].map(Vec2::from);
            canvas.line(panel.ring(&corners), 2.0, 1.0, palette::FIXTURE);
            if fixtures.movers.len() <= MAX_LABELS {
                panel.label(max, Vec2::new(4.0, -4.0), &mover.label.name, palette::FAINT_INK, canvas);
            }
        }
    }
}
