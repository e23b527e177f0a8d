//! Opens what does not fit in memory.

use std::sync::Arc;

use crate::data::memory::Budget;
use crate::data::{Dataset, Progress};
use crate::io::{self, Opening, Survey, Tiles};
use crate::scene::model::{Fingerprint, Origin, Reading, Stamp, numbered};

fn files_of(reading: &Reading, progress: &Progress) -> Result<io::Origin, io::Error> {
    if reading.chosen.is_empty() {
        return io::Origin::of(&reading.path, &reading.options, progress);
    }
    Ok(io::Origin::Tiles(Tiles {
        folder: reading.path.clone(),
        names: reading.chosen.clone(),
    }))
}

fn budget_of(reading: &Reading) -> Budget {
    reading
        .options
        .memory
        .unwrap_or_else(Budget::of_free_memory)
}

pub fn needs_streaming(reading: &Reading) -> bool {
    let files = files_of(reading, &Progress::default()).ok();
    let weight = files.and_then(|files| files.weigh(&reading.options));
    weight.is_some_and(|weight| !weight.fits(budget_of(reading)))
}

/// Gives the survey's sample, as the layer's first rows.
pub fn read(reading: &Reading, progress: &Progress) -> Result<(Dataset, Arc<Origin>), io::Error> {
    let files = files_of(reading, progress)?;
    let opening = Opening {
        options: reading.options.clone(),
        budget: budget_of(reading),
        allows_gaps: true,
        cache: None,
    };
    let survey = Survey::open(&files, &opening, progress)?;
    let dataset = numbered(survey.sample().clone());
    let mut origin = Origin::new(Some((reading.clone(), Stamp::of(files.paths()))), &dataset);
    if let io::Origin::Tiles(tiles) = files {
        // A scene stores nothing for the rows, so it holds whatever the tiles do.
        let unread = Fingerprint::of(&Dataset::default());
        origin.tiles = tiles.names.into_iter().map(|name| (name, unread)).collect();
    }
    origin.survey = Some(Arc::new(survey));
    Ok((dataset, Arc::new(origin)))
}
