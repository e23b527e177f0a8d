//! The steps from a command's points to its report.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;

use super::batches::Batching;
use super::report::{Clock, Report, timed};
use super::search::Side;
use super::{Context, Result};
use crate::compute::search::{Index, Metric, Queries, Search};
use crate::compute::{self, Run, Timed};
use crate::data::{Dataset, Neighbours, Progress};
use crate::geo::Measured;
use crate::io::{self, Output, Searched};

/// A command whose inputs have been read.
pub struct Pipeline<'a> {
    pub path: PathBuf,
    /// As it was read, for writing.
    pub dataset: Dataset,
    /// The same in the frame that `index` is in.
    pub measured: Measured,
    pub index: Index,
    pub metric: Metric,
    pub queries: Option<Side>,
    pub output: Option<Output>,
    pub clock: Clock,
    pub context: &'a Context,
}

impl<'a> Pipeline<'a> {
    pub fn new(
        path: PathBuf,
        dataset: Dataset,
        measured: Measured,
        index: Index,
        output: Option<Output>,
        clock: Clock,
        context: &'a Context,
    ) -> Self {
        Self {
            path,
            dataset,
            measured,
            index,
            metric: Metric::L2,
            queries: None,
            output,
            clock,
            context,
        }
    }

    /// Keeps to the file's whole numbers called `batch`, unless other batches were given.
    pub fn use_own_batches(&mut self) -> Result<()> {
        let own = self
            .dataset
            .attribute("batch")
            .filter(|batch| batch.values.is_whole());
        if own.is_some() && self.index.batches().is_none() {
            let batches = Batching::Ids(Path::new("batch")).read(
                &self.dataset,
                &self.path,
                None,
                &Progress::default(),
            )?;
            self.index = Index::batched(Arc::clone(self.index.points()), batches)?;
        }
        Ok(())
    }

    /// Reads a further input.
    pub fn read<T>(
        &mut self,
        read: impl FnOnce(&Progress) -> std::result::Result<T, io::Error>,
    ) -> Result<T> {
        Ok(timed(&mut self.clock.read, || {
            self.context.watch(|run| read(&run.progress))
        })?)
    }

    pub fn compute<T>(
        &mut self,
        work: impl FnOnce(&Index, Search, &Run) -> compute::Result<Timed<T>>,
    ) -> Result<Timed<T>> {
        let search = Search {
            queries: self
                .queries
                .as_ref()
                .map_or(Queries::All, |side| Queries::Points(&side.rows)),
            metric: self.metric,
            batches: self.queries.as_ref().and_then(|side| side.batches.as_ref()),
        };
        Ok(self
            .context
            .watch(|run| timed(&mut self.clock.compute, || work(&self.index, search, run)))?)
    }

    pub fn write(
        &mut self,
        write: impl FnOnce(&Output, &Dataset, &Progress) -> std::result::Result<(), io::Error>,
    ) -> Result<()> {
        let Some(output) = &self.output else {
            return Ok(());
        };
        let write = |run: &Run| write(output, &self.dataset, &run.progress);
        Ok(timed(&mut self.clock.write, || self.context.watch(write))?)
    }

    pub fn write_neighbours(&mut self, found: &Neighbours, is_flat: bool) -> Result<()> {
        // Queries that share a file with the points must share their system too.
        let in_own_system =
            |side: &Side| match (&self.measured.conversion, &side.measured.conversion) {
                (Some(own), other)
                    if other
                        .as_ref()
                        .is_none_or(|other| other.from() != own.from()) =>
                {
                    own.inverse().apply(&side.measured.dataset)
                }
                _ => side.dataset.clone(),
            };
        let queries = self.queries.as_ref().map(in_own_system);
        self.write(|output, points, progress| {
            io::write_neighbours(
                output,
                Searched {
                    points,
                    queries: queries.as_ref(),
                    found,
                    is_flat,
                },
                progress,
            )
        })
    }

    /// Prints what was done. `details` are lines of text that follow the summary.
    pub fn report(
        self,
        summary: String,
        details: &[String],
        mut facts: serde_json::Value,
        timings: compute::Timings,
    ) -> Result<()> {
        facts["points"] = json!(self.dataset.len());
        if let Some(unit) = self.measured.unit() {
            facts["unit"] = json!(unit.to_string());
        }
        Report {
            summary,
            details,
            facts,
            output: self.output.as_ref(),
            clock: self.clock,
            timings,
        }
        .print(self.context)
    }
}
