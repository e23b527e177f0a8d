//! A flat view as SVG: the renderer's figure, and what egui would paint over it. Text stays text.

use std::io::{BufWriter, Result, Write};

use eframe::egui::epaint::{ColorMode, RectShape, TextShape};
use eframe::egui::{Color32, Mesh, Pos2, Shape, Stroke};

use crate::app::theme;
use crate::io::to_xml;
use crate::render::Backdrop;
use crate::render::figure::{Figure, Ink, Mark, Node};
use crate::scene::Scene;

pub const NOT_FLAT: &str =
    "SVG is for a flat view of a graph or of features. Choose a 2-D layout, or save a PNG.";
/// A node with a smaller radius has no rim.
const SMALLEST_RIMMED: f32 = 3.0;

pub struct Svg {
    pub figure: Figure,
    pub overlays: Vec<Shape>,
    pub backdrop: Backdrop,
    /// What it measures at its natural size.
    pub pixels: [u32; 2],
}

impl Svg {
    /// The scene gives each node its title.
    pub fn write(&self, scene: &Scene, out: impl Write) -> Result<()> {
        let out = &mut BufWriter::new(out);
        let Self { figure, .. } = self;
        let ([width, height], [right, bottom]) = (self.pixels, figure.size);
        writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {right} {bottom}" font-family="Inter, Helvetica, Arial, sans-serif" stroke-linecap="round">"#
        )?;
        let backdrop = paint("fill", Ink(self.backdrop.colour(), 1.0));
        writeln!(
            out,
            r#"<rect id="backdrop" width="{right}" height="{bottom}"{backdrop}/>"#
        )?;
        group(out, "edges", &figure.edges, mark)?;
        group(out, "nodes", &figure.nodes, |out, it| node(out, it, scene))?;
        group(out, "highlights", &figure.highlights, mark)?;
        group(out, "labels", &self.overlays, shape)?;
        writeln!(out, "</svg>")?;
        out.flush()
    }
}

fn group<T>(
    out: &mut dyn Write,
    id: &str,
    items: &[T],
    write: impl Fn(&mut dyn Write, &T) -> Result<()>,
) -> Result<()> {
    writeln!(out, r#"<g id="{id}">"#)?;
    items.iter().try_for_each(|item| write(out, item))?;
    writeln!(out, "</g>")
}

fn node(out: &mut dyn Write, node: &Node, scene: &Scene) -> Result<()> {
    let &Node {
        centre: [x, y],
        radius,
        ..
    } = node;
    let fill = paint("fill", Ink(node.colour, 1.0));
    let rim = if radius < SMALLEST_RIMMED {
        String::new()
    } else {
        outline(0.8, Ink(node.colour.map(|level| level / 4 * 3), 1.0))
    };
    let title = scene
        .layer(node.layer)
        .map(|layer| to_xml(&layer.label_of(node.row)));
    let title = title.unwrap_or_default();
    writeln!(
        out,
        r#"<circle cx="{x:.2}" cy="{y:.2}" r="{radius:.2}"{fill}{rim}><title>{title}</title></circle>"#
    )
}

fn mark(out: &mut dyn Write, mark: &Mark) -> Result<()> {
    match *mark {
        Mark::Line([[x1, y1], [x2, y2]], width, ink) => {
            let outline = outline(width, ink);
            writeln!(
                out,
                r#"<line x1="{x1:.2}" y1="{y1:.2}" x2="{x2:.2}" y2="{y2:.2}"{outline}/>"#
            )
        }
        Mark::Disc(centre, radius, ink) => circle(out, centre, radius, &paint("fill", ink)),
        Mark::Ring(centre, radius, width, ink) => circle(
            out,
            centre,
            radius,
            &format!(r#" fill="none"{}"#, outline(width, ink)),
        ),
        Mark::Triangle(corners, ink) => {
            path(out, &corners.map(Pos2::from), true, &paint("fill", ink))
        }
    }
}

fn shape(out: &mut dyn Write, painted: &Shape) -> Result<()> {
    match painted {
        Shape::Vec(shapes) => shapes.iter().try_for_each(|it| shape(out, it)),
        Shape::Circle(it) => circle(out, it.center.into(), it.radius, &style(it.fill, it.stroke)),
        Shape::LineSegment { points, stroke } => {
            path(out, points, false, &style(Color32::TRANSPARENT, *stroke))
        }
        Shape::Path(it) => {
            let stroke = match it.stroke.color {
                ColorMode::Solid(colour) => Stroke::new(it.stroke.width, colour),
                ColorMode::UV(_) => Stroke::NONE,
            };
            path(out, &it.points, it.closed, &style(it.fill, stroke))
        }
        Shape::Rect(it) => rectangle(out, it),
        Shape::Text(it) => text(out, it),
        Shape::Mesh(it) => mesh(out, it),
        // No overlay paints the other kinds.
        _ => Ok(()),
    }
}

fn circle(out: &mut dyn Write, [x, y]: [f32; 2], radius: f32, style: &str) -> Result<()> {
    writeln!(
        out,
        r#"<circle cx="{x:.2}" cy="{y:.2}" r="{radius:.2}"{style}/>"#
    )
}

fn path(out: &mut dyn Write, points: &[Pos2], is_closed: bool, style: &str) -> Result<()> {
    let element = if is_closed { "polygon" } else { "polyline" };
    let points = Vec::from_iter(points.iter().map(|at| format!("{:.2},{:.2}", at.x, at.y)));
    writeln!(out, r#"<{element} points="{}"{style}/>"#, points.join(" "))
}

fn rectangle(out: &mut dyn Write, shape: &RectShape) -> Result<()> {
    let (Pos2 { x, y }, [width, height]) = (shape.rect.min, <[f32; 2]>::from(shape.rect.size()));
    let (rounding, style) = (shape.corner_radius.nw, style(shape.fill, shape.stroke));
    writeln!(
        out,
        r#"<rect x="{x:.2}" y="{y:.2}" width="{width:.2}" height="{height:.2}" rx="{rounding}"{style}/>"#
    )
}

/// An overlay's text has one font and one colour.
fn text(out: &mut dyn Write, shape: &TextShape) -> Result<()> {
    let galley = &shape.galley;
    let Some(format) = galley.job.sections.first().map(|section| &section.format) else {
        return Ok(());
    };
    let own = Some(format.color).filter(|&colour| colour != Color32::PLACEHOLDER);
    let fill = paint(
        "fill",
        ink(shape
            .override_text_color
            .or(own)
            .unwrap_or(shape.fallback_color)),
    );
    let size = format.font_id.size;
    let is_strong = format.font_id.family == theme::strong().family;
    let weight = if is_strong {
        r#" font-weight="600""#
    } else {
        ""
    };
    for row in &galley.rows {
        let Some(first) = row.glyphs.first() else {
            continue;
        };
        let Pos2 { x, y } = shape.pos + row.pos.to_vec2() + first.pos.to_vec2();
        let is_whole = galley.rows.len() == 1 && !galley.elided;
        let text = to_xml(&if is_whole {
            galley.text().to_owned()
        } else {
            row.text()
        });
        writeln!(
            out,
            r#"<text x="{x:.2}" y="{y:.2}" font-size="{size}"{weight}{fill}>{text}</text>"#
        )?;
    }
    Ok(())
}

/// A legend's ramp, in flat strips. Their outlines close the seams between them.
fn mesh(out: &mut dyn Write, mesh: &Mesh) -> Result<()> {
    mesh.triangles().try_for_each(|corners| {
        let vertices = corners.map(|corner| mesh.vertices[corner as usize]);
        let colour = vertices[0].color;
        path(
            out,
            &vertices.map(|vertex| vertex.pos),
            true,
            &style(colour, Stroke::new(0.5, colour)),
        )
    })
}

fn style(fill: Color32, stroke: Stroke) -> String {
    let fill = paint("fill", ink(fill));
    if stroke.is_empty() {
        fill
    } else {
        fill + &outline(stroke.width, ink(stroke.color))
    }
}

fn outline(width: f32, ink: Ink) -> String {
    format!(r#"{} stroke-width="{width:.2}""#, paint("stroke", ink))
}

/// The attributes of a `fill` or a `stroke`.
fn paint(property: &str, Ink([red, green, blue], opacity): Ink) -> String {
    let colour = format!(r##" {property}="#{red:02x}{green:02x}{blue:02x}""##);
    match opacity {
        ..=0.0 => format!(r#" {property}="none""#),
        1.0.. => colour,
        _ => format!(r#"{colour} {property}-opacity="{opacity:.3}""#),
    }
}

fn ink(colour: Color32) -> Ink {
    let [colour @ .., alpha] = colour.to_srgba_unmultiplied();
    Ink(colour, f32::from(alpha) / 255.0)
}
