//! Moves the camera by short flights, so that users keep their bearings.

use super::region::Clip;
use super::{Camera, Layer, LayerId, Scene, Up};

const FLIGHT_SECONDS: f64 = 0.45;
/// How much further back than a tight fit the camera stops at a neighbourhood, to show what lies
/// around it.
const NEIGHBOURHOOD_MARGIN: f64 = 2.2;
/// The same for walks, and for a node with its edges.
const TIGHT_MARGIN: f64 = 1.15;
/// The same for walks on a surface, whose shape shows only from further back.
const SURFACE_MARGIN: f64 = 1.45;
/// Enough of the walks' steps to frame them.
const MOST_STEPS_FRAMED: usize = 20_000;

/// The shape of the viewport, and where the camera is going.
pub struct View {
    /// Width over height.
    pub aspect: f64,
    flight: Option<Flight>,
    /// A layer being laid out, which stays framed until the user moves the camera.
    followed: Option<LayerId>,
}

struct Flight {
    from: Camera,
    to: Camera,
    progress: f64,
}

impl Default for View {
    fn default() -> Self {
        Self {
            aspect: 1.0,
            flight: None,
            followed: None,
        }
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

    pub fn stop(&mut self) {
        self.flight = None;
        self.followed = None;
    }

    pub fn jump_to(&mut self, scene: &mut Scene, camera: Camera) {
        self.stop();
        scene.camera = camera;
    }

    pub fn fly_to(&mut self, scene: &Scene, goal: Camera) {
        self.followed = None;
        self.flight = Some(Flight {
            from: scene.camera,
            to: goal,
            progress: 0.0,
        });
    }

    /// Centres a position, and orbits around it from now on.
    pub fn fly_to_pivot(&mut self, scene: &Scene, point: [f64; 3]) {
        let mut goal = scene.camera;
        goal.set_pivot(point);
        self.fly_to(scene, goal);
    }

    /// Frames the visible layers, as far as they are not clipped.
    pub fn fly_to_all(&mut self, scene: &Scene) {
        self.fly_to(scene, scene.fitted_to_clip(scene.camera, self.aspect));
    }

    /// Stops `margin` times as far back as a tight fit would.
    pub fn fly_to_points(&mut self, scene: &Scene, points: &[[f64; 3]], margin: f64) {
        self.fly_to_points_from(scene, scene.camera, points, margin);
    }

    /// The same, from the direction of `goal`.
    fn fly_to_points_from(
        &mut self,
        scene: &Scene,
        mut goal: Camera,
        points: &[[f64; 3]],
        margin: f64,
    ) {
        goal.fit_points(points, self.aspect);
        if points.iter().any(|point| *point != points[0]) {
            goal.distance *= margin;
        }
        self.fly_to(scene, goal);
    }

    /// Frames the walks if there are any, or else the selection and its neighbours.
    pub fn fly_to_selection(&mut self, scene: &Scene) {
        let Some((selection, layer)) = scene.selected() else {
            return;
        };
        let (rows, margin): (Vec<_>, _) = match &scene.playback {
            Some(playback) => {
                let nodes = &playback.walks.nodes;
                (
                    nodes
                        .iter()
                        .copied()
                        .step_by(nodes.len() / MOST_STEPS_FRAMED + 1)
                        .collect(),
                    TIGHT_MARGIN,
                )
            }
            None => {
                let margin = if layer.is_graph() {
                    TIGHT_MARGIN
                } else {
                    NEIGHBOURHOOD_MARGIN
                };
                (selection.all_neighbours().collect(), margin)
            }
        };
        let rows = rows.into_iter().chain([selection.row]);
        let mut points: Vec<_> = rows.filter_map(|row| layer.position(row)).collect();
        if let (Some(ball), Some(centre), None) = (
            selection.ball,
            layer.position(selection.row),
            &scene.playback,
        ) {
            let wires = ball.wires(&scene.camera.rotation());
            points.extend(
                wires
                    .iter()
                    .map(|wire| std::array::from_fn(|axis| centre[axis] + wire.ends[0][axis])),
            );
        }
        if scene.playback.is_some() && !layer.is_graph() && !layer.is_projected() {
            let mut goal = scene.camera;
            goal.face(&points);
            self.fly_to_points_from(scene, goal, &points, SURFACE_MARGIN);
        } else {
            self.fly_to_points(scene, &points, margin);
        }
    }

    /// Centres a point of a cloud. A graph or a projection is read as a whole, so it moves only for
    /// a row out of sight.
    pub fn bring_into_view(&mut self, scene: &Scene, id: LayerId, row: u32) {
        let Some(layer) = scene.layer(id) else { return };
        let Some(point) = layer.position(row) else {
            return;
        };
        let size = [self.aspect as f32, 1.0];
        let is_inside = |(pixel, _): ([f32; 2], f64)| {
            (0..2).all(|axis| (0.03..0.97).contains(&(pixel[axis] / size[axis])))
        };
        let is_read_whole = layer.is_graph() || layer.is_projected();
        if !(is_read_whole && scene.camera.project(point, size).is_some_and(is_inside)) {
            self.fly_to(
                scene,
                Camera {
                    target: point,
                    ..scene.camera
                },
            );
        }
    }

    /// A layer by itself is seen from the direction that suits it; one that joins others leaves the
    /// direction alone.
    pub fn frame_new_layer(&mut self, scene: &mut Scene) {
        self.stop();
        // A clip that was made for other layers must not hide all of this one.
        let bounds = scene
            .active_layer()
            .and_then(|layer| layer.bounds())
            .map(Clip::from);
        let hides_all =
            |clip: Clip| bounds.is_none_or(|bounds| clip.intersection(bounds).is_empty());
        if scene.region.shown().is_some_and(hides_all) {
            scene.region.clip = None;
            scene.region.slice = None;
        }
        let visible: Vec<_> = scene.visible_layers().collect();
        if let [layer] = visible[..] {
            scene.camera.up = Up::suited_to(layer.outline());
            scene.reset_view(self.aspect);
        } else {
            scene.fit(self.aspect);
        }
        scene.fit_bulk(self.aspect);
        // A streamed layer's first points may lie along one side of it.
        let corners = scene.active_layer().and_then(Layer::survey_corners);
        if let Some(corners) = corners.filter(|_| scene.visible_layers().count() == 1) {
            scene.camera.fit_points(&corners, self.aspect);
        }
    }

    pub fn keep_framed(&self, scene: &mut Scene, layer: LayerId) {
        if self.followed == Some(layer) && scene.layer(layer).is_some_and(|layer| layer.visible) {
            scene.reset_view(self.aspect);
        }
    }

    pub fn set_orthographic(&mut self, scene: &mut Scene, orthographic: bool) {
        scene.camera.orthographic = orthographic;
        if let Some(flight) = &mut self.flight {
            flight.to.orthographic = orthographic;
        }
    }

    pub fn advance(&mut self, scene: &mut Scene, seconds: f64) {
        let Some(flight) = &mut self.flight else {
            return;
        };
        flight.progress += seconds / FLIGHT_SECONDS;
        if flight.progress < 1.0 {
            let eased = flight.progress.powi(2) * (3.0 - 2.0 * flight.progress);
            scene.camera = flight.from.towards(&flight.to, eased);
        } else {
            scene.camera = flight.to;
            self.flight = None;
        }
    }
}
