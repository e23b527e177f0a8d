//! One level on its way to rest, on either device.

use std::sync::Arc;

use super::forces::{Forces, Model};
use super::levels::Level;
use super::{SMALL_LEVEL, Vector, cpu, cuda};
use crate::compute::{Phase, Result, Run, Timed};
use crate::data::Progress;

/// The steps of a large level and of a small one, where they cost little and undo more folds.
const FEWEST_STEPS: u32 = 100;
pub const MOST_STEPS: u32 = 300;
/// The longest move of a first step, against the layout's radius.
const FIRST_LIMIT: f32 = 0.2;

pub struct Stage {
    level: Arc<Level>,
    forces: Forces,
    dim: usize,
    pub positions: Vec<Vector>,
    /// The nodes that stay where they are, in ascending order.
    pub held: Vec<u32>,
    steps: u32,
    /// The device that took the last step also has the nodes' speeds.
    on_cpu: Option<cpu::Simulation>,
    on_gpu: Option<cuda::Simulation>,
}

impl Stage {
    pub fn new(level: Arc<Level>, positions: Vec<Vector>, model: Model) -> Self {
        Self {
            positions,
            forces: Forces::of(&level, model),
            level,
            dim: model.dim,
            held: Vec::new(),
            steps: 0,
            on_cpu: None,
            on_gpu: None,
        }
    }

    /// In the units of the progress bar.
    pub fn work_of(level: &Level) -> u64 {
        u64::from(steps_of(level)) * level.size() as u64
    }

    pub fn work_left(&self) -> u64 {
        Self::work_of(&self.level) - u64::from(self.steps) * self.level.size() as u64
    }

    pub fn is_at_rest(&self) -> bool {
        self.steps == steps_of(&self.level)
    }

    /// Takes a step, and more while `goes_on` allows, and counts them. If that fails, the positions
    /// are as they were.
    pub fn step_while(
        &mut self,
        run: &Run,
        core_seconds: f64,
        goes_on: &dyn Fn(u32) -> bool,
    ) -> Result<Timed<u32>> {
        let (on_cpu, on_gpu) = (self.on_cpu.take(), self.on_gpu.take());
        let (level, progress) = (&self.level, &run.progress);
        let is_small = level.size() <= SMALL_LEVEL;
        let moved = run.dispatch(
            if is_small { 0.0 } else { core_seconds },
            |timings| {
                timings.measure(Phase::Query, || {
                    let mut simulation =
                        on_cpu.unwrap_or_else(|| cpu::Simulation::new(level, &self.held));
                    let mut positions = self.positions.clone();
                    let steps = self.take_steps(progress, goes_on, &mut |limit| {
                        simulation.step(level, self.forces, &mut positions, limit);
                        Ok(())
                    })?;
                    Ok((steps, positions, Some(simulation), None))
                })
            },
            |gpu, timings| {
                let simulation = match on_gpu {
                    Some(simulation) => simulation,
                    None => cuda::Simulation::new(
                        gpu,
                        level,
                        &self.positions,
                        &self.held,
                        self.dim,
                        timings,
                    )?,
                };
                let steps = gpu.measure(timings, Phase::Query, || {
                    self.take_steps(progress, goes_on, &mut |limit| {
                        simulation.step(self.forces, limit, progress)
                    })
                })?;
                let positions = gpu.measure(timings, Phase::Download, || simulation.positions())?;
                Ok((steps, positions, None, Some(simulation)))
            },
        )?;
        Ok(moved.map(|(steps, positions, on_cpu, on_gpu)| {
            self.steps += steps;
            self.positions = positions;
            (self.on_cpu, self.on_gpu) = (on_cpu, on_gpu);
            steps
        }))
    }

    /// `step` is given the longest move that it may make.
    fn take_steps(
        &self,
        progress: &Progress,
        goes_on: &dyn Fn(u32) -> bool,
        step: &mut dyn FnMut(f32) -> Result<()>,
    ) -> Result<u32> {
        let all = steps_of(&self.level);
        let mut taken = 0;
        while self.steps + taken < all && (taken == 0 || goes_on(taken)) {
            // The limit shrinks to nothing, so the last steps come to rest and do not just stop.
            let remaining = 1.0 - (self.steps + taken) as f32 / all as f32;
            step(FIRST_LIMIT * remaining.powi(3))?;
            taken += 1;
            progress.advance(self.level.size() as u64)?;
        }
        Ok(taken)
    }
}

fn steps_of(level: &Level) -> u32 {
    let steps = (20_000 / level.size().isqrt()) as u32;
    steps.clamp(FEWEST_STEPS, MOST_STEPS)
}
