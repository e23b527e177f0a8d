//! What a walk needs beside the graph. The host makes it for both devices, and it is linear in the
//! arcs.

use super::masses::block_sums;
pub use crate::compute::cuda::abi::Alias;
use crate::compute::host::Scatter;
use crate::compute::{Error, Result};
use crate::data::{Graph, NONE, parallel};

pub struct Weighting {
    /// By arc.
    pub aliases: Vec<Alias>,
    /// By arc: its part of its node's weight.
    pub shares: Vec<f64>,
    /// See [`block_sums`].
    pub sums: Vec<f64>,
}

pub struct Tables {
    pub weighting: Option<Weighting>,
    /// By node: the largest [mass](Self::mass) that leads to one target. Without weights or repeated
    /// arcs that is 1, and there is no table.
    pub heaviest: Option<Vec<f64>>,
}

impl Tables {
    pub fn new(graph: &Graph) -> Result<Self> {
        let weighting = graph
            .weights()
            .map(|weights| Weighting::new(graph, weights))
            .transpose()?;
        let repeats_at = |node: usize| {
            graph
                .neighbours(node as u32)
                .windows(2)
                .any(|pair| pair[0] == pair[1])
        };
        let is_simple =
            weighting.is_none() && parallel::position(graph.node_count(), repeats_at).is_none();
        let mut tables = Self {
            weighting,
            heaviest: None,
        };
        let heaviest_of = |node: usize| {
            let mut next = graph.arcs_of(node as u32).start;
            let runs = graph.neighbours(node as u32).chunk_by(|a, b| a == b);
            let by_target = runs.map(|run| {
                next += run.len();
                tables.mass(next - run.len()..next)
            });
            by_target.fold(0.0, f64::max)
        };
        tables.heaviest = (!is_simple).then(|| parallel::collect(graph.node_count(), heaviest_of));
        Ok(tables)
    }

    #[inline(always)]
    pub fn heaviest_of(&self, node: u32) -> f64 {
        self.heaviest
            .as_ref()
            .map_or(1.0, |heaviest| heaviest[node as usize])
    }
}

impl Weighting {
    fn new(graph: &Graph, weights: &[f64]) -> Result<Self> {
        if let Some(arc) = parallel::position(weights.len(), |arc| {
            !(weights[arc] >= 0.0 && weights[arc].is_finite())
        }) {
            let source = graph
                .offsets()
                .partition_point(|&offset| offset as usize <= arc)
                - 1;
            return Err(Error::Weight {
                weight: weights[arc],
                ends: [source as u32, graph.targets()[arc]],
            });
        }
        let mut table = Self {
            aliases: vec![
                Alias {
                    threshold: 0,
                    arc: NONE
                };
                weights.len()
            ],
            shares: weights.to_vec(),
            sums: Vec::new(),
        };
        let aliases = Scatter::new(&mut table.aliases);
        let shares = Scatter::new(&mut table.shares);
        let weigh = |columns: &mut Columns, node: u32| {
            let arcs = graph.arcs_of(node);
            // SAFETY: nodes share no arcs.
            let (aliases, shares) =
                unsafe { (aliases.part(arcs.clone()), shares.part(arcs.clone())) };
            // Dividing by the largest first keeps the sum finite.
            let largest = shares.iter().copied().fold(0.0, f64::max);
            if largest > 0.0 {
                let total: f64 = shares.iter().map(|weight| weight / largest).sum();
                shares
                    .iter_mut()
                    .for_each(|weight| *weight = *weight / largest / total);
                columns.level(shares, arcs.start as u32, aliases);
            }
        };
        parallel::for_each(parallel::blocks(graph.node_count(), 1 << 10), |nodes| {
            let mut columns = Columns::default();
            nodes.for_each(|node| weigh(&mut columns, node as u32));
        });
        table.sums = block_sums(&table.shares);
        Ok(table)
    }
}

/// The columns below and above the mean height, as (arc, height).
#[derive(Default)]
struct Columns {
    short: Vec<(u32, f64)>,
    tall: Vec<(u32, f64)>,
}

impl Columns {
    /// Tops up each short column from a tall one.
    fn level(&mut self, shares: &[f64], first_arc: u32, aliases: &mut [Alias]) {
        for (arc, share) in (first_arc..).zip(shares) {
            let height = share * shares.len() as f64;
            if height < 1.0 {
                &mut self.short
            } else {
                &mut self.tall
            }
            .push((arc, height));
        }
        let mut set = |arc: u32, threshold: u32, other: u32| {
            aliases[(arc - first_arc) as usize] = Alias {
                threshold,
                arc: other,
            }
        };
        while let Some((arc, height)) = self.short.pop() {
            // With no tall column left, this one is short by rounding alone.
            let Some((donor, donor_height)) = self.tall.pop() else {
                set(arc, 0, arc);
                continue;
            };
            set(arc, (height * 2f64.powi(32)) as u32, donor);
            let left = donor_height + height - 1.0;
            if left < 1.0 {
                &mut self.short
            } else {
                &mut self.tall
            }
            .push((donor, left));
        }
        self.tall.drain(..).for_each(|(arc, _)| set(arc, 0, arc));
    }
}
