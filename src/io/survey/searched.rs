//! A survey as searches see it.

use std::sync::Arc;

use super::Survey;
use super::tile::Reader;
use crate::data::memory::Budget;
use crate::data::{Bounds, Chunked, Chunking, Dataset, Matrix, Progress, ReadError, parallel};
use crate::geo::Conversion;
use crate::io::Error;

/// A [`Survey`] in the frame in which it is measured. Tiles that are known gaps hold nothing.
pub struct SearchedSurvey<'a> {
    survey: &'a Survey,
    conversion: Option<&'a Conversion>,
    is_gap: Vec<bool>,
    /// By chunk, if the conversion projects.
    projected_bounds: Vec<Bounds>,
}

impl Survey {
    /// `None` if the conversion does more than change units, since a box would not stay one.
    pub fn searched<'a>(
        &'a self,
        conversion: Option<&'a Conversion>,
    ) -> Option<SearchedSurvey<'a>> {
        let mut is_gap = vec![false; self.chunking.chunk_count()];
        for gap in self.gaps() {
            is_gap[gap.chunks].fill(true);
        }
        (!conversion.is_some_and(Conversion::projects)).then(|| SearchedSurvey {
            survey: self,
            conversion: conversion.filter(|it| !it.is_identity()),
            is_gap,
            projected_bounds: Vec::new(),
        })
    }

    /// The same for any conversion. One that projects takes a pass over the points, for their boxes.
    pub fn searched_in<'a>(
        &'a self,
        conversion: Option<&'a Conversion>,
        progress: &Progress,
    ) -> Result<SearchedSurvey<'a>, ReadError> {
        if let Some(searched) = self.searched(conversion) {
            return Ok(searched);
        }
        let mut searched = self.searched(None).expect("nothing is projected");
        searched.conversion = conversion;
        progress.begin("Projecting", self.chunking.chunk_count() as u64);
        searched.projected_bounds = parallel::try_map(0..self.chunking.chunk_count(), |chunk| {
            let bounds = searched.points(chunk, progress)?.bounds();
            progress.advance(1)?;
            Ok::<_, ReadError>(bounds.unwrap_or(Bounds::EMPTY))
        })?;
        Ok(searched)
    }
}

impl SearchedSurvey<'_> {
    pub fn is_gap(&self, chunk: usize) -> bool {
        self.is_gap[chunk]
    }

    /// As if all chunks but the marked ones were gaps.
    pub fn only(&self, is_marked: &[bool]) -> Self {
        let chunks = self.is_gap.iter().zip(is_marked);
        Self {
            is_gap: chunks
                .map(|(&is_gap, &is_marked)| is_gap || !is_marked)
                .collect(),
            projected_bounds: self.projected_bounds.clone(),
            ..*self
        }
    }
}

impl From<Error> for ReadError {
    fn from(error: Error) -> Self {
        if error.is_cancelled() {
            crate::data::Cancelled.into()
        } else {
            Self::Failed(error.to_string())
        }
    }
}

impl Chunked for SearchedSurvey<'_> {
    fn chunking(&self) -> &Chunking {
        &self.survey.chunking
    }

    fn budget(&self) -> Budget {
        self.survey.budget
    }

    fn is_f32(&self) -> bool {
        self.survey.is_f32() && self.conversion.is_none()
    }

    fn bounds(&self, chunk: usize) -> Bounds {
        let own = self.survey.bounds(chunk);
        match self.conversion {
            _ if self.is_gap[chunk] || own == Bounds::EMPTY => Bounds::EMPTY,
            None => own,
            Some(conversion) if conversion.projects() => self.projected_bounds[chunk],
            Some(conversion) => {
                let mut bounds = Bounds::EMPTY;
                bounds.include(conversion.point(own.min));
                bounds.include(conversion.point(own.max));
                bounds
            }
        }
    }

    fn points(&self, chunk: usize, progress: &Progress) -> Result<Matrix, ReadError> {
        let points = self.survey.points(chunk, &progress.part())?;
        Ok(match self.conversion {
            Some(conversion) => Arc::unwrap_or_clone(conversion.positions(&Arc::new(points))),
            None => points,
        })
    }

    fn dataset(&self, chunk: usize, progress: &Progress) -> Result<Dataset, ReadError> {
        let cloud = self.survey.read_chunk(chunk, progress)?;
        Ok(match self.conversion {
            Some(conversion) => conversion.apply(&cloud),
            None => cloud,
        })
    }

    fn sample(&self) -> &Dataset {
        match &self.survey.tiles[0].reader {
            Reader::Loaded(cloud) => cloud,
            _ => &self.survey.sample.cloud,
        }
    }
}
