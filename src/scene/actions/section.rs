//! Keeps the section's profiles in step with its line and with what is in sight, and exports them.

use std::path::PathBuf;
use std::sync::Arc;

use super::export::write_file;
use crate::data::{Cancelled, Matrix, Progress, face_lists};
use crate::io::{self, Output};
use crate::scene::context::Context;
use crate::scene::error::{ActionError, Result};
use crate::scene::jobs::{Identity, Task, Tracked};
use crate::scene::model::region::{Clip, Profiles, VisibilityFilter};
use crate::scene::model::{Layer, LayerId, Scene};
use crate::tools::section::{Profile, Section};

#[derive(Default)]
pub struct Sections {
    inputs: Tracked<(Option<Section>, Vec<LayerInputs>)>,
}

/// With whether its faces are cut.
type LayerInputs = (LayerId, Option<Identity<Matrix>>, VisibilityFilter, bool);

/// A layer, and what is in sight of it.
struct Target {
    layer: Layer,
    in_sight: VisibilityFilter,
}

impl Sections {
    pub(super) fn sync(&mut self, cx: &mut Context) {
        let scene = &*cx.scene;
        let section = section_of(scene);
        let of_layer = |layer: &Layer| {
            let points = layer.positions().map(Identity::of);
            let in_sight = VisibilityFilter::of(scene, layer);
            (layer.id(), points, in_sight, layer.appearance.show_faces)
        };
        let layers = scene.sectioned_layers().filter(|_| section.is_some());
        if !self
            .inputs
            .update((section.clone(), layers.map(of_layer).collect()))
        {
            return;
        }
        let Some(section) = section else {
            cx.jobs.cancel_task(&Task::Section);
            cx.scene.profiles = None;
            return;
        };
        let targets = targets(scene);
        let work = move |progress: &Progress| {
            let cut = |target: &Target| Ok((target.layer.id(), target.cut(&section, progress)?));
            let layers = targets.iter().map(cut).collect::<Result<_, Cancelled>>()?;
            Ok(Profiles { section, layers })
        };
        cx.request(
            Task::Section,
            "Cutting the section",
            work,
            |cx, profiles| {
                cx.scene.profiles = Some(Arc::new(profiles));
                Ok(())
            },
        );
    }
}

/// Cuts the section anew, since the profiles on show may lag behind its line.
pub fn export(cx: &mut Context, path: PathBuf) -> Result {
    let section = section_of(cx.scene).ok_or(ActionError::NoSection)?;
    let targets = targets(cx.scene);
    let unit = cx.scene.unit().map(|unit| unit.to_string());
    write_file(cx, path, move |path, progress| {
        let output = Output::for_table(path, [])?;
        let profiles = targets.iter().map(|target| target.cut(&section, progress));
        let profiles = profiles.collect::<Result<Vec<_>, _>>()?;
        if profiles.iter().all(Profile::is_empty) {
            return Err("No point in sight lies along the line.".into());
        }
        let names = targets.iter().map(|target| target.layer.name.as_str());
        let table = section.table(&Vec::from_iter(names.zip(&profiles)), unit);
        Ok(io::write_dataset(
            &output,
            &table,
            &progress.part_with_own_notes(),
        )?)
    });
    Ok(())
}

fn section_of(scene: &Scene) -> Option<Section> {
    scene.region.section.as_ref()?.section()
}

fn targets(scene: &Scene) -> Vec<Target> {
    let target = |layer: &Layer| Target {
        layer: layer.clone(),
        in_sight: VisibilityFilter::of(scene, layer),
    };
    scene.sectioned_layers().map(target).collect()
}

impl Target {
    fn cut(&self, section: &Section, progress: &Progress) -> Result<Profile, Cancelled> {
        let Self { layer, in_sight } = self;
        let Ok(searcher) = layer.searcher() else {
            return Ok(Profile::default());
        };
        let faces = face_lists(&layer.dataset).filter(|_| layer.appearance.show_faces);
        // A face may pass through the clip with every corner outside it.
        let in_sight = match faces {
            Some(_) => &in_sight.with_clip(Clip::EVERYTHING),
            None => in_sight,
        };
        let test = in_sight.test();
        section.cut(
            searcher.whole().points(),
            faces,
            &|row| test(row).is_some(),
            progress,
        )
    }
}
