//! The ways to measure a distance, and what search may assume of each.
//!
//! Search asks a metric's methods and never compares metrics. Every match here names each variant,
//! so that a new metric does not compile until it has answered all of them.

use crate::data::Float;

/// How the distance between two rows is measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Metric {
    /// The straight-line distance.
    #[default]
    L2,
    /// The sum of the absolute differences.
    L1,
    /// One less the cosine of the angle. A zero vector is at 1 from everything.
    Cosine,
    /// The dot product, negated so that the largest comes first.
    Dot,
}

/// A sum of one term for each coordinate's difference. Boxes bound it, so a tree can prune by it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Norm {
    SquaredL2,
    L1,
}

/// What is added up over the coordinates of two rows.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Sum {
    Differences(Norm),
    /// Negated once it is complete.
    Products,
}

/// How brute force estimates a distance from two rounded rows. `docs/exactness.md`
/// proves the margin for these, and for no others.
#[derive(Clone, Copy, Debug)]
pub(crate) enum FilterKind {
    /// Half of the squared distance is half of each row's square, less the product. Rows are
    /// centred.
    Euclidean,
    /// The product itself, of rows that are not centred.
    InnerProduct,
    /// The distance is twice the sum of the larger of each two values, less each row's own sum.
    /// Rows are centred.
    Manhattan,
}

impl Metric {
    /// Every metric, in the order of the variants.
    pub const ALL: [Self; 4] = [Self::L2, Self::L1, Self::Cosine, Self::Dot];

    /// As options and keywords spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::L2 => "l2",
            Self::L1 => "l1",
            Self::Cosine => "cosine",
            Self::Dot => "dot",
        }
    }

    /// The metric with this [`name`](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|metric| metric.name() == name)
    }

    /// Whether a distance, and so a radius, may be below 0.
    pub fn may_be_negative(self) -> bool {
        match self {
            Self::L2 | Self::L1 | Self::Cosine => false,
            Self::Dot => true,
        }
    }

    /// Whether a distance is in the units of the coordinates.
    pub fn is_length(self) -> bool {
        match self {
            Self::L2 | Self::L1 => true,
            Self::Cosine | Self::Dot => false,
        }
    }

    /// Whether farthest-point sampling takes it.
    pub(crate) fn can_sample(self) -> bool {
        match self {
            Self::L2 | Self::L1 => true,
            Self::Cosine | Self::Dot => false,
        }
    }

    /// Whether rows are scaled to unit length before they are compared.
    pub(crate) fn normalises_rows(self) -> bool {
        match self {
            Self::Cosine => true,
            Self::L2 | Self::L1 | Self::Dot => false,
        }
    }

    #[inline(always)]
    pub(crate) fn sum(self) -> Sum {
        match self {
            Self::L2 | Self::Cosine => Sum::Differences(Norm::SquaredL2),
            Self::L1 => Sum::Differences(Norm::L1),
            Self::Dot => Sum::Products,
        }
    }

    /// The distance that a [`sum`](Self::sum) stands for. Under cosine the sum is the squared
    /// distance between directions, which is twice the answer and, unlike one less a product, keeps
    /// its digits at small angles.
    #[inline(always)]
    pub(crate) fn reported<T: Float>(self, sum: T) -> T {
        match self {
            Self::L2 => sum.sqrt(),
            Self::Cosine => sum * T::from_f64(0.5),
            Self::L1 | Self::Dot => sum,
        }
    }

    /// Turns sums into what is [reported](Self::reported), in a loop that becomes SIMD.
    #[inline(always)]
    pub(crate) fn report_all<T: Float>(self, sums: &mut [T]) {
        for sum in sums {
            *sum = self.reported(*sum);
        }
    }

    /// Scaling the rows by s scales distances by s to this power.
    pub(crate) fn degree(self) -> u32 {
        match self {
            Self::Cosine => 0,
            Self::L2 | Self::L1 => 1,
            Self::Dot => 2,
        }
    }

    /// The norm, where rows of `dim` values are always searched by a tree and terms are added in the
    /// order of the axes.
    pub(crate) fn tree_norm(self, dim: usize) -> Option<Norm> {
        let norm = match self {
            Self::L2 => Some(Norm::SquaredL2),
            Self::L1 => Some(Norm::L1),
            Self::Cosine | Self::Dot => None,
        };
        norm.filter(|_| dim <= super::MAX_TREE_DIM)
    }

    /// With `None`, brute force measures every pair exactly.
    pub(crate) fn filter(self) -> Option<FilterKind> {
        match self {
            Self::L2 | Self::Cosine => Some(FilterKind::Euclidean),
            Self::Dot => Some(FilterKind::InnerProduct),
            Self::L1 => Some(FilterKind::Manhattan),
        }
    }

    /// The macro that selects it in `kernels/search/brute_force/`. Those kernels refuse to compile
    /// for a macro that they do not list.
    pub(crate) fn kernel_macro(self) -> &'static str {
        match self {
            Self::L2 => "L2",
            Self::L1 => "L1",
            Self::Cosine => "COSINE",
            Self::Dot => "DOT",
        }
    }
}

impl Norm {
    /// Adds one coordinate's term.
    #[inline(always)]
    pub fn accumulate<T: Float>(self, sum: T, difference: T) -> T {
        match self {
            Self::SquaredL2 => difference.mul_add(difference, sum),
            Self::L1 => sum + difference.abs(),
        }
    }
}

impl Sum {
    /// Whether finite rows may have no distance: products that overflow both ways add up to NaN.
    pub fn may_be_nan(self) -> bool {
        match self {
            Self::Differences(_) => false,
            Self::Products => true,
        }
    }
}
