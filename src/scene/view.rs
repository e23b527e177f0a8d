//! Moves the camera: at once under the mouse, and by a short flight otherwise, so that users keep their bearings.

use super::camera::Side;
use super::region::{Backlog, Clip};
use super::{Camera, ColourBy, LayerId, Scene, Up, Workspace};

const FLIGHT_SECONDS: f64 = 0.45;
/// How much further back than a tight fit the camera stops at a neighbourhood, to show what lies around it.
const NEIGHBOURHOOD_MARGIN: f64 = 2.2;
/// Enough of the walks' steps to frame them.
const MOST_STEPS_FRAMED: usize = 20_000;

#[derive(Clone, Copy, Debug)]
pub enum ViewChange {
    /// The view now has this width over height.
    Resize(f64),
    Set(Camera),
    /// Centres a position, and orbits around it from now on.
    Pivot([f64; 3]),
    /// Frames the visible layers, as far as they are not clipped.
    Fit,
    /// Shows a layer and frames it.
    FitLayer(LayerId),
    /// Frames the walks if there are any, or else the selection and its neighbours.
    FitSelection,
    From(Side),
    SetOrthographic(bool),
    SetUp(Up),
}

pub(super) struct View {
    aspect: f64,
    flight: Option<Flight>,
    /// A layer being laid out, which stays framed until the user moves the camera.
    followed: Option<LayerId>,
    pub backlog: Backlog,
}

struct Flight {
    from: Camera,
    to: Camera,
    progress: f64,
}

impl Default for View {
    fn default() -> Self {
        Self { aspect: 1.0, flight: None, followed: None, backlog: Backlog::default() }
    }
}

impl View {
    pub fn is_flying(&self) -> bool {
        self.flight.is_some()
    }

    pub fn follow(&mut self, layer: LayerId) {
        self.flight = None;
        self.followed = Some(layer);
    }

    fn stop(&mut self) {
        self.flight = None;
        self.followed = None;
    }
}

impl Scene {
    /// Frames the visible layers from a camera's direction, as far as they are not clipped.
    pub fn fitted_to_clip(&self, mut camera: Camera, aspect: f64) -> Camera {
        if self.region.shown().is_none() {
            return self.fitted(camera, aspect);
        }
        camera.fit_points(&self.clipped_corners(), aspect);
        camera
    }

    /// The corners of what the clip leaves of each visible layer's box.
    pub fn clipped_corners(&self) -> Vec<[f64; 3]> {
        let clip = self.region.shown().unwrap_or(Clip::EVERYTHING);
        let parts = self.visible_layers().filter_map(|layer| Some(clip.intersection(layer.bounds()?.into())));
        parts.filter(|part| !part.is_empty()).flat_map(|part| part.corners()).collect()
    }
}

impl Workspace {
    pub(super) fn change_view(&mut self, change: ViewChange) {
        let mut goal = self.scene.camera;
        match change {
            ViewChange::Resize(aspect) => self.view.aspect = aspect,
            ViewChange::Set(camera) => {
                self.view.stop();
                self.scene.camera = camera;
            }
            ViewChange::Pivot(point) => {
                goal.set_pivot(point);
                self.fly_to(goal);
            }
            ViewChange::Fit => self.fly_to(self.scene.fitted_to_clip(goal, self.view.aspect)),
            ViewChange::FitLayer(id) => {
                let Some(layer) = self.scene.layer(id) else { return };
                if !layer.visible {
                    self.bring_forward(id);
                    return self.frame_new_layer();
                }
                goal.fit_points(layer.outline(), self.view.aspect);
                self.fly_to(goal);
            }
            ViewChange::FitSelection => self.fit_selection(),
            ViewChange::From(side) => {
                goal.look_from(side);
                self.fly_to(self.scene.fitted_to_clip(goal, self.view.aspect));
            }
            ViewChange::SetOrthographic(orthographic) => {
                self.scene.camera.orthographic = orthographic;
                self.view.flight.iter_mut().for_each(|flight| flight.to.orthographic = orthographic);
            }
            ViewChange::SetUp(up) => {
                self.view.stop();
                // Heights are about to be those along another axis.
                let looks = self.scene.layers.iter_mut().map(|layer| &mut layer.appearance);
                for look in looks.filter(|look| look.colour_by == ColourBy::Height && up != goal.up) {
                    (look.range, look.filter) = (None, None);
                }
                self.scene.camera.up = up;
                self.scene.reset_view(self.view.aspect);
            }
        }
    }

    /// A layer by itself is seen from the direction that suits it; one that joins others leaves the direction alone.
    pub(super) fn frame_new_layer(&mut self) {
        self.view.stop();
        // A clip that was made for other layers must not hide all of this one.
        let bounds = self.active_layer().and_then(|layer| layer.bounds()).map(Clip::from);
        let region = &mut self.scene.region;
        if region.shown().is_some_and(|clip| bounds.is_none_or(|bounds| clip.intersection(bounds).is_empty())) {
            (region.clip, region.slice) = (None, None);
        }
        let visible: Vec<_> = self.scene.visible_layers().collect();
        if let [layer] = visible[..] {
            self.scene.camera.up = Up::suited_to(layer.outline());
            self.scene.reset_view(self.view.aspect);
        } else {
            self.scene.fit(self.view.aspect);
        }
    }

    pub(super) fn keep_framed(&mut self, layer: LayerId) {
        if self.view.followed == Some(layer) && self.scene.layer(layer).is_some_and(|layer| layer.visible) {
            self.scene.reset_view(self.view.aspect);
        }
    }

    /// Centres a point of a cloud. A graph or a projection is read as a whole, so it moves only for a row out of sight.
    pub(super) fn bring_into_view(&mut self, id: LayerId, row: u32) {
        let Some((layer, point)) = self.scene.layer(id).and_then(|layer| Some((layer, layer.position(row)?))) else {
            return;
        };
        let size = [self.view.aspect as f32, 1.0];
        let inside =
            |(pixel, _): ([f32; 2], f64)| (0..2).all(|axis| (0.03..0.97).contains(&(pixel[axis] / size[axis])));
        let is_read_whole = layer.is_graph() || layer.is_projected();
        if !(is_read_whole && self.scene.camera.project(point, size).is_some_and(inside)) {
            self.fly_to(Camera { target: point, ..self.scene.camera });
        }
    }

    pub(super) fn fit_selection(&mut self) {
        let Some((selection, layer)) = self.selected() else { return };
        let (rows, margin): (Vec<_>, _) = match &self.scene.playback {
            Some(playback) => {
                let nodes = &playback.walks.nodes;
                (nodes.iter().copied().step_by(nodes.len() / MOST_STEPS_FRAMED + 1).collect(), 1.15)
            }
            None => {
                let margin = if layer.is_graph() { 1.15 } else { NEIGHBOURHOOD_MARGIN };
                (selection.neighbours.iter().chain(&selection.by_features).map(|&(row, _)| row).collect(), margin)
            }
        };
        let mut points: Vec<_> =
            rows.into_iter().chain([selection.row]).filter_map(|row| layer.position(row)).collect();
        if let (Some(ball), Some(centre), None) = (selection.ball, layer.position(selection.row), &self.scene.playback)
        {
            let wires = ball.wires(&self.scene.camera.rotation());
            points.extend(wires.iter().map(|wire| std::array::from_fn(|axis| centre[axis] + wire.ends[0][axis])));
        }
        self.fly_to_points(&points, margin);
    }

    /// Stops `margin` times as far back as a tight fit would.
    pub(super) fn fly_to_points(&mut self, points: &[[f64; 3]], margin: f64) {
        let mut goal = self.scene.camera;
        goal.fit_points(points, self.view.aspect);
        if points.iter().any(|point| *point != points[0]) {
            goal.distance *= margin;
        }
        self.fly_to(goal);
    }

    pub(super) fn advance_flight(&mut self, seconds: f64) {
        let Some(flight) = &mut self.view.flight else { return };
        flight.progress += seconds / FLIGHT_SECONDS;
        if flight.progress < 1.0 {
            let eased = flight.progress.powi(2) * (3.0 - 2.0 * flight.progress);
            self.scene.camera = flight.from.towards(&flight.to, eased);
        } else {
            self.scene.camera = flight.to;
            self.view.flight = None;
        }
    }

    fn fly_to(&mut self, goal: Camera) {
        self.view.followed = None;
        self.view.flight = Some(Flight { from: self.scene.camera, to: goal, progress: 0.0 });
    }
}
