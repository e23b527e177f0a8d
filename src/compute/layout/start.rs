//! Lays out the levels that are too small to watch, on the CPU.

use std::sync::Arc;

use super::forces::Model;
use super::levels::Level;
use super::stage::Stage;
use super::{SMALL_LEVEL, Vector};
use crate::compute::{Device, Result, Run};
use crate::data::Progress;

/// Levels up to this size are laid out several times, and the trial with the shortest springs is
/// kept. One trial in twenty leaves a mesh twisted, which no finer level undoes.
const TINY_LEVEL: usize = 64;
const TRIALS: u64 = 4;

/// Takes those levels away, but never the first, and gives the positions of the finest of them.
pub fn positions(
    levels: &mut Vec<Arc<Level>>,
    model: Model,
    progress: &Progress,
) -> Result<Vec<Vector>> {
    let run = Run {
        device: Device::Cpu,
        progress: progress.part(),
    };
    let lay_out = |levels: &[Arc<Level>], mut positions: Vec<Vector>, trial| -> Result<_> {
        for level in levels.iter().rev() {
            let start = level.start(&positions, model.dim, trial);
            let mut stage = Stage::new(Arc::clone(level), start, model);
            stage.step_while(&run, 0.0, &|_| true)?;
            positions = stage.positions;
        }
        Ok(positions)
    };
    let mut take_up_to = |size| {
        let larger = levels.iter().rposition(|level| level.size() > size);
        levels.split_off(larger.unwrap_or(0) + 1)
    };
    let tiny = take_up_to(TINY_LEVEL);
    let small = take_up_to(SMALL_LEVEL);

    let mut best = (f32::INFINITY, vec![Vector::zeros()]);
    if let Some(finest) = tiny.first() {
        for trial in 0..TRIALS {
            let positions = lay_out(&tiny, vec![Vector::zeros()], trial)?;
            let length = finest.spring_length(&positions);
            if trial == 0 || length < best.0 {
                best = (length, positions);
            }
        }
    }
    lay_out(&small, best.1, 0)
}
