//! Drawing a section's line, a click for each corner.

use eframe::egui::{Painter, Rect, Response, Shape, Stroke};
use nalgebra::Vector3;

use crate::app::paint::project;
use crate::app::state::{Mode, ViewState};
use crate::app::theme;
use crate::data::face_lists;
use crate::render::Pick;
use crate::scene::region::{SectionLine, round_below};
use crate::scene::{Action, RegionChange, Scene};

/// The sine of the flattest line of sight that still meets the ground at a sure place.
const FLATTEST: f64 = 0.1;

/// `pick` tells what is under the pointer.
pub fn click(
    response: &Response,
    view: &mut ViewState,
    scene: &Scene,
    pick: impl Fn() -> Option<Pick>,
) -> Option<Action> {
    let earlier = scene.region.section.as_ref();
    let so_far = earlier.filter(|_| view.extends_section);
    let mut corners = so_far.map_or_else(Vec::new, |line| line.corners.clone());
    if response.double_clicked() && corners.len() > 1 {
        view.mode = Mode::Pick;
        return None;
    }
    if !response.clicked() {
        return None;
    }
    let picked = pick().map(|pick| pick.position);
    let level = picked
        .or(corners.last().copied())
        .or(scene.bounds().map(|it| it.centre()))?;
    corners.push(under_pointer(response, scene, level).or(picked)?);
    view.extends_section = true;
    Some(Action::Region(RegionChange::SetSection(Some(
        SectionLine {
            corners,
            width: earlier.map_or_else(|| first_width(scene), |line| line.width),
            up: scene.camera.up,
        },
    ))))
}

/// At the height of `level`. A line may start between the points, or beside the cloud.
fn under_pointer(response: &Response, scene: &Scene, level: [f64; 3]) -> Option<[f64; 3]> {
    let camera = &scene.camera;
    let pixel = response.interact_pointer_pos()? - response.rect.min;
    let at =
        |depth| Vector3::from(camera.unproject(pixel.into(), depth, response.rect.size().into()));
    let near = at(camera.distance);
    let sight = (at(2.0 * camera.distance) - near).normalize();
    let up = camera.up.axis();
    let point = (near + sight * (level[up] - near[up]) / sight[up]).into();
    let is_sure = sight[up].abs() > FLATTEST && project(camera, response.rect, point).is_some();
    is_sure.then_some(point)
}

/// Wide enough for the sparsest cloud to draw a line.
fn first_width(scene: &Scene) -> f64 {
    let clouds = scene
        .sectioned_layers()
        .filter(|layer| face_lists(&layer.dataset).is_none());
    let spacings = clouds.filter_map(|layer| Some(layer.searcher().ok()?.spacing()));
    round_below(1.5 * spacings.reduce(f64::max).unwrap_or(1.0))
}

/// From the last corner to the pointer.
pub fn paint_next_leg(painter: &Painter, view: Rect, state: &ViewState, scene: &Scene) {
    let is_drawing = state.mode == Mode::Section && state.extends_section;
    let line = scene.region.section.as_ref().filter(|_| is_drawing);
    let last = line.and_then(|line| project(&scene.camera, view, *line.corners.last()?));
    if let Some(ends) = last.zip(
        painter
            .ctx()
            .pointer_hover_pos()
            .filter(|&at| view.contains(at)),
    ) {
        let stroke = Stroke::new(1.5, theme::colours().bright);
        painter.extend(Shape::dashed_line(&[ends.0, ends.1], stroke, 6.0, 4.0));
    }
}
