//! Wavefront OBJ: vertices, faces and the names that they go by.
//!
//! Read here rather than by a library because those do not say on which line a file is wrong.

use earcut::Earcut;
use earcut::utils3d::project3d_to_2d;

use super::surfaces::level_of;
use crate::formats::config::LevelSettings;
use crate::formats::flaw::Flaw;
use crate::formats::limits::{Budget, MOST_CORNERS};
use crate::formats::text::{excerpt, number};
use crate::geometry::{Triangle, Vec3};
use crate::level::{Contents, Level, Solid};

pub fn read(text: &str, settings: &LevelSettings) -> Result<Level, Flaw> {
    let (mut vertices, mut solids) = (Vec::new(), Vec::new());
    let mut names = [String::new(), String::new(), String::new()];
    let (mut contents, budget) = (Contents::WALL, Budget::of_triangles());
    for (line_number, line) in statements(text) {
        let flaw = |cause| Flaw::at_line(line_number, cause);
        let mut words = line.split_whitespace();
        match words.next().unwrap_or_default() {
            "v" => vertices.push(settings.up.inward(vertex(words).map_err(flaw)?)),
            "f" => {
                let corners =
                    words.map(|word| corner(word, &vertices)).collect::<Result<Vec<_>, _>>().map_err(flaw)?;
                if corners.len() > MOST_CORNERS {
                    return Err(flaw(format!("a face has more than {MOST_CORNERS} corners")));
                } else if corners.len() < 3 {
                    return Err(flaw(format!(
                        "a face needs 3 corners but has {}; is the file cut short?",
                        corners.len()
                    )));
                }
                budget.spend(corners.len() as u64 - 2)?;
                let triangles = triangulate(&corners).into_iter().filter(|_| !contents.is_empty());
                solids.extend(triangles.map(|triangle| Solid::triangle(triangle, contents)));
            }
            keyword @ ("o" | "g" | "usemtl") => {
                let slot = ["o", "g"].iter().position(|&known| known == keyword).unwrap_or(2);
                names[slot] = words.collect::<Vec<_>>().join(" ");
                if keyword == "o" {
                    names[1].clear();
                }
                let all: Vec<_> = names.iter().map(String::as_str).chain(names[1].split(' ')).collect();
                contents = settings.contents_of(&all, Contents::WALL).unwrap_or(Contents::WALL);
            }
            _ => {}
        }
    }
    level_of(solids, Vec::new(), settings.up, "human")
}

/// Lines without their comments, joined where one ends in a backslash.
fn statements(text: &str) -> impl Iterator<Item = (usize, String)> {
    let mut lines = (1..).zip(text.lines().map(|line| line.split('#').next().unwrap_or_default().trim()));
    std::iter::from_fn(move || {
        let (number, first) = lines.next()?;
        let mut statement = first.to_owned();
        while statement.ends_with('\\') {
            statement.pop();
            statement.extend([" ", lines.next().map_or("", |(_, line)| line)]);
        }
        Some((number, statement))
    })
}

fn vertex<'a>(mut words: impl Iterator<Item = &'a str>) -> Result<[f64; 3], String> {
    let mut next = || number(words.next().ok_or("a vertex needs 3 numbers; is the file cut short?")?);
    Ok([next()?, next()?, next()?])
}

fn corner(word: &str, vertices: &[Vec3]) -> Result<Vec3, String> {
    let digits = word.split('/').next().unwrap_or_default();
    let index: i64 = digits.parse().map_err(|_| format!("`{}` is not a vertex number", excerpt(word)))?;
    let from_zero = if index < 0 { vertices.len() as i64 + index } else { index - 1 };
    let vertex = usize::try_from(from_zero).ok().and_then(|index| vertices.get(index));
    vertex
        .copied()
        .ok_or_else(|| format!("a face uses vertex {index}, but there are only {} so far", vertices.len()))
}

/// A face may be concave, so a fan will not do.
fn triangulate(corners: &[Vec3]) -> Vec<Triangle> {
    let (mut flat, mut indices) = (Vec::new(), Vec::<u32>::new());
    if corners.len() == 3 {
        indices.extend([0, 1, 2]);
    } else if project3d_to_2d(
        &corners.iter().map(Vec3::to_array).collect::<Vec<_>>(),
        corners.len(),
        &mut flat,
    ) {
        Earcut::new().earcut(flat, &[], &mut indices);
    }
    indices
        .as_chunks::<3>()
        .0
        .iter()
        .filter_map(|three| Triangle::new(three.map(|index| corners[index as usize])))
        .collect()
}
