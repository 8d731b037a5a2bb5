//! Paths over the navcells, and the lack of them, in words.

use crate::geometry::{Vec3, amount};
use crate::nav::grid::{Aim, Located, NoPath, Path, PathOptions};
use crate::nav::navcells::TooLarge;
use crate::waypoints::{Navigator, Route};

impl Navigator {
    /// The path that a bot would take.
    pub fn grid_path(&mut self, from: Located, to: Located) -> Result<Result<Path, NoPath>, TooLarge> {
        Ok(self.grid()?.path(from, &Aim::At(to), &PathOptions { leaps: true, ..PathOptions::default() }))
    }

    /// Says which way a path goes, or why there is none; and why it misses `through`.
    pub fn explain_path(
        &mut self,
        from: Located,
        to: Located,
        through: Option<Located>,
    ) -> Result<String, TooLarge> {
        let mut lines = match self.grid_path(from, to)? {
            Ok(path) => self.describe_path(&path),
            Err(why) => self.describe_no_path(from, why)?,
        };
        lines.extend(through.map(|point| self.describe_path_through([from, point, to])).transpose()?);
        Ok(lines.join("\n"))
    }

    pub fn describe_path(&self, path: &Path) -> Vec<String> {
        let route = Route::along(self.class(), path.points[0].pos, path.legs());
        let mut lines = vec![format!("{} It goes over the navcells.", route.summary())];
        for (index, (stage, ends)) in route.stages.iter().zip(path.points.windows(2)).enumerate() {
            let entered =
                ends[1].zone.filter(|_| ends[0].zone.is_some_and(|zone| Some(zone) != ends[1].zone));
            let zone = entered
                .map(|zone| format!(", into {}", self.physics().level.zone_name(zone)))
                .unwrap_or_default();
            let (kind, end, seconds) =
                (stage.leg.by.kind(), self.show(stage.leg.to), amount(stage.cost.seconds()));
            lines.push(format!("  {}. {kind} to {end}{zone}, {seconds} s", index + 1));
        }
        lines
    }

    pub fn describe_path_through(&mut self, [from, point, to]: [Located; 3]) -> Result<String, TooLarge> {
        let name = self.show(point.pos);
        let answer = match (self.grid_path(from, point)?, self.grid_path(point, to)?) {
            (Ok(there), Ok(on)) => {
                let (length, direct) =
                    (there.length() + on.length(), self.grid_path(from, to)?.map(|path| path.length()));
                match direct.map(|direct| length - direct) {
                    Ok(extra) if extra > self.class().size() / 4.0 => {
                        format!("That way is {} long, which is {} longer.", amount(length), amount(extra))
                    }
                    _ => format!("That way is {} long, and no longer than the route.", amount(length)),
                }
            }
            (Err(NoPath::NoFooting(_, pos, why)), _) if pos == point.pos => {
                format!("It {}.", why.describe(self.physics()))
            }
            (Err(_), _) => format!("The body cannot get there.{}", self.describe_nearest(from, point.pos)?),
            (_, Err(_)) => {
                format!("The body cannot get on from there.{}", self.describe_nearest(point, to.pos)?)
            }
        };
        Ok(format!("Why not through {name}? {answer}"))
    }

    fn describe_no_path(&mut self, from: Located, why: NoPath) -> Result<Vec<String>, TooLarge> {
        let nearest =
            if let NoPath::Apart(_, goal) = why { self.describe_nearest(from, goal)? } else { String::new() };
        Ok(vec![format!("No route: {}.{nearest}", why.describe(self.physics()))])
    }

    /// How near to a goal the body gets, and what stops it there.
    fn describe_nearest(&mut self, from: Located, goal: Vec3) -> Result<String, TooLarge> {
        let options = PathOptions { leaps: true, nearest: true, ..PathOptions::default() };
        let Ok(path) = self.grid()?.path(from, &Aim::At(goal.into()), &options) else {
            return Ok(String::new());
        };
        let end = path.end().pos;
        let stop =
            self.ground.walk_line(end, goal).err().map(|stop| format!(", and {}", self.show_stop(stop)));
        Ok(format!(" The nearest that it gets is {}{}.", self.show(end), stop.unwrap_or_default()))
    }
}
