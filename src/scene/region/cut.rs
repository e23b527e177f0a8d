//! New layers from some of a layer's points. The source stays as it is.

use std::sync::Arc;

use super::{RowSet, Sieve};
use crate::data::{Progress, subset};
use crate::scene::open::prepare;
use crate::scene::{Layer, Searcher, Task, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// Keeps the points, and hides the source.
    Crop,
    /// Copies the points, and goes on working in the source.
    Extract,
    /// Keeps all the other points, and hides the source.
    Delete,
}

/// What each cut makes.
const NOUNS: [&str; 3] = ["Crop", "Extract", "Rest"];

impl Workspace {
    /// Acts on the chosen points, or without any on those in sight.
    pub(super) fn cut(&mut self, source: Layer, cut: Cut) {
        let (id, details) = (source.id(), self.details(&source));
        let (layout_dim, projection) = (details.layout_dim, details.projection);
        let batch = details.searcher.as_ref().and_then(|searcher| searcher.batch()).map(str::to_owned);
        let (chosen, sieve) = (self.scene.region.chosen_in(id).cloned(), Sieve::of(&self.scene, &source));
        let title = match cut {
            Cut::Crop => "Cropping",
            Cut::Extract => "Extracting",
            Cut::Delete => "Deleting points",
        };
        let name = self.free_layer_name(&source.name, NOUNS[cut as usize]);
        let work = move |progress: &Progress| {
            if chosen.is_none() && sieve.is_open() {
                return Err("Choose some points first, or clip or filter the layer.".into());
            }
            let in_sight = sieve.test();
            let is_meant = |row| chosen.as_ref().map_or_else(|| in_sight(row).is_some(), |rows| rows.contains(row));
            let kept = RowSet::of(source.dataset.len(), progress, &|row| is_meant(row) != (cut == Cut::Delete))?;
            match (kept.count(), cut == Cut::Delete) {
                (0, true) => return Err(format!("No point of {} would be left.", source.name).into()),
                (count, is_delete) if count == if is_delete { source.dataset.len() } else { 0 } => {
                    return Err(format!("No point of {} is in sight.", source.name).into());
                }
                _ => progress.begin("Copying points", 0),
            }
            let rows = kept.rows();
            let (mut layer, mut details) = prepare(name, subset(&source.dataset, &rows)?, progress)?;
            if let Some(shown) = source.positions().filter(|_| layout_dim.is_some()) {
                let positions = Arc::new(shown.select(&rows));
                if layer.is_projected() {
                    details.set_second_searcher(Searcher::new(Arc::clone(&positions), &layer.dataset));
                }
                layer.set_positions(positions);
            }
            (details.layout_dim, details.projection) = (layout_dim, projection);
            for searcher in details.searchers_mut() {
                searcher.set_batch(batch.as_ref().and_then(|name| layer.dataset.attribute(name)));
            }
            layer.appearance = source.appearance.clone();
            layer.appearance.filter.take_if(|_| chosen.is_none());
            layer.is_overlay = source.is_overlay;
            Ok((layer, details, chosen.is_none()))
        };
        self.request(Task::Region, title, work, move |this, (layer, details, used_the_clip)| {
            let new = this.add_beside(id, layer, details);
            if cut != Cut::Extract {
                this.set_visible(id, false);
                this.activate(new);
                this.scene.region.choice = None;
            }
            // All that the clip still shows has just been deleted.
            if cut == Cut::Delete && used_the_clip {
                (this.scene.region.clip, this.scene.region.slice) = (None, None);
            }
        });
    }

    /// Such as "Crop 2 of scan.las". It ends as its source does, since that tells the format to export to, and
    /// nothing piles up when a cut is cut again.
    fn free_layer_name(&self, source: &str, noun: &str) -> String {
        let is_of_cut = |first: &str| NOUNS.contains(&first.trim_end_matches(char::is_numeric).trim_end());
        let whole = source.split_once(" of ").filter(|(first, _)| is_of_cut(first)).map_or(source, |(_, whole)| whole);
        let numbered = (2..).map(|number| format!("{noun} {number} of {whole}"));
        let mut names = std::iter::once(format!("{noun} of {whole}")).chain(numbered);
        names.find(|name| self.scene.layers.iter().all(|layer| layer.name != *name)).expect("the names never run out")
    }
}
