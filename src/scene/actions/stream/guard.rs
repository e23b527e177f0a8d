//! Refuses work that would take the rows which a streamed layer shows for all of them.

use crate::scene::actions::table::TableChange;
use crate::scene::error::{ActionError, Result};
use crate::scene::model::{LayerId, Scene};
use crate::scene::{Action, RegionChange, Setting, ToolChange};

pub fn check(scene: &Scene, action: &Action) -> Result {
    let mut layers = worked_on(action, scene.active).into_iter().flatten();
    if layers.any(|id| {
        scene
            .layer(id)
            .is_some_and(|layer| layer.survey().is_some())
    }) {
        return Err(ActionError::Streamed);
    }
    Ok(())
}

fn worked_on(action: &Action, active: Option<LayerId>) -> [Option<LayerId>; 2] {
    match *action {
        Action::OpenApart(id)
        | Action::SetSystem(id, _)
        | Action::LayOut(id, _)
        | Action::AddAttributes(id, _)
        | Action::AttachFeatures(id, _)
        | Action::UseAsFeatures(id, _)
        | Action::BuildGraph(id)
        | Action::Sample(id)
        | Action::Train(id)
        | Action::Tool(ToolChange::Run(_, id) | ToolChange::PickPairs(id)) => [Some(id), None],
        Action::Assign { from, to }
        | Action::Tool(ToolChange::SetReference(from, to) | ToolChange::UseCore(_, from, to)) => {
            [Some(from), Some(to)]
        }
        Action::Export(..)
        | Action::Relabel(_)
        | Action::StartWalks
        | Action::Set(Setting::Batch(Some(_)))
        | Action::Study(_)
        | Action::Table(TableChange::Export(_))
        | Action::Region(
            RegionChange::Select(..)
            | RegionChange::SelectRows(..)
            | RegionChange::SelectFiltered(..)
            | RegionChange::SetSection(Some(_))
            | RegionChange::Cut(_),
        ) => [active, None],
        _ => [None; 2],
    }
}
