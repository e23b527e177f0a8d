//! A layout or a projection in turns, each of which ends with positions to show.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::compute::layout::Layout;
use crate::compute::project::Umap;
use crate::compute::{Backend, Phase, Result, Run, Timed, Timings};
use crate::data::{Dataset, Matrix};
use crate::scene::jobs::Measurement;
use crate::scene::model::{Positions, Searcher};

/// No faster than this, so that a small graph unfolds visibly instead of jumping into place.
const STEPS_A_SECOND: f64 = 300.0;
/// Turns lengthen between these as the layout ages: nodes move less by then, and a slow frame must
/// not hold it up.
const SHORTEST_TURN: Duration = Duration::from_millis(30);
const LONGEST_TURN: Duration = Duration::from_secs(2);

pub enum Method {
    Forces(Box<Layout>),
    Umap(Box<Umap>),
    Pca(Matrix),
}

/// A layout between its turns.
pub struct LayoutRun {
    method: Method,
    /// Present if the positions are a feature matrix's projection, which can be searched.
    projected: Option<Dataset>,
    started: Instant,
    timings: Timings,
    /// The operator's remarks, such as why it left the GPU.
    pub notes: Vec<String>,
}

/// What one turn gives.
pub struct Turn {
    pub run: LayoutRun,
    pub positions: Positions,
    pub searcher: Option<Searcher>,
    pub has_left_gpu: bool,
}

impl LayoutRun {
    pub fn new(method: Timed<Method>, projected: Option<Dataset>) -> Self {
        Self {
            method: method.value,
            projected,
            started: Instant::now(),
            timings: method.timings,
            notes: Vec::new(),
        }
    }

    /// Leaves a pause out of its age.
    pub fn postpone(&mut self, pause: Duration) {
        self.started += pause;
    }

    pub fn is_at_rest(&self) -> bool {
        match &self.method {
            Method::Forces(layout) => layout.is_at_rest(),
            Method::Umap(umap) => umap.is_at_rest(),
            Method::Pca(_) => true,
        }
    }

    pub fn take_turn(mut self, run: &Run) -> Result<Turn> {
        run.progress.check()?;
        let started = self.started;
        let end = Instant::now() + (started.elapsed() / 3).clamp(SHORTEST_TURN, LONGEST_TURN);
        let goes_on = |steps: u32| {
            let is_ahead = f64::from(steps) > started.elapsed().as_secs_f64() * STEPS_A_SECOND;
            !is_ahead && Instant::now() < end
        };
        let steps = match &mut self.method {
            Method::Forces(layout) => layout.step_while(run, &goes_on)?,
            Method::Umap(umap) => umap.step_while(run, &goes_on)?,
            Method::Pca(_) => Timings::new(Backend::Cpu),
        };
        let has_left_gpu = (self.timings.backend, steps.backend) == (Backend::Cuda, Backend::Cpu);
        self.timings.add(&steps);
        for note in run.progress.take_notes() {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        let is_moving = !self.is_at_rest();
        let (positions, searcher) = self.timings.measure(Phase::Other, || {
            let matrix = Arc::new(match &self.method {
                Method::Forces(layout) => layout.positions(),
                Method::Umap(umap) => umap.positions(),
                Method::Pca(positions) => positions.clone(),
            });
            let searcher = |dataset| Searcher::new(Arc::clone(&matrix), dataset);
            let searcher = self.projected.as_ref().map(searcher);
            (Positions::new(matrix).moving(is_moving), searcher)
        });
        Ok(Turn {
            run: self,
            positions,
            searcher,
            has_left_gpu,
        })
    }

    /// Says where the layout ran, and why. A PCA has no steps to time.
    pub fn measurement(self) -> Option<Measurement> {
        let title = match &self.method {
            Method::Forces(layout) => format!("Layout, {} steps", layout.steps()),
            Method::Umap(umap) => format!("UMAP, {} epochs", umap.steps()),
            Method::Pca(_) => return None,
        };
        Some(Measurement {
            title,
            timings: self.timings,
            comparison: None,
            notes: self.notes,
        })
    }
}
