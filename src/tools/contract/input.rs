//! What a tool is given.

use std::sync::LazyLock;

use super::{Outcome, Params};
use crate::compute::search::Index;
use crate::data::{Dataset, Graph, Matrix, Values, faces_of, triangulate};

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

/// When a tool of [`Inputs::TwoClouds`] takes its reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NeedsReference {
    Always,
    /// It may be left out if this parameter is given.
    Unless(&'static str),
    /// It is given, or else this parameter is.
    InPlaceOf(&'static str),
}

impl NeedsReference {
    /// Whether it must be given beside these parameters.
    pub fn is_required(self, params: &Params) -> bool {
        match self {
            Self::Always => true,
            Self::Unless(name) | Self::InPlaceOf(name) => params.value(name).is_null(),
        }
    }

    /// Whether it may be.
    pub fn is_allowed(self, params: &Params) -> bool {
        !matches!(self, Self::InPlaceOf(_)) || self.is_required(params)
    }
}

/// A dataset, and the index over the rows that are searched.
#[derive(Clone, Copy)]
pub struct Cloud<'a> {
    pub dataset: &'a Dataset,
    pub index: &'a Index,
}

impl Cloud<'_> {
    /// Its faces, if it is a mesh.
    pub(crate) fn triangles(self) -> Option<Vec<[u32; 3]>> {
        match &*faces_of(self.dataset)?.values {
            Values::List(faces) => Some(triangulate(faces, self.index.points())),
            _ => None,
        }
    }
}

/// One call of a tool.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub cloud: Cloud<'a>,
    /// Under [`Inputs::TwoClouds`], as [`NeedsReference`] says.
    pub reference: Option<Cloud<'a>>,
    /// The points at which to measure, in place of the scan's. The result has their rows.
    pub core: Option<Cloud<'a>>,
    /// As listed, with their repeats, under [`Inputs::CloudAndEdges`].
    pub edges: &'a [[u32; 2]],
    /// What takes a z of the cloud's file to one of its dataset here. There is none where z is not up.
    pub height_scale: Option<f64>,
    /// Whether the frame was chosen about the cloud, so that another cloud would get another.
    pub has_own_frame: bool,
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
            height_scale: Some(1.0),
            has_own_frame: false,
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
    /// Unless the tool takes [`Inputs::TwoClouds`], and always needs its reference.
    pub fn reference(&self) -> Cloud<'a> {
        self.reference
            .expect("a tool of two clouds is given a reference")
    }
}
