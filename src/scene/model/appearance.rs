//! How a layer looks, and the look that suits a dataset when it opens.

use std::collections::HashSet;

use super::ColourMap;
use super::naming::label_among;
use super::region::Filter;
use super::roles::{COMPONENT, NEAREST_INDEX};
use crate::data::{Attribute, Dataset, FILE, Kind, Values, faces_of, sample_rows};

/// The most distinct values that still read as categories; the palette has this many hues.
const MOST_CATEGORIES: usize = 20;
/// Whole numbers under these names are labels, not quantities.
const CATEGORY_WORDS: [&str; 10] = [
    "class",
    "label",
    "group",
    "community",
    "cluster",
    "club",
    "category",
    "segment",
    "target",
    "batch",
];

/// Under these they are quantities, however alike a graph's neighbours are in them.
const QUANTITY_WORDS: [&str; 7] = [
    "core",
    "degree",
    "in_degree",
    "out_degree",
    "clustering",
    "betweenness",
    "path_step",
];

/// What decides each row's colour.
#[derive(Clone, Debug, PartialEq)]
pub enum ColourBy {
    /// The dataset's own colours.
    Rgb,
    /// The coordinate along the camera's up axis.
    Height,
    /// The number of edges at the row, in and out, in the graph shown.
    Degree,
    Attribute(String),
    /// One sRGB colour.
    Uniform([u8; 3]),
}

/// What decides the area of each node.
#[derive(Clone, Debug, PartialEq)]
pub enum SizeBy {
    /// Edges in and out.
    Degree,
    Attribute(String),
    Uniform,
}

impl SizeBy {
    /// Every choice that a dataset offers, for a menu.
    pub fn choices(dataset: &Dataset) -> Vec<Self> {
        let numeric = dataset
            .attributes
            .iter()
            .filter(|attribute| attribute.values.is_numeric());
        let attributes = numeric.map(|attribute| Self::Attribute(attribute.name.clone()));
        [Self::Degree]
            .into_iter()
            .chain(attributes)
            .chain([Self::Uniform])
            .collect()
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Degree => "degree",
            Self::Attribute(name) => name,
            Self::Uniform => "one size",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Appearance {
    pub colour_by: ColourBy,
    pub map: ColourMap,
    /// The values at the two ends of the map; `None` follows the data, without its extreme tails.
    pub range: Option<[f64; 2]>,
    /// On the values that the rows are coloured by.
    pub filter: Option<Filter>,
    /// [Expressions](crate::data::Expression) that a row must all meet to be in sight.
    pub conditions: Vec<String>,
    /// The attribute that says what each row is called, in place of its name.
    pub label_by: Option<String>,
    /// Scales points and nodes. At 1, points just close the gaps between them.
    pub point_size: f32,
    pub size_by: SizeBy,
    pub show_edges: bool,
    /// Whether a mesh is drawn as a surface, and not as its vertices.
    pub show_faces: bool,
}

impl Default for Appearance {
    fn default() -> Self {
        Self {
            colour_by: ColourBy::Height,
            map: ColourMap::Viridis,
            range: None,
            filter: None,
            conditions: Vec::new(),
            label_by: None,
            point_size: 1.0,
            size_by: SizeBy::Degree,
            show_edges: true,
            show_faces: true,
        }
    }
}

impl ColourBy {
    /// The colour of a layer that has nothing better to show.
    pub const PLAIN: Self = Self::Uniform([142, 184, 229]);

    /// Every choice that a dataset offers, for a menu.
    pub fn choices(dataset: &Dataset, has_graph: bool) -> Vec<Self> {
        let built_in = [
            dataset.has_colours().then_some(Self::Rgb),
            Some(Self::Height),
            has_graph.then_some(Self::Degree),
        ];
        let attributes = dataset
            .attributes
            .iter()
            .map(|attribute| Self::Attribute(attribute.name.clone()));
        built_in
            .into_iter()
            .flatten()
            .chain(attributes)
            .chain([Self::PLAIN])
            .collect()
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Rgb => "RGB",
            Self::Height => "height",
            Self::Degree => "degree",
            Self::Attribute(name) => name,
            Self::Uniform(_) => "one colour",
        }
    }
}

impl Appearance {
    pub(crate) fn take_colours_of(&mut self, other: &Self) {
        self.colour_by = other.colour_by.clone();
        self.map = other.map;
        self.range = other.range;
    }

    /// A cloud shows its colours, or else its height. A graph shows its communities, or else its
    /// degrees.
    pub fn suited_to(dataset: &Dataset) -> Self {
        let is_graph = dataset.kind() == Kind::Graph;
        let labels = labels(dataset);
        let is_flat = dataset.kind() == Kind::Features
            || dataset.positions.as_ref().is_some_and(|positions| {
                sample_rows(positions.len())
                    .all(|row| positions.position(row)[2] == positions.position(0)[2])
            });
        let colour_by = match labels {
            _ if has_visible_colours(dataset) => ColourBy::Rgb,
            Some(labels) if is_graph || is_flat => ColourBy::Attribute(labels.name.clone()),
            _ if is_graph => ColourBy::Degree,
            _ if is_flat => ColourBy::PLAIN,
            _ => ColourBy::Height,
        };
        let show_edges =
            faces_of(dataset).is_none() || dataset.table("edge").is_some_and(|edges| edges.len > 0);
        Self {
            map: map_for(&colour_by, dataset),
            colour_by,
            label_by: label_among(&dataset.attributes, dataset).map(str::to_owned),
            show_edges,
            ..Self::default()
        }
    }

    /// Labels the rows by one of some new attributes, if one tells them apart. Of the rest, it colours
    /// by the first that sorts the rows into groups, or else by the first.
    pub fn colour_by_one_of(&mut self, attributes: &[Attribute], dataset: &Dataset) {
        let label = label_among(attributes, dataset);
        self.label_by = label.map(str::to_owned).or(self.label_by.take());
        let rest = || attributes.iter().filter(|it| Some(&*it.name) != label);
        let classes = || rest().filter(|attribute| is_categorical(attribute, dataset));
        if let Some(attribute) = classes()
            .find(|classes| varies(classes, MOST_CATEGORIES))
            .or(classes().next())
            .or(rest().next())
        {
            self.set_colour_by(ColourBy::Attribute(attribute.name.clone()), dataset);
        }
    }

    /// Colours by something else, with the map and range that suit it. A filter on the old colours
    /// becomes a condition.
    pub fn set_colour_by(&mut self, colour_by: ColourBy, dataset: &Dataset) {
        self.conditions.extend(self.filter_as_condition(dataset));
        self.map = map_for(&colour_by, dataset);
        (self.range, self.filter) = (None, None);
        self.colour_by = colour_by;
    }
}

fn map_for(colour_by: &ColourBy, dataset: &Dataset) -> ColourMap {
    match colour_by {
        ColourBy::Attribute(name)
            if dataset
                .attribute(name)
                .is_some_and(|found| is_categorical(found, dataset)) =>
        {
            ColourMap::Categories
        }
        ColourBy::Attribute(name)
            if name.starts_with(COMPONENT) || name.starts_with(NEAREST_INDEX) =>
        {
            ColourMap::Categories
        }
        ColourBy::Attribute(name) if name.to_lowercase().contains("intensity") => {
            ColourMap::Inferno
        }
        ColourBy::Degree => ColourMap::Cool,
        _ => ColourMap::Viridis,
    }
}

/// Exporters fill the colour fields of an uncoloured scan with black.
fn has_visible_colours(dataset: &Dataset) -> bool {
    dataset
        .colours()
        .is_some_and(|colours| sample_rows(dataset.len()).any(|row| colours.get(row) != [0; 3]))
}

pub(super) fn is_categorical(attribute: &Attribute, dataset: &Dataset) -> bool {
    let name = attribute.name.to_lowercase();
    match *attribute.values {
        Values::Text(_) | Values::List(_) => true,
        _ if dataset.categories(&attribute.name).is_some() => true,
        ref values => {
            let is_whole = |row| values.number(row).is_nan() || values.number(row).fract() == 0.0;
            let is_whole = values.is_integer()
                || dataset.kind() == Kind::Graph && sample_rows(values.len()).all(is_whole);
            let is_label = name == "y" || CATEGORY_WORDS.iter().any(|word| name.contains(word));
            let is_quantity = QUANTITY_WORDS.iter().any(|word| {
                name.trim_end_matches(|c: char| c == '_' || c.is_ascii_digit()) == *word
            });
            is_whole && !is_quantity && (is_label || marks_communities(attribute, dataset))
        }
    }
}

/// Whether a graph's edges mostly join nodes of equal value, whatever the attribute is called.
fn marks_communities(attribute: &Attribute, dataset: &Dataset) -> bool {
    let Some(graph) = dataset
        .graph
        .as_ref()
        .filter(|_| dataset.kind() == Kind::Graph)
    else {
        return false;
    };
    let stays_inside = |&arc: &usize| {
        let source = graph
            .offsets()
            .partition_point(|&offset| offset as usize <= arc)
            - 1;
        attribute.values.number(source) == attribute.values.number(graph.targets()[arc] as usize)
    };
    let arcs = || sample_rows(graph.targets().len());
    varies(attribute, MOST_CATEGORIES) && 2 * arcs().filter(stays_inside).count() > arcs().count()
}

/// The attribute that sorts the rows into classes. Features have no other colours, so theirs may
/// repeat hues.
pub(super) fn labels(dataset: &Dataset) -> Option<&Attribute> {
    let most = if dataset.kind() == Kind::Features {
        usize::MAX
    } else {
        MOST_CATEGORIES
    };
    dataset
        .attributes
        .iter()
        .filter(|attribute| attribute.name != FILE)
        .find(|attribute| is_categorical(attribute, dataset) && varies(attribute, most))
}

/// Whether an attribute splits the rows into at most so many groups.
fn varies(attribute: &Attribute, most: usize) -> bool {
    let values = &attribute.values;
    let distinct: HashSet<_> = sample_rows(values.len())
        .map(|row| values.text(row))
        .collect();
    (2..=most.min(sample_rows(values.len()).count() / 2)).contains(&distinct.len())
}
