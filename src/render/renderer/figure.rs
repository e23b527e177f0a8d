//! A frame of nodes and edges as shapes, for vector pictures. It has every edge, and the sizes and
//! colours of the frame, less its shading.

use std::collections::HashSet;

use nalgebra::Vector3;

use super::Renderer;
use crate::render::colour::palette::{MISSING_COLOUR, ramp};
use crate::render::gpu::shaders::{FAINTEST_LONG_STROKE, Stroke};
use crate::render::highlights;
use crate::render::passes::{FAINTEST_WITH_ARROWS, edge_opacity};
use crate::render::prepare::chunks::offset_from;
use crate::render::prepare::edge_style::EdgeStyle;
use crate::render::prepare::layers::PreparedLayer;
use crate::render::view_projection::ViewProjection;
use crate::render::{
    Backdrop, ColourSource, DrawData, Error, LayerData, LayerId, Legend, Viewport, VisibilityFilter,
};

/// Programs that open vector pictures give up well before this.
const MOST_MARKS: usize = 2_000_000;
/// These five are as in the shaders `tone_map`, `colour` and `arrows`.
const HALF_COVER: f32 = 0.55;
const BRIGHTNESS_ON_LIGHT: f32 = 0.72;
const UNSELECTED_STRENGTH: f32 = 0.45;
const ARROW_LENGTH: f32 = 8.0;
const ARROW_SLOPE: f32 = 0.38;

/// In points from the top left corner.
pub type Place = [f32; 2];

/// sRGB, and an opacity from 0 to 1.
#[derive(Clone, Copy)]
pub struct Ink(pub [u8; 3], pub f32);

/// Lengths are in points.
pub enum Mark {
    /// With its width.
    Line([Place; 2], f32, Ink),
    /// With its radius.
    Disc(Place, f32, Ink),
    /// With the radius of its middle, and its width.
    Ring(Place, f32, f32, Ink),
    Triangle([Place; 3], Ink),
}

pub struct Node {
    pub layer: LayerId,
    pub row: u32,
    pub centre: Place,
    pub radius: f32,
    pub colour: [u8; 3],
}

/// Its parts are in drawing order.
pub struct Figure {
    pub size: [f32; 2],
    pub edges: Vec<Mark>,
    pub nodes: Vec<Node>,
    pub highlights: Vec<Mark>,
    /// The lines among `edges`.
    pub edge_count: usize,
}

/// What all of a figure's layers share.
struct Sheet<'a> {
    projection: &'a ViewProjection,
    /// What is left of the layers behind the highlights.
    strength: f32,
    /// The bits of the offsets of the nodes that keep all of theirs.
    lit: HashSet<[u32; 3]>,
}

impl Renderer {
    /// The layers that are drawn as nodes, and the highlights.
    pub(crate) fn figure(&mut self, data: &DrawData, viewport: Viewport) -> Result<Figure, Error> {
        self.render_whole(data, viewport)?;
        let drawn = self
            .drawn
            .as_ref()
            .ok_or(Error::PictureSize(viewport.size))?;
        let projection = &drawn.projection;
        let (strokes, focus) =
            highlights::resolve(data.highlights.as_ref(), &drawn.layers, projection);
        let spotlights = focus.iter().flat_map(|focus| &focus.spotlights);
        let sheet = Sheet {
            projection,
            strength: focus.as_ref().map_or(1.0, |focus| focus.strength),
            lit: spotlights
                .map(|light| light.start.map(f32::to_bits))
                .collect(),
        };
        let mut figure = Figure {
            size: sheet.size(),
            edges: Vec::new(),
            nodes: Vec::new(),
            highlights: strokes
                .iter()
                .filter_map(|stroke| sheet.mark(stroke))
                .collect(),
            edge_count: 0,
        };
        for prepared in drawn
            .layers
            .iter()
            .filter(|it| it.prepared.geometry.is_nodes())
        {
            if let Some(layer) = data.layers.iter().find(|layer| layer.id == prepared.id) {
                sheet.add(&mut figure, layer, prepared, self.legend(layer.id))?;
            }
        }
        // So that no node hides a smaller one.
        figure.nodes.sort_by(|a, b| b.radius.total_cmp(&a.radius));
        Ok(figure)
    }
}

impl Sheet<'_> {
    fn size(&self) -> [f32; 2] {
        let Viewport {
            size,
            pixels_per_point,
        } = self.projection.viewport;
        size.map(|pixels| pixels as f32 / pixels_per_point)
    }

    fn place(&self, position: [f64; 3]) -> Option<Place> {
        let (place, _) = self.projection.camera.project(position, self.size())?;
        place.iter().all(|value| value.is_finite()).then_some(place)
    }

    /// Whether the box round two places, widened by `reach`, meets the figure.
    fn may_show(&self, [start, end]: [Place; 2], reach: f32) -> bool {
        let size = self.size();
        (0..2).all(|axis| {
            start[axis].max(end[axis]) > -reach && start[axis].min(end[axis]) < size[axis] + reach
        })
    }

    fn mark(&self, stroke: &Stroke) -> Option<Mark> {
        let target = Vector3::from(self.projection.camera.target);
        let [start, end] = [stroke.start, stroke.end]
            .map(|offset| self.place((target + Vector3::from(offset).cast()).into()));
        let ends = [start?, end?];
        let [colour @ .., alpha] = stroke.end_colour;
        // A glow has no outline, and is left out.
        let is_shown = stroke.blur <= 1.0 && self.may_show(ends, stroke.radius);
        let ink = Ink(colour, f32::from(alpha) / 255.0);
        is_shown.then_some(if stroke.start != stroke.end {
            Mark::Line(ends, 2.0 * stroke.radius, ink)
        } else if stroke.hole > 0.0 {
            Mark::Ring(
                ends[0],
                stroke.radius.midpoint(stroke.hole),
                stroke.radius - stroke.hole,
                ink,
            )
        } else {
            Mark::Disc(ends[0], stroke.radius, ink)
        })
    }

    fn add(
        &self,
        figure: &mut Figure,
        layer: &LayerData,
        prepared: &PreparedLayer,
        legend: Option<&Legend>,
    ) -> Result<(), Error> {
        let projection = self.projection;
        let geometry = &prepared.prepared.geometry;
        let sizing = prepared.sizing(projection);
        let visibility = visibility(layer, projection);
        let in_sight = visibility.test();
        let disc = |row: u32| {
            let position = geometry.position(row).and(in_sight(row as usize))?;
            let pixels = sizing.radius(geometry.node_size(row), projection.spread_at(position));
            Some((
                self.place(position)?,
                pixels / projection.viewport.pixels_per_point,
            ))
        };
        let discs = Vec::from_iter((0..layer.positions.len() as u32).map(disc));
        for (row, disc) in (0..).zip(&discs) {
            if let Some((centre, radius)) =
                disc.filter(|&(centre, radius)| self.may_show([centre; 2], radius))
            {
                let colour = self.colour_of(layer, own_colour(layer, prepared, legend, row), row);
                figure.nodes.push(Node {
                    layer: layer.id,
                    row,
                    centre,
                    radius,
                    colour,
                });
                figure.check_size()?;
            }
        }
        self.add_edges(figure, layer, prepared, &discs)
    }

    /// Tinted if it is selected, and faded if others are what matters.
    fn colour_of(&self, layer: &LayerData, own: [u8; 3], row: u32) -> [u8; 3] {
        let backdrop = self.projection.backdrop.colour();
        let colour = match &layer.selected {
            Some(selected) if selected.rows.contains(row as usize) => {
                let [tint @ .., alpha] = selected.colour;
                mix(own, tint, f32::from(alpha) / 255.0)
            }
            Some(_) => mix(backdrop, own, UNSELECTED_STRENGTH),
            None => own,
        };
        let offset = offset_from(
            self.projection.camera.target,
            layer.positions.position(row as usize),
        );
        if self.lit.contains(&offset.map(f32::to_bits)) {
            colour
        } else {
            mix(backdrop, colour, self.strength)
        }
    }

    fn add_edges(
        &self,
        figure: &mut Figure,
        layer: &LayerData,
        prepared: &PreparedLayer,
        discs: &[Option<(Place, f32)>],
    ) -> Result<(), Error> {
        let (Some(data), Some(drawn)) = (&layer.edges, &prepared.edges) else {
            return Ok(());
        };
        let (graph, backdrop) = (&*data.graph, self.projection.backdrop);
        let style = EdgeStyle::of(data, layer.colour_mapping.map, &prepared.prepared, backdrop);
        // The frame may have had only a sample of them, each the stronger for it.
        let is_sample = drawn.is_over_budget && data.visibility.is_open();
        let share = if is_sample {
            drawn.strokes.count as f32 / drawn.stats.edge_count as f32
        } else {
            1.0
        };
        let opacity = edge_opacity(prepared, drawn.opacity(1.0, self.projection) * share);
        let brightness = if backdrop == Backdrop::Light {
            BRIGHTNESS_ON_LIGHT
        } else {
            1.0
        };
        let fade_above = drawn.strokes.style.fade_above;
        for (arc, edge) in graph.arcs().enumerate() {
            let rows = [edge.source, edge.target].map(|row| row as usize);
            let [Some((start, _)), Some((end, radius))] = rows.map(|row| discs[row]) else {
                continue;
            };
            let stands_for_its_edge = graph.is_directed() || edge.source < edge.target;
            if !stands_for_its_edge || start == end || !self.may_show([start, end], 0.0) {
                continue;
            }
            let [from, to] = rows.map(|row| Vector3::from(layer.positions.position(row)));
            let shortness = if fade_above > 0.0 {
                fade_above / (to - from).norm() as f32
            } else {
                1.0
            };
            let fade = shortness.powi(2).clamp(FAINTEST_LONG_STROKE, 1.0);
            let (width, [colour @ .., alpha]) = style.of_edge(&drawn.stats, edge.source, arc, 1.0);
            let density = f32::from(alpha) / 255.0 * (opacity * fade).min(1.0);
            let ink = |density: f32| {
                Ink(
                    mix([0; 3], colour, brightness),
                    self.strength * density / (density + HALF_COVER),
                )
            };
            figure
                .edges
                .push(Mark::Line([start, end], width, ink(density)));
            figure.edge_count += 1;
            if graph.is_directed() && opacity > FAINTEST_WITH_ARROWS {
                let head = arrow([start, end], radius, width);
                figure
                    .edges
                    .extend(head.map(|corners| Mark::Triangle(corners, ink(3.0 * density))));
            }
            figure.check_size()?;
        }
        Ok(())
    }
}

impl Figure {
    fn check_size(&self) -> Result<(), Error> {
        if self.nodes.len() + self.edge_count > MOST_MARKS {
            return Err(Error::FigureSize(MOST_MARKS));
        }
        Ok(())
    }
}

fn visibility(layer: &LayerData, projection: &ViewProjection) -> VisibilityFilter {
    let field = match &layer.colour_source {
        ColourSource::Scalar(field)
        | ColourSource::Categories(field, _)
        | ColourSource::Classes(field) => Some(field.clone()),
        ColourSource::Rgb(_) | ColourSource::Uniform(_) => None,
    };
    let mapping = &layer.colour_mapping;
    let positions = Some(layer.positions.clone());
    VisibilityFilter::from_parts(
        positions,
        projection.clip,
        field.zip(mapping.filter.clone()),
        mapping.map,
    )
    .among(layer.passing.clone())
}

fn own_colour(
    layer: &LayerData,
    prepared: &PreparedLayer,
    legend: Option<&Legend>,
    row: u32,
) -> [u8; 3] {
    match (&layer.colour_source, legend, &prepared.prepared.categories) {
        (ColourSource::Uniform(colour), ..) => *colour,
        (
            ColourSource::Scalar(field),
            Some(&Legend::Ramp {
                range: [low, high],
                map,
                ..
            }),
            _,
        ) => match field.number(row as usize) {
            value if value.is_nan() => MISSING_COLOUR,
            value if value == low && low == high => ramp(map, 0.5),
            value => ramp(map, (value - low) / (high - low)),
        },
        (.., Some(colours)) => colours[row as usize],
        _ => MISSING_COLOUR,
    }
}

/// The head of an edge, whose tip touches the disc at its end. A very short edge has none.
fn arrow(ends: [Place; 2], radius: f32, width: f32) -> Option<[Place; 3]> {
    let [start, end] = ends.map(nalgebra::Vector2::from);
    let back = (start - end).normalize();
    let length = (ARROW_LENGTH + 1.5 * width).min(0.4 * ((start - end).norm() - radius));
    let tip = end + back * radius;
    let base = tip + back * length;
    let aside = nalgebra::Vector2::new(-back.y, back.x) * (ARROW_SLOPE * length);
    (length >= 2.0).then(|| [tip, base + aside, base - aside].map(Place::from))
}

fn mix(from: [u8; 3], to: [u8; 3], share: f32) -> [u8; 3] {
    std::array::from_fn(|channel| {
        let [from, to] = [from[channel], to[channel]].map(f32::from);
        (from + (to - from) * share).round() as u8
    })
}
