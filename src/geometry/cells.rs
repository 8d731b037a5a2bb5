//! A rectangle of square cells, laid on the ground.

use glam::IVec2;

use super::Vec2;
use super::convex::Plane;

/// Straight neighbours in turning order, then the diagonal that follows each.
pub const NEIGHBOURS: [IVec2; 8] = [
    IVec2::new(1, 0),
    IVec2::new(0, 1),
    IVec2::new(-1, 0),
    IVec2::new(0, -1),
    IVec2::new(1, 1),
    IVec2::new(-1, 1),
    IVec2::new(-1, -1),
    IVec2::new(1, -1),
];
pub const SIDES: [IVec2; 4] = [NEIGHBOURS[0], NEIGHBOURS[1], NEIGHBOURS[2], NEIGHBOURS[3]];

#[derive(Clone, Copy, Debug)]
pub struct Cells {
    pub origin: Vec2,
    pub side: f64,
    /// Columns and rows.
    pub size: IVec2,
}

impl Cells {
    /// A position in units of cells.
    pub fn locate(&self, point: Vec2) -> Vec2 {
        (point - self.origin) / self.side
    }

    /// The reverse of [`Self::locate`].
    pub fn place(&self, located: Vec2) -> Vec2 {
        self.origin + located * self.side
    }

    pub fn under(&self, point: Vec2) -> IVec2 {
        self.locate(point).floor().as_ivec2()
    }

    pub fn middle(&self, cell: IVec2) -> Vec2 {
        self.place(cell.as_dvec2() + 0.5)
    }

    pub fn holds(&self, cell: IVec2) -> bool {
        cell.cmpge(IVec2::ZERO).all() && cell.cmplt(self.size).all()
    }

    pub fn count(&self) -> usize {
        self.size.as_usizevec2().element_product()
    }

    /// Of a cell that it holds, counting row by row.
    pub fn index(&self, cell: IVec2) -> usize {
        cell.y as usize * self.size.x as usize + cell.x as usize
    }

    /// The cells that a box touches, out to one beyond each edge.
    pub fn touching(&self, min: Vec2, max: Vec2) -> impl Iterator<Item = IVec2> + use<> {
        let [low, high] = [min, max].map(|corner| self.under(corner).clamp(-IVec2::ONE, self.size));
        between(low, high)
    }

    /// The cells on whose middles a square overlaps a convex shape. `half` is half its side, and
    /// `bounds` are the shape's.
    pub fn covered(&self, sides: &[Plane], bounds: [Vec2; 2], half: f64) -> impl Iterator<Item = IVec2> {
        let rows =
            self.under(bounds[0] - half).y.max(0)..=self.under(bounds[1] + half).y.min(self.size.y - 1);
        rows.flat_map(move |y| {
            let start = self.middle(IVec2::new(0, y));
            let (mut low, mut high) = (-1.0_f64, f64::from(self.size.x));
            for side in sides {
                let normal = side.normal.truncate();
                let room = side.distance + normal.abs().element_sum() * half - normal.dot(start);
                match normal.x * self.side {
                    rate if rate > 0.0 => high = high.min(room / rate),
                    rate if rate < 0.0 => low = low.max(room / rate),
                    _ if room <= 0.0 => high = -1.0,
                    _ => {}
                }
            }
            ((low.floor() + 1.0) as i32..high.ceil() as i32).map(move |x| IVec2::new(x, y))
        })
    }
}

/// The cells from one corner to the other, row by row.
pub fn between(low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
    (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec2::new(x, y)))
}
