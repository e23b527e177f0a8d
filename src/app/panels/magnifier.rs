//! The selection's neighbourhood, enlarged. In a dense scan it lies within a pixel of the click.
//!
//! The projection is parallel and turns with the camera, so the ball that holds the neighbours
//! keeps its shape.

use eframe::egui::{
    Align, Align2, CursorIcon, Id, Label, Layout, Pos2, Rect, RichText, Sense, Stroke, Ui,
    UiBuilder, Vec2, vec2,
};
use nalgebra::Vector3;

use crate::app::frame::FrameContext;
use crate::app::icons::Icon;
use crate::app::{format, theme};
use crate::scene::draw::{DROPPED_COLOUR, NEIGHBOUR_COLOUR, SELECTION_COLOUR};
use crate::scene::{Action, Ball, Task, ViewChange, spread_rows};

/// How near the pointer must be to a point, in points.
const REACH: f32 = 8.0;
/// Beyond this many, lines to the neighbours would hide them.
const MOST_SPOKES: usize = 128;
/// More than this would be one blot, and slow to paint.
const MOST_DOTS: usize = 8192;

struct Dot {
    row: u32,
    at: Pos2,
    /// From −1 at the front of the ball to 1 at its back.
    depth: f32,
}

pub fn show(ui: &mut Ui, id: Id, rect: Rect, frame: &mut FrameContext) {
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, theme::RADIUS, theme::colours().deep);
    let workspace = frame.workspace;
    let Some((selection, layer)) = workspace.scene.selected() else {
        return;
    };
    let Some(centre) = layer.position(selection.row).map(Vector3::from) else {
        return;
    };

    let rotation = workspace.scene.camera.rotation();
    let offset = |row| {
        Some((
            row,
            rotation * (Vector3::from(layer.position(row)?) - centre),
        ))
    };
    let furthest = selection
        .neighbours
        .last()
        .map_or(0.0, |&(_, distance)| distance);
    let ball = selection.ball.unwrap_or(Ball {
        radius: furthest,
        metric: workspace.settings.metric,
    });
    let reach = ball.radius.max(f64::MIN_POSITIVE);
    let radius = (rect.height() / 2.0 - 9.0).max(1.0);
    let dot = |(row, offset): (u32, Vector3<f64>)| {
        let unit = (offset / reach).cast::<f32>();
        Dot {
            row,
            at: rect.center() + vec2(unit.x, -unit.y) * radius,
            depth: unit.z.clamp(-1.0, 1.0),
        }
    };
    let [mut neighbours, dropped] = [&selection.neighbours, &selection.dropped].map(|rows| {
        spread_rows(rows.len(), MOST_DOTS)
            .filter_map(|place| offset(rows[place].0))
            .map(dot)
            .collect::<Vec<_>>()
    });
    neighbours.sort_by(|a, b| b.depth.total_cmp(&a.depth));
    let around = workspace
        .controllers
        .neighbours
        .surroundings
        .iter()
        .filter_map(|&row| offset(row))
        .map(dot);
    let around: Vec<_> = around.filter(|dot| rect.contains(dot.at)).collect();

    let size = (radius * 0.3 / ((neighbours.len() + dropped.len()) as f32).sqrt()).clamp(0.9, 3.2);
    let colour = theme::srgb(NEIGHBOUR_COLOUR);
    let wire_colour = if selection.ball.is_some() {
        theme::srgb(SELECTION_COLOUR).gamma_multiply(0.7)
    } else {
        theme::colours().hover
    };
    for wire in ball.wires(&rotation) {
        let ends = wire.ends.map(|end| dot((selection.row, rotation * end)).at);
        painter.line_segment(
            ends,
            Stroke::new(1.0, wire_colour.gamma_multiply(wire.strength)),
        );
    }
    for dot in &around {
        painter.circle_filled(
            dot.at,
            size * 0.65,
            theme::colours().muted.gamma_multiply(0.45),
        );
    }
    for dot in &dropped {
        painter.circle_stroke(
            dot.at,
            size * 0.8,
            Stroke::new(size.min(2.0) * 0.55, theme::srgb(DROPPED_COLOUR)),
        );
    }
    for dot in neighbours
        .iter()
        .filter(|_| neighbours.len() <= MOST_SPOKES)
    {
        painter.line_segment(
            [rect.center(), dot.at],
            Stroke::new(1.0, colour.gamma_multiply(0.4)),
        );
    }
    for dot in &neighbours {
        painter.circle_filled(
            dot.at,
            size * (1.0 - 0.2 * dot.depth),
            colour.gamma_multiply(0.85 - 0.15 * dot.depth),
        );
    }
    painter.circle(
        rect.center(),
        4.5,
        theme::srgb(SELECTION_COLOUR),
        Stroke::new(1.5, theme::colours().deep),
    );
    let caption = |align: Align2, text: String, colour| {
        painter.text(
            align.pos_in_rect(&rect.shrink2(vec2(7.0, 5.0))),
            align,
            text,
            theme::small(),
            colour,
        )
    };
    let unit = layer.spaces.measured().and_then(|it| layer.unit_in(it));
    caption(
        Align2::LEFT_BOTTOM,
        format!(
            "r = {}",
            format::length(format::significant(ball.radius, 3), unit)
        ),
        theme::colours().muted,
    );
    if selection.ball.is_some() {
        let [kept, lost] =
            [&selection.neighbours, &selection.dropped].map(|rows| format::grouped(rows.len()));
        if selection.dropped.is_empty() {
            caption(Align2::LEFT_TOP, format!("{kept} inside"), colour);
        } else {
            caption(
                Align2::LEFT_TOP,
                format!("\n{lost} dropped"),
                theme::srgb(DROPPED_COLOUR),
            );
            caption(Align2::LEFT_TOP, format!("{kept} kept"), colour);
        }
    }

    let (streams, layer_id) = (&workspace.controllers.streams, layer.id());
    let is_marked = streams.lacks_exact_neighbours(layer_id);
    if is_marked {
        let is_checking = workspace.is_running(&Task::Neighbours)
            || workspace.is_running(&Task::Check(layer_id))
            || streams.awaits_rows(layer_id);
        let text = if is_checking {
            "Still checking"
        } else {
            "Not checked"
        };
        let mark = Label::new(
            RichText::new(text)
                .small()
                .color(theme::srgb(SELECTION_COLOUR)),
        );
        let corner = UiBuilder::new().max_rect(rect.shrink2(vec2(7.0, 5.0)));
        ui.new_child(corner.layout(Layout::bottom_up(Align::Max)))
            .add(mark)
            .on_hover_text("These are the nearest of the points that have been read. A nearer one may yet turn up");
    }

    let response = ui
        .interact(rect, id, Sense::click_and_drag())
        .accessible_name("Magnified neighbourhood");
    let dots = || neighbours.iter().chain(&dropped).chain(&around);
    if response.dragged() {
        let mut camera = workspace.scene.camera;
        camera.orbit(response.drag_delta().into(), (rect.size() * 2.0).into());
        frame.emit(Action::View(ViewChange::Set(camera)));
    } else if let Some(pointer) = response.hover_pos() {
        let distance = |dot: &Dot| dot.at.distance(pointer);
        let nearest = dots()
            .filter(|dot| distance(dot) < REACH)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));
        if let Some(dot) = nearest {
            ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
            frame.highlighted = Some(dot.row);
            frame.actions.extend(
                response
                    .clicked()
                    .then_some(Action::GoTo(layer.id(), dot.row)),
            );
        }
    }
    if let Some(dot) = dots().find(|dot| Some(dot.row) == frame.highlighted) {
        painter.circle_stroke(
            dot.at,
            size + 3.0,
            Stroke::new(1.5, theme::colours().bright),
        );
        // It goes above any mark.
        let below = if is_marked { "\n" } else { "" };
        let label = layer.label_of(dot.row) + below;
        caption(Align2::RIGHT_BOTTOM, label, theme::colours().text);
    }

    let corner =
        Align2::RIGHT_TOP.align_size_within_rect(Vec2::splat(theme::ROW_HEIGHT), rect.shrink(3.0));
    if Icon::Fit
        .button(
            &mut ui.new_child(UiBuilder::new().max_rect(corner)),
            "Fly there (G)",
        )
        .clicked()
    {
        frame.emit(Action::View(ViewChange::FitSelection));
    }
}
