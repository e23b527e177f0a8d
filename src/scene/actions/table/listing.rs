//! The lines that the table shows, in their order, and the job that makes them.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::review::{self, VOTERS};
use super::{Lines, Sheet, TableSettings};
use crate::compute::search::{Metric, Queries, Search};
use crate::compute::{Device, Run};
use crate::data::{NONE, Neighbours, Progress};
use crate::io::{self, Output, TableColumn};
use crate::scene::error::{ActionError, JobError};
use crate::scene::model::region::{RowSet, VisibilityFilter};
use crate::scene::model::{Layer, LayerId};

type Result<T> = std::result::Result<T, JobError>;

pub struct Listing {
    pub layer: LayerId,
    /// Those that it was made with.
    pub settings: TableSettings,
    pub sheet: Arc<Sheet>,
    /// The sheet's line at each place, unless all are there in their own order.
    order: Option<Vec<u32>>,
    /// The first place that is about each row, or [`NONE`], unless each row is at its own.
    places: Option<Vec<u32>>,
}

impl Listing {
    pub fn len(&self) -> usize {
        self.order.as_ref().map_or(self.sheet.len, Vec::len)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The sheet's line at a place.
    pub fn line(&self, place: usize) -> usize {
        self.order.as_ref().map_or(place, |it| it[place] as usize)
    }

    /// The rows that the line at a place is about: one, or the two of a pair.
    pub fn rows_at(&self, place: usize) -> impl Iterator<Item = u32> {
        self.sheet.rows_of(self.line(place))
    }

    /// The first place that is about a row.
    pub fn place_of(&self, row: u32) -> Option<usize> {
        let place = match &self.places {
            Some(places) => *places.get(row as usize)?,
            None => row,
        };
        Some(place as usize).filter(|&place| place < self.len())
    }

    /// Made with the listing, so that no frame has to search it.
    fn with_places(mut self, row_count: usize) -> Self {
        if self.order.is_some() || !self.sheet.ends.is_empty() {
            let mut places = vec![NONE; row_count];
            for place in (0..self.len()).rev() {
                for row in self.rows_at(place) {
                    places[row as usize] = place as u32;
                }
            }
            self.places = Some(places);
        }
        self
    }

    pub(super) fn write(&self, path: &Path, progress: &Progress) -> Result<()> {
        let columns = self.sheet.columns.iter().map(|column| {
            let cells = column.clone().for_export();
            TableColumn {
                name: &column.name,
                is_text: !cells.is_numeric(),
                cell: Box::new(move |place| cells.text(self.line(place))),
            }
        });
        let output = Output::for_table(path, [])?;
        let columns = Vec::from_iter(columns);
        Ok(io::write_table(&output, &columns, self.len(), progress)?)
    }
}

/// All that a job needs to make a listing.
pub(super) struct ListingRequest {
    pub layer: Layer,
    pub settings: TableSettings,
    pub filter: VisibilityFilter,
    pub selected: Option<Arc<RowSet>>,
    pub metric: Metric,
    pub device: Device,
    /// These two are filled by the first job that needs them, and shared with the later ones.
    pub sheet: Arc<OnceLock<Arc<Sheet>>>,
    pub nearest: Arc<OnceLock<Neighbours>>,
}

impl ListingRequest {
    pub fn run(self, progress: &Progress) -> Result<Listing> {
        let sheet = filled(&self.sheet, || Ok(Arc::new(self.make_sheet(progress)?)))?;
        let mut order = self.kept_lines(sheet, progress)?;
        let sort = self.settings.sort.as_ref();
        if let Some((sort, column)) = sort.and_then(|it| Some((it, sheet.column(&it.column)?))) {
            progress.begin("Sorting", 0);
            let lines = order.unwrap_or_else(|| (0..sheet.len as u32).collect());
            order = Some(column.sorted(&lines, sort.descends));
        }
        let listing = Listing {
            layer: self.layer.id(),
            settings: self.settings.clone(),
            sheet: Arc::clone(sheet),
            order,
            places: None,
        };
        Ok(listing.with_places(self.layer.dataset.len()))
    }

    fn make_sheet(&self, progress: &Progress) -> Result<Sheet> {
        let layer = &self.layer;
        let nearest = || filled(&self.nearest, || self.search(progress));
        Ok(match self.settings.lines {
            Lines::Rows => Sheet::of_rows(layer),
            Lines::Edges => Sheet::of_edges(layer)?,
            Lines::Duplicates => {
                review::duplicates(layer, nearest()?, self.metric, self.settings.limit)
            }
            Lines::Doubts => {
                let classes = layer.classes().ok_or(ActionError::NoClasses)?;
                review::doubts(layer, nearest()?, classes)
            }
        })
    }

    fn search(&self, progress: &Progress) -> Result<Neighbours> {
        let features = self.layer.spaces.features();
        let index = features.ok_or(ActionError::NoFeatures)?.index()?;
        let search = Search {
            metric: self.metric,
            ..Queries::All.into()
        };
        let run = Run {
            device: self.device,
            progress: progress.clone(),
        };
        Ok(index.knn(search, VOTERS, &run)?.value)
    }

    /// A pair passes the filters if both of its rows do, and is selected if either is.
    fn kept_lines(&self, sheet: &Sheet, progress: &Progress) -> Result<Option<Vec<u32>>> {
        let passes = self.filter.row_test();
        let rows = |line| sheet.rows_of(line).map(|row| row as usize);
        let kept = match &self.selected {
            Some(selected) => {
                let is_selected = |line| rows(line).any(|row| selected.contains(row));
                RowSet::of(sheet.len, progress, &is_selected)?
            }
            None if self.filter.is_open() => return Ok(None),
            None => RowSet::of(sheet.len, progress, &|line| rows(line).all(&passes))?,
        };
        Ok(Some(kept.rows()))
    }
}

fn filled<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = make()?;
    Ok(cell.get_or_init(|| value))
}
