//! Bot Warfare's CSV: a count, then `x y z,links,type,pitch yaw roll,,` for each waypoint.
//!
//! The game's loader checks nothing, so what is wrong with a file is noted as a flaw and read as the game reads it.

mod table;

pub use table::is_one;

use super::{Listed, Listing, Rows, triple};
use crate::formats::flaw::Flaw;
use crate::formats::text::{excerpt, number};
use crate::geometry::Vec3;
use table::{Columns, Row, Table};

/// The props that the fields after the links are kept in.
const PROPS: [&str; 4] = ["type", "angles", "csv.5", "csv.6"];
const ROW_HINT: &str =
    "A row is `x y z,links,type,angles`; where commas part the fields, a decimal comma needs quotes";

pub fn read(text: &str) -> Result<Listing, Flaw> {
    let table = Table::parse(text);
    refuse_if_no_waypoints(&table)?;
    let mut listing = Listing { usual_class: "quake3", ..Listing::default() };
    let rows = counted_rows(&table, &mut listing);
    for &(id, row) in &rows {
        add_waypoint(&mut listing, id, row, &table.columns)
            .map_err(|cause| Flaw::at_line(row.line, cause))?;
    }
    for &(id, row) in &rows {
        for word in row.field(table.columns.links).split_whitespace() {
            add_link(&mut listing, id, row.line, word);
        }
    }
    listing.flaws.sort_by_key(|flaw| flaw.line);
    Ok(listing)
}

fn position_text(row: &Row, columns: &Columns) -> String {
    Vec::from_iter(columns.pos.iter().map(|&index| row.field(index))).join(" ")
}

/// The game loads nothing without a count. And where most rows have no position, the file is something else.
fn refuse_if_no_waypoints(table: &Table) -> Result<(), Flaw> {
    if table.count.is_none() && table.rows.is_empty() {
        return Err(Flaw::at_line(1, "there is no count, and no row such as `10 20 0,1 2,stand,,,`"));
    }
    let mut unplaced = Vec::new();
    for row in &table.rows {
        let text = position_text(row, &table.columns);
        if let Err(why) = triple(&text)
            && (table.count.is_none() || loose_triple(&text).is_none())
        {
            unplaced.push(Flaw::at_line(row.line, format!("{why}. {ROW_HINT}")));
        }
    }
    let allowed = if table.count.is_some() { table.rows.len() / 2 } else { 0 };
    if unplaced.len() > allowed { Err(unplaced.swap_remove(0)) } else { Ok(()) }
}

/// The rows that the count takes in, each with its waypoint's number.
fn counted_rows<'a>(table: &'a Table, listing: &mut Listing) -> Vec<(u32, &'a Row)> {
    let mut rows: Vec<_> = (0..).zip(&table.rows).collect();
    let Some(count_row) = &table.count else { return rows };
    let line = count_row.line;
    let count = leading_integer(count_row.field(0)).max(0) as usize;
    if count_row.field(0).parse::<u64>().is_err() {
        listing.note(line, None, format!("the count `{}` is read as {count}", excerpt(count_row.field(0))));
    }
    let found = rows.len();
    if count < found {
        let cause = format!(
            "the count is {count}, but {found} waypoints follow; as in the game, the rest are left out"
        );
        listing.note(line, None, cause);
        rows.truncate(count);
    } else if count > found && table.rows.last().is_some_and(|last| last.line - line == count) {
        // The game numbers every line, and this count shows that the file's links do too.
        let mut next = line + 1;
        for (id, row) in &mut rows {
            if row.line > next {
                listing.note(next, None, "the count takes in this line, which has no waypoint".into());
            }
            *id = (row.line - line - 1) as u32;
            next = row.line + 1;
        }
    } else if count > found {
        listing.note(
            line,
            None,
            format!("the count is {count}, but {found} waypoints follow; is the file cut short?"),
        );
    }
    rows
}

fn add_waypoint(listing: &mut Listing, id: u32, row: &Row, columns: &Columns) -> Result<(), String> {
    let mut causes = Vec::new();
    let pos = read_triple("position", &position_text(row, columns), &mut causes);
    let waypoint = listing.add(id, pos.unwrap_or(Vec3::ZERO))?;
    if pos.is_none() {
        causes.push("it has no position of three numbers, so the game puts it at 0 0 0".into());
    }
    for (index, key) in &columns.props {
        let text = row.field(*index);
        if text.is_empty() {
            continue;
        } else if key != "angles" {
            waypoint.props.insert(key.clone(), text.into());
        } else if let Some(angles) = read_triple("angles", text, &mut causes) {
            waypoint.props.insert(key.clone(), spaced(angles));
        } else {
            causes.push(format!("the angles `{}` are not three numbers, and are left out", excerpt(text)));
        }
    }
    if let Some([.., extra]) = row.fields.get(columns.pos.len() + 1 + columns.props.len()..) {
        causes.push(format!("`{}` is in a field too many, and is left out. {ROW_HINT}", excerpt(extra)));
    }
    for cause in causes {
        listing.note(row.line, Some(id), cause);
    }
    Ok(())
}

fn add_link(listing: &mut Listing, from: u32, line: usize, word: &str) {
    let number = leading_integer(word);
    let is_plain = word.parse() == Ok(number);
    let word = excerpt(word);
    let link = u32::try_from(number).ok().map(|to| Listed { ends: [from, to], kind: None, seconds: None });
    let is_linked = link.is_some_and(|link| listing.link(link).is_ok());
    let cause = match (is_linked, is_plain) {
        (true, true) => return,
        (true, false) => {
            format!("`{word}` is not a waypoint's number; as in the game, it is a link to {number}")
        }
        (false, _) => format!("the link `{word}` is left out, as there is no waypoint {number}"),
    };
    listing.note(line, Some(from), cause);
}

/// Notes a cause if the text is not three plain numbers. `None` if it has fewer than three words.
fn read_triple(what: &str, text: &str, causes: &mut Vec<String>) -> Option<Vec3> {
    triple(text).ok().or_else(|| {
        let loose = loose_triple(text)?;
        causes.push(format!("`{}` is read as the {what} {}", excerpt(text), spaced(loose)));
        Some(loose)
    })
}

/// The first three words, each as far as it is a number; and 0 where it is none, as in the game.
fn loose_triple(text: &str) -> Option<Vec3> {
    let mut numbers = text.split_whitespace().map(|word| {
        let is_numeric = |letter: char| letter.is_ascii_digit() || "+-.".contains(letter);
        let start = word.split(|letter| !is_numeric(letter)).next().unwrap_or_default();
        number(word).or_else(|_| number(start)).unwrap_or(0.0)
    });
    Some(Vec3::new(numbers.next()?, numbers.next()?, numbers.next()?))
}

/// As the game's `int()`: the digits at the start, or 0 if there are none.
fn leading_integer(word: &str) -> i64 {
    let digits =
        word.strip_prefix(['+', '-']).unwrap_or(word).chars().map_while(|letter| letter.to_digit(10));
    let size = digits.fold(0i64, |sum, digit| sum.saturating_mul(10).saturating_add(digit.into()));
    if word.starts_with('-') { -size } else { size }
}

fn spaced(numbers: Vec3) -> String {
    numbers.to_array().map(|number| number.to_string()).join(" ")
}

pub fn holds(prop: &str) -> bool {
    PROPS.contains(&prop)
}

/// The game knows no quotes, so a value loses whatever would part it.
pub fn write(rows: &Rows) -> String {
    let lines = rows.all.iter().map(|(pos, links, props)| {
        let value = |key| props.get(key).map_or(if key == "type" { "stand" } else { "" }, String::as_str);
        format!(
            "{pos},{},{}\n",
            links.join(" "),
            PROPS.map(|key| value(key).replace([',', ';', '\t', '"', '\n', '\r'], " ")).join(",")
        )
    });
    format!("{}\n{}", rows.all.len(), String::from_iter(lines))
}
