//! The selection's neighbours, among all of a survey's rows.

use std::sync::Arc;

use super::{Stream, Streams};
use crate::compute::search::Neighbourhood;
use crate::compute::search::streamed::{Neighbour, StreamedSearch};
use crate::compute::{self, Device, Run};
use crate::data::{Matrix, Progress};
use crate::geo::Conversion;
use crate::io::{Extract, Survey};
use crate::scene::actions::neighbours::{Query, surrounding_count};
use crate::scene::context::Context;
use crate::scene::error::JobError;
use crate::scene::jobs::Task;
use crate::scene::model::{Ball, Layer, LayerId};

/// By the rows' numbers in the survey.
pub struct Found {
    row: u64,
    query: Query,
    /// The neighbours, then those that a cap dropped, and then the surroundings.
    nearest: Vec<Neighbour>,
    kept: usize,
    inside: usize,
    /// All of those rows, and the selected one.
    pub extract: Extract,
}

impl Stream {
    pub(super) fn follow_selection(&mut self, cx: &mut Context, layer: &Layer) {
        let id = layer.id();
        let selection = cx.scene.selection.as_ref().filter(|it| it.layer == id);
        let (Some(selection), Some(searcher)) = (selection, &layer.spaces.main) else {
            self.asked.update(None);
            self.neighbourhood = None;
            return;
        };
        let query = Query::of(cx.settings, layer, searcher);
        // Until then, the radius suits only the sample.
        if cx.settings.by_radius && layer.as_opened.is_none() && !self.is_paused {
            return;
        }
        let row = layer.row_number(selection.row);
        let faults = self.gaps_told + self.wrong_told;
        if !self
            .asked
            .update(Some((row, cx.scene.selections_made, query, faults)))
        {
            return;
        }
        let centre = searcher.whole().points().select(&[selection.row]);
        let (survey, conversion) = (Arc::clone(&self.survey), layer.frame.conversion.clone());
        let search = move |progress: &Progress| loop {
            // A tile that fails becomes a gap, which the next try goes round.
            let gaps = survey.gaps().len();
            match Found::of(row, &centre, query, &survey, conversion.as_ref(), progress) {
                Err(_) if survey.gaps().len() > gaps => {}
                found => return found,
            }
        };
        // It would keep the cores from the click.
        cx.jobs.cancel_task(&Task::Overview(id));
        let title = "Reading the neighbours";
        cx.request_for(
            Task::Neighbours,
            title,
            search,
            move |this: &mut Streams, cx, found| {
                if let Some(stream) = this.0.get_mut(&id) {
                    stream.neighbourhood = Some(found);
                    if !stream.show_neighbourhood(cx, id) {
                        cx.jobs.cancel_task(&Task::Show(id));
                        stream.is_stale = true;
                    }
                }
                Ok(())
            },
        );
    }

    /// Gives the selection its neighbours. False if the layer lacks some of their rows.
    pub(super) fn show_neighbourhood(&self, cx: &mut Context, id: LayerId) -> bool {
        let Some((found, (selection, layer))) =
            self.neighbourhood.as_ref().zip(cx.scene.selected())
        else {
            return true;
        };
        if layer.id() != id || layer.row_number(selection.row) != found.row {
            return true;
        }
        let placed = |it: &Neighbour| Some((layer.place_of_row(it.row)?, it.distance));
        let Some(nearest) = found.nearest.iter().map(placed).collect::<Option<Vec<_>>>() else {
            return false;
        };
        if let Some(selection) = &mut cx.scene.selection {
            let metric = found.query.metric;
            selection.neighbours = nearest[..found.kept].to_vec();
            selection.dropped = nearest[found.kept..found.inside].to_vec();
            selection.ball = match found.query.neighbourhood {
                Neighbourhood::Radius { radius, .. } => Some(Ball { radius, metric }),
                Neighbourhood::Knn(_) => None,
            };
        }
        true
    }
}

impl Found {
    fn of(
        row: u64,
        centre: &Matrix,
        query: Query,
        survey: &Survey,
        conversion: Option<&Conversion>,
        progress: &Progress,
    ) -> Result<Self, JobError> {
        let cloud = survey.searched(conversion).ok_or(
            "A streamed layer is searched only in its own projected system. Load a region of it first.",
        )?;
        // One query is never worth a transfer.
        let run = Run {
            device: Device::Cpu,
            progress: progress.clone(),
        };
        let others = |neighbourhood| -> compute::Result<_> {
            let search = StreamedSearch {
                cloud: &cloud,
                neighbourhood,
                metric: query.metric,
            };
            let mut list = search.find(centre, &run)?.value.lists.remove(0);
            list.retain(|it| it.row != row);
            Ok(list)
        };
        let inside = match query.neighbourhood {
            Neighbourhood::Knn(k) => k,
            Neighbourhood::Radius { radius, .. } => {
                others(Neighbourhood::Radius { radius, cap: None })?.len()
            }
        };
        let nearest = others(Neighbourhood::Knn(inside + surrounding_count(inside) + 1))?;
        let inside = inside.min(nearest.len());
        let mut rows = Vec::from_iter(nearest.iter().map(|it| it.row).chain([row]));
        rows.sort_unstable();
        let extract = survey.rows(&rows, progress)?;
        if nearest
            .iter()
            .any(|it| extract.rows.binary_search(&it.row).is_err())
        {
            return Err("A tile could not be read.".into());
        }
        Ok(Self {
            row,
            query,
            kept: inside.min(query.neighbourhood.most().unwrap_or(inside)),
            inside,
            nearest,
            extract,
        })
    }

    pub(super) fn surroundings_in(&self, layer: &Layer) -> Vec<u32> {
        let beyond = self.nearest[self.inside..].iter();
        beyond.filter_map(|it| layer.place_of_row(it.row)).collect()
    }
}
