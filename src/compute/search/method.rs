//! Chooses between a tree and brute force, by guessing what each would cost. Both give the same
//! bits.
//!
//! Brute force costs the same on any data. A tree's cost grows with the data's degrees of freedom,
//! which a sample tells, and only in proportion with its number of columns.

use super::brute_force::cpu::{are_few, cells};
use super::survey::Difficulty;
use super::tree::cuda::{MAX_HELD_ROW_BYTES, MAX_ROW_BYTES};
use super::tree::geometry::Geometry;
use super::{FilterKind, MAX_TREE_DIM, Metric, Neighbourhood, Quota};
use crate::compute::{Backend, Result};

/// How to search where there is a choice: in more than 8 dimensions, and under cosine.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    #[default]
    Fastest,
    Tree,
    BruteForce,
}

/// Data is not taken to be simpler than this before a sample says so.
const FEWEST_DIMS: f64 = 2.0;
/// A pair costs the L1 filter at least as much as this many terms.
const LEAST_MANHATTAN_TERMS: f64 = 32.0;
/// The length to expect of a radius search's lists.
const USUAL_LIST: u32 = 64;
/// Seconds in which one CPU core reads a byte of the points, to check it or to measure a distance.
const SCANNED_BYTE: f64 = 100e-12;

/// Seconds on one CPU core, or on a whole GPU. They were measured on an EPYC and an H100, and only
/// their ratios matter to the choice.
struct Costs {
    survey_per_column: f64,
    build_per_value: f64,
    /// For 16 neighbours in three degrees of freedom.
    query_per_column: f64,
    /// What each further degree of freedom multiplies that by: where they lie along the columns, and
    /// where they lie across many, so that boxes fit loosely.
    growth: [f64; 2],
    /// One term of a distance in a leaf, which bounds a query's cost.
    leaf_term: f64,
    table_per_value: f64,
    filtered_term: f64,
    /// The same under L1, whose filter is slower.
    manhattan_term: f64,
    /// A pair in the filter costs at least as much as this many terms.
    least_terms: f64,
    /// In sampling, one value that meets a sample: by brute force, and in a tree.
    sampled_term: [f64; 2],
}

const CPU: Costs = Costs {
    survey_per_column: 10e-6,
    build_per_value: 12e-9,
    query_per_column: 45e-9,
    growth: [1.85, 2.5],
    leaf_term: 90e-12,
    table_per_value: 3e-9,
    filtered_term: 20e-12,
    manhattan_term: 20e-12,
    least_terms: 24.0,
    sampled_term: [150e-12, 400e-12],
};
const CUDA: Costs = Costs {
    survey_per_column: 20e-6,
    build_per_value: 40e-12,
    query_per_column: 200e-12,
    growth: [1.85, 2.8],
    leaf_term: 0.4e-12,
    table_per_value: 10e-12,
    filtered_term: 6e-15,
    manhattan_term: 48e-15,
    least_terms: 110.0,
    sampled_term: [20e-12, 0.5e-12],
};
/// Rows that a warp cannot hold are read again at each use.
const CUDA_LONG_ROWS: Costs = Costs {
    query_per_column: 600e-12,
    leaf_term: 1.2e-12,
    ..CUDA
};

#[derive(Clone, Copy)]
pub enum Task {
    Search {
        queries: usize,
        neighbourhood: Neighbourhood,
    },
    /// The most that a batch gives.
    Sample { count: usize },
}

impl Task {
    pub fn sample(quotas: &[Quota], points: usize) -> Self {
        let most = quotas.iter().map(|quota| quota.count).max();
        Self::Sample {
            count: most.unwrap_or(0).min(points),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Workload {
    pub task: Task,
    pub metric: Metric,
    pub points: usize,
    pub batch_count: usize,
    pub dim: usize,
    pub value_bytes: usize,
    pub has_tree: bool,
}

/// A method, and a guess at its time that is good to a factor of a few.
#[derive(Clone, Copy)]
pub struct Choice {
    /// `None` for brute force.
    pub tree: Option<Geometry>,
    pub seconds: f64,
}

impl Workload {
    /// `difficulty` is asked only if the answer could pay for the asking.
    pub fn choose(
        &self,
        backend: Backend,
        method: Method,
        difficulty: impl FnOnce(Geometry) -> Result<Difficulty>,
    ) -> Result<Choice> {
        let row_bytes = self.dim * self.value_bytes;
        let (costs, fits) = match backend {
            Backend::Cpu => (&CPU, true),
            Backend::Cuda if row_bytes <= MAX_HELD_ROW_BYTES => (&CUDA, true),
            Backend::Cuda => (&CUDA_LONG_ROWS, row_bytes <= MAX_ROW_BYTES),
        };
        let brute_force = Choice {
            tree: None,
            seconds: self.by_scan(backend).unwrap_or(self.by_brute_force(costs)),
        };
        let Some(geometry) = Geometry::of(self.metric, self.dim).filter(|_| fits) else {
            return Ok(brute_force);
        };
        let tree_at = |difficulty| Choice {
            tree: Some(geometry),
            seconds: self.by_tree(costs, difficulty),
        };
        let tree = |freedom: f64| tree_at(Difficulty::of_dim(freedom));
        let dim = self.dim as f64;
        let survey = costs.survey_per_column * dim;
        let tree = match method {
            _ if !geometry.adds_in_parts => return Ok(tree(dim)),
            Method::Tree => return Ok(tree(dim)),
            Method::BruteForce => return Ok(brute_force),
            Method::Fastest if self.dim <= MAX_TREE_DIM => tree(dim - 1.0),
            Method::Fastest if 2.0 * (tree(FEWEST_DIMS).seconds + survey) > brute_force.seconds => {
                return Ok(brute_force);
            }
            Method::Fastest => tree_at(difficulty(geometry)?),
        };
        // The CPU's tree samples a batch on one thread, and brute force on all of them.
        let idleness = match (self.task, backend) {
            (Task::Sample { .. }, Backend::Cpu) => {
                rayon::current_num_threads().div_ceil(self.batch_count.max(1))
            }
            _ => 1,
        };
        let share = self.share_by_cells(backend);
        Ok(
            if tree.seconds * (idleness as f64) < share * brute_force.seconds {
                tree
            } else {
                brute_force
            },
        )
    }

    fn batch_size(&self) -> f64 {
        self.points as f64 / self.batch_count.max(1) as f64
    }

    /// Where a long row is simple enough for a tree to compete, the CPU's cells also spare brute
    /// force all but this share of its work.
    fn share_by_cells(&self, backend: Backend) -> f64 {
        let Task::Search { queries, .. } = self.task else {
            return 1.0;
        };
        let has_cells = backend == Backend::Cpu
            && matches!(self.metric.filter(), Some(FilterKind::Euclidean))
            && cells::may_pay(
                self.batch_size() as usize,
                queries / self.batch_count.max(1),
            );
        if has_cells && self.dim >= 64 {
            0.5
        } else {
            1.0
        }
    }

    /// The CPU builds no filter for a few queries.
    fn by_scan(&self, backend: Backend) -> Option<f64> {
        let Task::Search { queries, .. } = self.task else {
            return None;
        };
        let rows = self.points as f64 + queries as f64 * self.batch_size();
        let bytes = rows * (self.dim * self.value_bytes) as f64;
        (backend == Backend::Cpu && are_few(queries, self.metric)).then_some(bytes * SCANNED_BYTE)
    }

    fn by_brute_force(&self, costs: &Costs) -> f64 {
        let dim = self.dim as f64;
        let values = self.points as f64 * dim;
        match self.task {
            Task::Search { queries, .. } => {
                let pair = match self.metric.filter() {
                    Some(FilterKind::Euclidean | FilterKind::InnerProduct) => {
                        costs.filtered_term * dim.max(costs.least_terms)
                    }
                    Some(FilterKind::Manhattan) => {
                        costs.manhattan_term * dim.max(LEAST_MANHATTAN_TERMS)
                    }
                    None => costs.leaf_term * dim,
                };
                values * costs.table_per_value + queries as f64 * self.batch_size() * pair
            }
            Task::Sample { count } => count as f64 * values * costs.sampled_term[0],
        }
    }

    fn by_tree(&self, costs: &Costs, difficulty: Difficulty) -> f64 {
        let freedom = difficulty.intrinsic_dim;
        // A box, a list and a leaf's own cost count as several columns.
        let columns = self.dim as f64 + 6.0;
        let [along, across] = costs.growth;
        let growth = across + (along - across) * (freedom / self.dim as f64).min(1.0);
        let harder = growth.powf(freedom.max(FEWEST_DIMS) - 3.0);
        let build = if self.has_tree {
            0.0
        } else {
            self.points as f64 * columns * costs.build_per_value
        };
        build
            + match self.task {
                Task::Search {
                    queries,
                    neighbourhood,
                } => {
                    let k = match neighbourhood {
                        Neighbourhood::Knn(k) => k.min(self.points) as f64,
                        Neighbourhood::Radius { .. } => {
                            neighbourhood.max_len().min(USUAL_LIST).into()
                        }
                    };
                    let easy = costs.query_per_column * (k + 16.0) / 32.0;
                    let whole = easy + self.batch_size() * costs.leaf_term;
                    // The cost levels off as the search comes to read the whole batch.
                    let usual = ((easy * harder).recip() + whole.recip()).recip().max(easy);
                    queries as f64 * columns * (usual + difficulty.stray_share * (whole - usual))
                }
                // The t-th sample changes about one part in t of the points, and looks at more.
                Task::Sample { count } => {
                    let passes = (4.0 * harder * (count as f64).ln_1p()).min(count as f64);
                    passes * self.points as f64 * columns * costs.sampled_term[1]
                }
            }
    }
}

#[cfg(all(test, feature = "cli"))]
mod tests {
    use super::*;
    use crate::checks::inputs::{gaussian, sheet};
    use crate::compute::search::request::Cloud;
    use crate::compute::search::survey::Sample;
    use crate::data::Matrix;

    const DIM: usize = 48;

    /// Whether each device takes a tree for a million rows like these.
    fn takes_trees(task: Task, points: &Matrix, queries: &Matrix) -> [bool; 2] {
        let sample = |rows: &Matrix, geometry| {
            let rows = rows.to_rows::<f32>();
            let cloud = Cloud {
                values: rows.values(),
                dim: DIM,
                batches: None,
                batch_count: 1,
            };
            Sample::of(cloud, geometry)
        };
        let workload = Workload {
            task,
            metric: Metric::L2,
            points: 1_000_000,
            batch_count: 1,
            dim: DIM,
            value_bytes: 4,
            has_tree: false,
        };
        let survey = |geometry| Ok(sample(points, geometry).difficulty(&sample(queries, geometry)));
        [Backend::Cpu, Backend::Cuda].map(|backend| {
            let choice = workload.choose(backend, Method::Fastest, survey);
            choice.unwrap().tree.is_some()
        })
    }

    #[test]
    fn a_tree_is_for_many_queries_that_lie_among_simple_points() {
        let search = |queries| Task::Search {
            queries,
            neighbourhood: Neighbourhood::Knn(16),
        };
        let many = search(1_000_000);
        let simple = sheet::<f32>(2000, DIM, 3, 1);
        let noise = gaussian::<f32>(2000, DIM, 2);
        assert_eq!(takes_trees(many, &simple, &simple), [true; 2]);
        assert_eq!(
            takes_trees(many, &simple, &sheet::<f32>(500, DIM, 3, 2)),
            [true; 2]
        );
        assert_eq!(takes_trees(search(1), &simple, &simple), [false; 2]);
        assert_eq!(takes_trees(many, &noise, &noise), [false; 2]);
        assert_eq!(takes_trees(many, &simple, &noise), [false; 2]);

        let of_class = |class| {
            let centre = gaussian::<f32>(1, 2 * DIM, class).to_rows::<f32>();
            let rows = sheet::<f32>(40, 2 * DIM, 4, class).to_rows::<f32>();
            // Each class has its own place, and its own order of the columns.
            let value = |place: usize| {
                rows.row(place / DIM)[(place % DIM + 7 * class as usize) % (2 * DIM)]
                    + centre.values()[place % DIM]
            };
            Vec::from_iter((0..40 * DIM).map(value))
        };
        let classes = Matrix::new((0..50).flat_map(of_class).collect(), DIM);
        assert!(!takes_trees(many, &classes, &classes)[1]);

        let sampling = Task::Sample { count: 200_000 };
        assert_eq!(takes_trees(sampling, &simple, &simple), [true; 2]);
        assert_eq!(takes_trees(sampling, &noise, &noise), [false, true]);
    }
}
