//! Benchmarks of drawing: a lit 1080p view of a coloured cloud, while the camera orbits it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::checks::inputs::Shape;
use crate::cli::{Context, Error, Result};
use crate::compute::search::{Index, Queries};
use crate::compute::{Device, Run};
use crate::data::{Attribute, Dataset, Progress, parallel};
use crate::render::{Renderer, Viewport};
use crate::scene::{Frame, Layer, Scene};

const VIEWPORT: Viewport = Viewport {
    size: [1920, 1080],
    pixels_per_point: 1.0,
};
const ASPECT: f64 = 16.0 / 9.0;
/// Radians between frames.
const TURN: f64 = 0.05;
/// The level of detail takes this many frames to settle, and a GPU to reach its speed.
const WARM_UP: usize = 12;
const FRAME_INTERVAL: Duration = Duration::from_millis(16);

pub struct FrameBench {
    pub name: String,
    shape: Shape,
    count: usize,
}

/// One frame's time and what it drew.
struct FrameSample {
    time: Duration,
    points: u64,
    passes: Vec<(&'static str, Duration)>,
}

pub fn benchmarks() -> Vec<FrameBench> {
    let of_size = |millions: usize| {
        let name = move |shape: Shape| format!("frame/{millions}M/{}", shape.name());
        Shape::STANDARD.map(|shape| FrameBench {
            name: name(shape),
            shape,
            count: millions * 1_000_000,
        })
    };
    [1, 10, 100].into_iter().flat_map(of_size).collect()
}

impl FrameBench {
    /// Lines for people, facts for programs, and whether the pictures were right.
    pub fn measure(&self, context: &Context, repeats: usize) -> Result<(String, Value, bool)> {
        let mut renderer = Renderer::headless()?;
        let mut scene = Scene::default();
        let backdrop = renderer.picture(&scene.draw_data(), VIEWPORT)?;
        let memory_before = resident_bytes();
        let cloud = self.cloud();
        let started = Instant::now();
        let layer = Layer::prepare(
            self.name.clone(),
            cloud,
            Frame::default(),
            &Progress::default(),
        );
        scene.add(layer.map_err(|cause| Error::unsuitable(self.name.as_ref(), cause.to_string()))?);
        scene.reset_view(ASPECT);
        // Far enough back that no turn takes a point out of view.
        scene.camera.distance *= 1.15;
        let [first_picture, all_points] = open(&mut renderer, &scene, started);

        let picture = renderer.picture(&scene.draw_data(), VIEWPORT)?;
        let covered = picture
            .rgba
            .chunks(4)
            .zip(backdrop.rgba.chunks(4))
            .filter(|(a, b)| a != b)
            .count();
        let covered = covered as f64 / (picture.rgba.len() / 4) as f64;
        drop(picture);

        renderer.time_passes();
        let mut orbit = |frames: usize, is_whole: bool| -> Result<Vec<FrameSample>> {
            let sample = |_| {
                scene.camera.yaw += TURN;
                let started = Instant::now();
                let frame = if is_whole {
                    renderer.render_whole(&scene.draw_data(), VIEWPORT)?
                } else {
                    renderer.render(&scene.draw_data(), VIEWPORT)
                };
                let time = started.elapsed();
                Ok(FrameSample {
                    time,
                    points: frame.points_drawn,
                    passes: renderer.pass_times().unwrap_or_default(),
                })
            };
            let mut samples = (0..frames).map(sample).collect::<Result<Vec<_>>>()?;
            samples.sort_by_key(|sample| sample.time);
            Ok(samples)
        };
        orbit(WARM_UP, false)?;
        let moving = orbit(4 * repeats, false)?;
        let whole = orbit(repeats, true)?;
        let error = match whole.iter().map(|sample| sample.points).min() {
            Some(fewest) if fewest < self.count as u64 => {
                Some(format!("only {fewest} points were drawn"))
            }
            _ if covered < 0.01 => Some("the picture is empty".to_owned()),
            _ => renderer.failure().map(ToString::to_string),
        };
        let slowest = &moving[moving.len() - 1];
        let moving = &moving[moving.len() / 2];
        let whole = &whole[whole.len() / 2];

        let index = scene.layers[0]
            .positions()
            .map(|points| Index::new(Arc::clone(points)));
        let on_host = |run: &Run| Run {
            device: Device::Cpu,
            ..run.clone()
        };
        context.watch(|run| {
            index
                .as_ref()
                .map(|index| index.knn(Queries::Rows(&[0]), 1, &on_host(run)))
                .transpose()
        })?;
        let drawing = renderer.device_bytes() as f64 / self.count as f64;
        // A software adapter's buffers are in the process too.
        let host = resident_bytes().saturating_sub(memory_before) as f64 / self.count as f64
            - if renderer.is_software() { drawing } else { 0.0 };

        let ms = |time: Duration| time.as_secs_f64() * 1e3;
        let passes = whole
            .passes
            .iter()
            .map(|&(name, time)| format!("{name} {:.2}", ms(time)));
        let lines = format!(
            "{} on {}: {}\n  whole frame {:.2} ms{}\n  moving frame {:.2} ms with {} points, at most {:.2} ms\n  \
             first picture after {:.0} ms, and all points after {:.0} ms\n  bytes a point: {drawing:.1} of drawing buffers, {host:.1} on the host with an index",
            self.name,
            renderer.adapter(),
            error
                .as_ref()
                .map_or_else(|| "checked".to_owned(), |error| format!("WRONG: {error}")),
            ms(whole.time),
            passes
                .reduce(|all, pass| format!("{all}, {pass}"))
                .map_or_else(String::new, |all| format!(" ({all})")),
            ms(moving.time),
            indicatif::HumanCount(moving.points),
            ms(slowest.time),
            ms(first_picture),
            ms(all_points),
        );
        let passes: Value = whole
            .passes
            .iter()
            .map(|&(name, time)| (name, ms(time)))
            .collect();
        let facts = json!({
            "name": self.name, "adapter": renderer.adapter(), "whole_ms": ms(whole.time), "passes_ms": passes,
            "moving_ms": ms(moving.time), "slowest_moving_ms": ms(slowest.time), "moving_points": moving.points,
            "first_picture_ms": ms(first_picture), "preparation_ms": ms(all_points),
            "drawing_bytes_a_point": drawing, "host_bytes_a_point": host,
            "covered": covered, "fault": error,
        });
        Ok((lines, facts, error.is_none()))
    }

    fn cloud(&self) -> Dataset {
        let positions = self.shape.cloud::<f32>(self.count, 1);
        let channel = |(axis, name)| {
            let level = |row| (160.0 + 90.0 * (9.0 * positions.get(row, axis)).sin()) as u8;
            Attribute::new(name, parallel::collect(self.count, level))
        };
        let attributes = ["red", "green", "blue"]
            .into_iter()
            .enumerate()
            .map(channel)
            .collect();
        Dataset {
            attributes,
            ..Dataset::cloud(positions)
        }
    }
}

/// Draws frames as the window does. Gives the times of the first one with any points, and of the first
/// that had all of them to draw from.
fn open(renderer: &mut Renderer, scene: &Scene, started: Instant) -> [Duration; 2] {
    let mut first_picture = None;
    loop {
        let frame = renderer.render(&scene.draw_data(), VIEWPORT);
        let time = started.elapsed();
        if frame.points_drawn > 0 {
            first_picture.get_or_insert(time);
        }
        if !frame.preparing {
            return [first_picture.unwrap_or(time), time];
        }
        std::thread::sleep(FRAME_INTERVAL);
    }
}

fn resident_bytes() -> u64 {
    let Ok(own) = sysinfo::get_current_pid() else {
        return 0;
    };
    let mut system = System::new();
    let memory = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, memory);
    system.process(own).map_or(0, |process| process.memory())
}
