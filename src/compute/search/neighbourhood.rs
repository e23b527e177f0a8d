//! Which points count as a query's neighbours.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Neighbourhood {
    /// This many of the nearest.
    Knn(usize),
    /// Those closer than `radius`, or the nearest `cap` of them.
    Radius { radius: f64, cap: Option<usize> },
}

impl Neighbourhood {
    /// The most neighbours that a query has, if there is a limit.
    pub fn most(self) -> Option<usize> {
        match self {
            Self::Knn(k) => Some(k),
            Self::Radius { cap, .. } => cap,
        }
    }
}
