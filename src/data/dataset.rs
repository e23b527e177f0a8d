//! What one file holds.

use std::sync::Arc;

use super::{Attribute, Graph, LasHeader, Matrix, Table, Values};

/// What a dataset mainly is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Points with positions.
    Cloud,
    /// Nodes and edges.
    Graph,
    /// Vectors of any length.
    Features,
}

/// Header facts that a writer hands back to the next reader.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Provenance {
    /// The header's comment lines.
    pub comments: Vec<String>,
    #[doc(hidden)]
    pub las: Option<Arc<LasHeader>>,
    /// Where x, y and z stood among the columns, each with an empty column of its declared type.
    #[doc(hidden)]
    pub axes: Vec<(usize, Values)>,
}

impl Provenance {
    /// What a format with no header of its own would lose, in words.
    #[doc(hidden)]
    pub fn parts(&self) -> impl Iterator<Item = String> {
        let parts = [
            (self.crs().is_some(), "the coordinate system"),
            (self.has_remarks(), "the header's comments"),
            (self.las.is_some(), "the LAS header and records"),
        ];
        parts
            .into_iter()
            .filter(|(is_there, _)| *is_there)
            .map(|(_, part)| part.to_owned())
    }

    /// What a format that holds [`Dataset::portable_provenance`] would lose.
    #[doc(hidden)]
    pub fn parts_beside_comments(&self) -> impl Iterator<Item = String> {
        let part =
            "the LAS header and records, but for the coordinate system and the kind of GPS time";
        self.las.iter().map(move |_| part.to_owned())
    }
}

/// Rows with any of positions, features, names, attributes and edges. Every part that is present
/// has one entry per row. Clones share the large parts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dataset {
    /// Two or three columns, in the file's own coordinates and precision.
    pub positions: Option<Arc<Matrix>>,
    /// A vector for each row, such as an embedding.
    pub features: Option<Arc<Matrix>>,
    /// A name for each column of `features`, if the file gave them.
    pub feature_names: Option<Arc<Vec<String>>>,
    /// What each row is called, such as a graph's nodes.
    pub names: Option<Arc<Vec<String>>>,
    /// Every other per-row field, in file order.
    pub attributes: Vec<Attribute>,
    /// Edges between the rows.
    pub graph: Option<Arc<Graph>>,
    /// Faces, listed edges and whatever else the file held beside its rows.
    pub tables: Vec<Table>,
    /// What the file's header said.
    pub provenance: Provenance,
}

impl Dataset {
    /// A dataset of nothing but positions.
    pub fn cloud(positions: Matrix) -> Self {
        Self {
            positions: Some(Arc::new(positions)),
            ..Self::default()
        }
    }

    /// What it mainly is, by the parts that it has.
    pub fn kind(&self) -> Kind {
        match self {
            _ if self.projection().is_some() => Kind::Features,
            Self {
                names: Some(_),
                graph: Some(_),
                ..
            } => Kind::Graph,
            Self {
                positions: Some(_), ..
            } => Kind::Cloud,
            Self {
                features: Some(_), ..
            } => Kind::Features,
            _ => Kind::Graph,
        }
    }

    /// What searches go by: the positions, unless there are none or they only show the features.
    #[doc(hidden)]
    pub fn searched(&self) -> Option<&Arc<Matrix>> {
        let positions = self.positions.as_ref();
        let positions = positions.filter(|_| self.projection().is_none());
        positions.or(self.features.as_ref())
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        match (
            self.positions.as_ref().or(self.features.as_ref()),
            &self.graph,
        ) {
            (Some(matrix), _) => matrix.len(),
            (None, Some(graph)) => graph.node_count(),
            (None, None) => 0,
        }
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The attribute of that name, in any letter case.
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        let exact = self
            .attributes
            .iter()
            .find(|attribute| attribute.name == name);
        exact.or_else(|| {
            self.attributes
                .iter()
                .find(|attribute| attribute.name.eq_ignore_ascii_case(name))
        })
    }

    /// `wanted`, or the first of `wanted_2`, `wanted_3` and so on that no attribute has.
    #[doc(hidden)]
    pub fn free_name(&self, wanted: &str) -> String {
        let mut names = std::iter::once(wanted.to_owned())
            .chain((2..).map(|number| format!("{wanted}_{number}")));
        names
            .find(|name| self.attribute(name).is_none())
            .expect("the names never run out")
    }

    /// Adds an attribute, or replaces the one that has its name.
    pub fn set_attribute(&mut self, attribute: Attribute) {
        match self
            .attributes
            .iter_mut()
            .find(|present| present.name == attribute.name)
        {
            Some(present) => *present = attribute,
            None => self.attributes.push(attribute),
        }
    }

    /// The given rows, in the given order. Edges and tables speak of other rows, and stay behind.
    pub fn select(&self, rows: &[u32]) -> Self {
        let of_matrix =
            |matrix: &Option<Arc<Matrix>>| matrix.as_ref().map(|matrix| matrix.select(rows).into());
        let of_attribute =
            |attribute: &Attribute| Attribute::new(&attribute.name, attribute.values.select(rows));
        Self {
            positions: of_matrix(&self.positions),
            features: of_matrix(&self.features),
            feature_names: self.feature_names.clone(),
            names: self.names.as_ref().map(|names| {
                Vec::from_iter(rows.iter().map(|&row| names[row as usize].clone())).into()
            }),
            attributes: self.attributes.iter().map(of_attribute).collect(),
            provenance: self.provenance.clone(),
            ..Self::default()
        }
    }

    /// Puts a computed graph in place of the file's own edges. Faces stay.
    pub fn replace_graph(&mut self, graph: Arc<Graph>) {
        self.tables
            .retain(|table| !table.name.eq_ignore_ascii_case("edge"));
        if self
            .tables
            .iter()
            .any(|table| table.name.eq_ignore_ascii_case("face"))
        {
            self.tables.push(Table::of_edges(&graph));
        }
        self.graph = Some(graph);
    }

    /// The table of that name.
    pub fn table(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.name == name)
    }

    /// Names the columns of `features`, unless the names only count them, as pandas' do.
    #[doc(hidden)]
    pub fn name_features(&mut self, names: Vec<String>) {
        let is_count = names
            .iter()
            .enumerate()
            .all(|(column, name)| name.parse() == Ok(column));
        self.feature_names = (!is_count).then(|| names.into());
    }

    /// What each column of `features` is called: by its name, or else `feature_0`, `feature_1` and
    /// so on.
    #[doc(hidden)]
    pub fn feature_titles(&self) -> impl Iterator<Item = String> {
        (0..self.features.as_ref().map_or(0, |features| features.dim())).map(|column| {
            let name = self
                .feature_names
                .as_ref()
                .and_then(|names| names.get(column))
                .filter(|name| !name.is_empty());
            name.cloned().unwrap_or_else(|| format!("feature_{column}"))
        })
    }

    /// A row's name, or its index where rows have no names.
    pub fn name_of(&self, row: usize) -> String {
        self.names
            .as_ref()
            .map_or_else(|| row.to_string(), |names| names[row].clone())
    }
}
