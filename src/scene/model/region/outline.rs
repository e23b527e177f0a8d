//! A shape drawn on the view, and the points that lie behind it.

use nalgebra::Vector3;

use crate::scene::Camera;

/// A lasso has hundreds of sides, and a point meets only those in its band.
const BANDS: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    pub camera: Camera,
    /// Of the view, in the unit of the corners.
    pub size: [f32; 2],
    /// From the view's top left. The last is joined to the first.
    pub corners: Vec<[f32; 2]>,
}

impl Outline {
    /// Tells whether a position appears inside, at any depth. Where the outline crosses itself, any
    /// loop counts.
    pub(crate) fn test(&self) -> impl Fn([f64; 3]) -> bool + Sync {
        let corners: Vec<_> = self
            .corners
            .iter()
            .map(|corner| corner.map(f64::from))
            .collect();
        let heights = || corners.iter().map(|corner| corner[1]);
        let (top, bottom) = (
            heights().fold(f64::MAX, f64::min),
            heights().fold(f64::MIN, f64::max),
        );
        let band_of =
            move |y: f64| (((y - top) / (bottom - top) * BANDS as f64) as usize).min(BANDS - 1);
        let mut bands = vec![Vec::new(); BANDS];
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            for band in &mut bands[band_of(from[1].min(to[1]))..=band_of(from[1].max(to[1]))] {
                band.push((from, to));
            }
        }

        let camera = self.camera;
        let [width, height] = self.size.map(f64::from);
        let rotation = camera.rotation();
        let focal_length = camera.focal_length(self.size[1]);
        move |position| {
            let view = rotation * (Vector3::from(position) - Vector3::from(camera.target));
            let depth = view.z + camera.distance;
            let scale = focal_length / camera.spread(depth);
            let (x, y) = (width / 2.0 + view.x * scale, height / 2.0 - view.y * scale);
            let turn = |&(from, to): &([f64; 2], [f64; 2])| {
                let crosses = (from[1] <= y) != (to[1] <= y);
                let is_crossed =
                    crosses && x < from[0] + (y - from[1]) / (to[1] - from[1]) * (to[0] - from[0]);
                i32::from(is_crossed) * if from[1] < to[1] { 1 } else { -1 }
            };
            depth > camera.near()
                && (top..=bottom).contains(&y)
                && bands[band_of(y)].iter().map(turn).sum::<i32>() != 0
        }
    }
}
