//! What the tools draw over the view: marked points, picked pairs and an audit's mismatches and ties.

use eframe::egui::{Align2, Color32, Painter, Pos2, Rect, Shape, Stroke, vec2};

use crate::app::paint::{project, tag};
use crate::app::{format, theme};
use crate::scene::{Layer, Pairs, Workspace, spread_rows};
use crate::tools::audit::{Finding, Kind};

/// More lines than this would only fill the view.
const MOST_FINDINGS: usize = 2000;
/// Above the axes and the legend, and out of the way of notices.
const CAPTION_HEIGHT: f32 = 124.0;
const MARK: Color32 = Color32::from_rgb(255, 64, 64);
const PAIR: Color32 = Color32::from_rgb(255, 200, 60);
/// Sets a mark off from any picture.
const RIM: Color32 = Color32::from_black_alpha(200);

fn colour(kind: Kind) -> Color32 {
    match kind {
        Kind::Wrong => Color32::from_rgb(255, 105, 97),
        Kind::Missing => Color32::from_rgb(255, 200, 60),
        Kind::AcrossBatches => Color32::from_rgb(240, 130, 255),
        Kind::SelfLoop => Color32::from_rgb(255, 160, 90),
        Kind::Repeat => Color32::from_rgb(180, 160, 255),
        Kind::Tie | Kind::NearTie | Kind::Capped => Color32::from_rgb(110, 220, 150),
    }
}

/// A kind's colour, for text in a panel.
pub fn ink(kind: Kind) -> Color32 {
    let colour = colour(kind);
    theme::ink([colour.r(), colour.g(), colour.b()])
}

struct Canvas<'a> {
    painter: &'a Painter,
    view: Rect,
    workspace: &'a Workspace,
}

pub fn paint(painter: &Painter, view: Rect, workspace: &Workspace) {
    let canvas = Canvas {
        painter,
        view,
        workspace,
    };
    let tools = &workspace.controllers.tools;
    if let Some(pairs) = &tools.pairs {
        canvas.pairs(pairs);
    }
    let Some(layer) = workspace.active_layer().filter(|layer| layer.visible) else {
        return;
    };
    let (marked, _) = tools.marks(&workspace.scene);
    for at in marked.iter().filter_map(|&row| canvas.place(layer, row)) {
        painter.circle(at, 2.2, MARK, Stroke::new(0.7, RIM));
    }
    let Some(inspection) = &tools.inspection else {
        return;
    };
    match inspection.current().filter(|finding| {
        workspace
            .scene
            .selected()
            .is_some_and(|(at, _)| at.row == finding.centre)
    }) {
        Some(finding) => _ = canvas.current(layer, finding),
        None => {
            let listed = inspection.listed();
            for place in spread_rows(listed.len(), MOST_FINDINGS) {
                canvas.edge(layer, &listed[place], 1.5);
            }
        }
    }
}

impl Canvas<'_> {
    /// Unless the point is clipped away.
    fn place(&self, layer: &Layer, row: u32) -> Option<Pos2> {
        let scene = &self.workspace.scene;
        let point = layer
            .position(row)
            .filter(|&point| scene.region.shown().is_none_or(|clip| clip.contains(point)))?;
        project(&scene.camera, self.view, point)
    }

    fn pairs(&self, pairs: &Pairs) {
        let layers = pairs.layers.map(|id| self.workspace.scene.layer(id));
        // Once the scan has given way to its aligned layer, the pairs have done their work.
        if !pairs.is_picking && layers[0].is_none_or(|scan| !scan.visible) {
            return;
        }
        for (place, &row) in pairs.rows.iter().enumerate() {
            if let Some(at) = layers[place % 2]
                .filter(|layer| layer.visible)
                .and_then(|layer| self.place(layer, row))
            {
                let number = (place / 2 + 1).to_string();
                self.painter.circle(at, 3.0, PAIR, Stroke::new(1.0, RIM));
                self.painter
                    .circle(at - vec2(0.0, 15.0), 9.0, PAIR, Stroke::new(1.0, RIM));
                self.painter.text(
                    at - vec2(0.0, 15.0),
                    Align2::CENTER_CENTER,
                    number,
                    theme::strong(),
                    Color32::BLACK,
                );
            }
        }
        if let Some(layer) = layers[pairs.rows.len() % 2].filter(|_| pairs.is_picking) {
            let what = if pairs.rows.len().is_multiple_of(2) {
                "a place"
            } else {
                "the same place"
            };
            self.caption(format!(
                "Pair {}: click {what} on {}",
                pairs.rows.len() / 2 + 1,
                layer.name
            ));
        }
    }

    /// A line that ends in a ring at the neighbour. It is dashed if the edge is not in the list.
    fn edge(&self, layer: &Layer, finding: &Finding, width: f32) -> Option<Pos2> {
        let ends = [
            self.place(layer, finding.centre)?,
            self.place(layer, finding.neighbour)?,
        ];
        let stroke = Stroke::new(width, colour(finding.kind));
        let rim = Stroke::new(width + 2.0, RIM);
        self.painter.line_segment(ends, rim);
        if finding.kind == Kind::Missing {
            // An end just in front of the eye lies very far off screen, and dashes all the way
            // would never finish.
            let dash = (ends[0].distance(ends[1]) / 100.0).max(3.0 * width);
            self.painter
                .extend(Shape::dashed_line(&ends, stroke, dash, 0.7 * dash));
        } else {
            self.painter.line_segment(ends, stroke);
        }
        let radius = width
            * if finding.centre == finding.neighbour {
                5.0
            } else {
                3.0
            };
        self.painter.circle_stroke(ends[1], radius - 1.0, rim);
        self.painter.circle_stroke(ends[1], radius, stroke);
        Some(ends[1])
    }

    fn current(&self, layer: &Layer, finding: &Finding) -> Option<()> {
        let unit = layer.unit_of_audit();
        let [distance, limit] = [finding.distance, finding.limit]
            .map(|value| format::length(format::significant(value, 5), unit));
        let meaning = finding.kind.meaning();
        self.caption(format!(
            "{meaning}. It is {distance} from point {}, whose neighbours end at {limit}.",
            finding.centre
        ));
        let end = self.edge(layer, finding, 3.0)?;
        tag(
            self.painter,
            end + vec2(16.0, -12.0),
            format!("{} {}", finding.kind.name(), finding.neighbour),
            ink(finding.kind),
        );
        Some(())
    }

    fn caption(&self, text: String) {
        let width = self
            .painter
            .layout_no_wrap(text.clone(), theme::small(), Color32::PLACEHOLDER)
            .size()
            .x;
        let corner = self.view.center_bottom()
            - vec2(
                width.min(self.view.width() - 56.0) / 2.0 + 8.0,
                CAPTION_HEIGHT,
            );
        tag(self.painter, corner, text, theme::colours().bright);
    }
}
