//! The button at the foot of the view that plays walks from the selection.

use eframe::egui::{
    Align2, Area, Context, Id, Order, Rect, Role, Sense, Stroke, StrokeKind, Ui, WidgetInfo, vec2,
};

use crate::app::frame::FrameContext;
use crate::app::icons::Icon;
use crate::app::state::{Mode, Tab};
use crate::app::{keys, theme};
use crate::scene::Task;

const HEIGHT: f32 = 32.0;
/// Above the scale bar.
const LIFT: f32 = 46.0;
const PADDING: f32 = 14.0;
const ICON_WIDTH: f32 = 18.0;

/// Returns what it covers. It keeps out of the way of the other tools.
pub fn show(context: &Context, frame: &mut FrameContext, view: Rect) -> Option<Rect> {
    let workspace = frame.workspace;
    let (_, layer) = workspace.scene.selected()?;
    if layer.survey().is_some() {
        return None;
    }
    let is_exploring = frame.window.view.mode == Mode::Pick && frame.window.tab == Tab::Neighbours;
    let is_building = workspace.is_running(&Task::Graph(layer.id()));
    let is_awaited = is_building && frame.window.tab == Tab::Walks && layer.graph.is_none();
    // A table leaves a view so low that the button would cover the rows.
    let has_room = workspace.controllers.table.settings().is_none();
    if workspace.is_walking() || !layer.visible || !has_room || !(is_exploring || is_awaited) {
        return None;
    }
    let label = if is_awaited {
        "Joining the points…"
    } else {
        "Play walks from here"
    };
    let area = Area::new(Id::unique("invitation"))
        .order(Order::Background)
        .fade_in(false)
        .enabled(!is_awaited)
        .pivot(Align2::CENTER_BOTTOM)
        .fixed_pos(view.center_bottom() - vec2(0.0, LIFT))
        .show(context, |ui| button(ui, label));
    if area.inner {
        keys::PLAY.run(context, frame);
    }
    Some(area.response.rect)
}

/// Returns whether it was clicked.
fn button(ui: &mut Ui, label: &str) -> bool {
    let colours = theme::colours();
    let text = ui
        .painter()
        .layout_no_wrap(label.to_owned(), theme::strong(), colours.bright);
    let size = vec2(ICON_WIDTH + text.size().x + 2.0 * PADDING, HEIGHT);
    let (rect, response) = ui.allocate_exact_size(size, Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), label));
    let is_lit = response.hovered() || response.has_focus();
    let outline = Stroke::new(if is_lit { 2.0 } else { 1.0 }, colours.accent);
    let painter = ui.painter();
    painter.rect(
        rect,
        HEIGHT / 2.0,
        colours.accent_fill,
        outline,
        StrokeKind::Inside,
    );
    let start = rect.left_center() + vec2(PADDING, 0.0);
    Icon::Play.paint(painter, start + vec2(5.0, 0.0), colours.bright);
    let corner = start + vec2(ICON_WIDTH, -text.size().y / 2.0);
    painter.galley(corner, text, colours.bright);
    let tooltip = format!(
        "Random walks from the selection ({})",
        keys::PLAY.keys(ui.ctx())
    );
    response.on_hover_text(tooltip).clicked()
}
