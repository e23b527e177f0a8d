//! What a tool is given.

use std::sync::LazyLock;

use super::{Outcome, Params};
use crate::compute::search::Index;
use crate::data::{Dataset, Graph, Matrix};

/// The data that a tool takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inputs {
    /// Points or features, perhaps in batches.
    OneCloud,
    /// A scan and a reference, without batches.
    TwoClouds,
    /// As [`Self::OneCloud`], and a list of edges among the rows.
    CloudAndEdges,
    /// A graph, whose nodes need no coordinates.
    Graph,
}

/// A dataset, and the index over the rows that are searched.
#[derive(Clone, Copy)]
pub struct Cloud<'a> {
    pub dataset: &'a Dataset,
    pub index: &'a Index,
}

/// One call of a tool.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub cloud: Cloud<'a>,
    /// Present under [`Inputs::TwoClouds`].
    pub reference: Option<Cloud<'a>>,
    /// The points at which to measure, in place of the scan's. The result has their rows.
    pub core: Option<Cloud<'a>>,
    /// As listed, with their repeats, under [`Inputs::CloudAndEdges`].
    pub edges: &'a [[u32; 2]],
    /// As [`Params::completed`] gives them.
    pub params: &'a Params,
    /// The last outcome, if only [thresholds](super::Param::threshold) have changed since.
    pub previous: Option<&'a Outcome>,
}

impl<'a> Input<'a> {
    pub fn new(cloud: Cloud<'a>, params: &'a Params) -> Self {
        Self {
            cloud,
            reference: None,
            core: None,
            edges: &[],
            params,
            previous: None,
        }
    }

    /// For a tool that takes [`Inputs::Graph`]. It searches nothing, so its index has no points.
    pub fn of_graph(dataset: &'a Dataset, params: &'a Params) -> Self {
        static NO_POINTS: LazyLock<Index> =
            LazyLock::new(|| Index::new(Matrix::new::<f32>(Vec::new(), 3).into()));
        let index = &*NO_POINTS;
        Self::new(Cloud { dataset, index }, params)
    }

    /// # Panics
    /// Unless the tool takes [`Inputs::Graph`].
    pub fn graph(&self) -> &'a Graph {
        let graph = self.cloud.dataset.graph.as_ref();
        graph.expect("a tool on graphs is given one")
    }

    /// # Panics
    /// Unless the tool takes [`Inputs::TwoClouds`].
    pub fn reference(&self) -> Cloud<'a> {
        self.reference
            .expect("a tool of two clouds is given a reference")
    }
}
