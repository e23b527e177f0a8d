//! The Walks tab: p and q, and under them one of the ways to see what they do.

mod compare;
mod heat;
mod learn;
mod step;

use std::collections::HashSet;

use eframe::egui::{DragValue, Ui, vec2};

use super::names::{noun, row_title};
use super::{graph, search};
use crate::app::frame::FrameContext;
use crate::app::keys::Entry;
use crate::app::state::Tab;
use crate::app::table::{self, Row};
use crate::app::widgets::Choice;
use crate::app::{theme, widgets};
use crate::scene::draw::{CONTRAST_COLOURS, FEW_WALKS, walk_colour};
use crate::scene::{Action, Layer, Playback, Study, StudyChange, Task, WalkSettings};

const MOST_WALKS: u64 = 20_000;
/// Each with its name and its tooltip.
#[rustfmt::skip]
const STUDIES: [(Study, &str, &str); 5] = [
    (Study::Play, "Play", "Watch walks leave the selection"),
    (Study::Step, "Step", "Every candidate of one walk's next step, and its probability"),
    (Study::Heat, "Heat", "Where millions of walks go"),
    (Study::Compare, "Compare", "Two settings of p and q from the same start"),
    (Study::Learn, "Learn", "Train a node2vec embedding on the walks"),
];

/// For the palette.
pub fn entries() -> impl Iterator<Item = Entry> {
    STUDIES.into_iter().map(|(study, name, help)| {
        let open = Entry::new(name, move |_, frame| {
            frame.window.tab = Tab::Walks;
            frame.emit(Action::Study(StudyChange::Choose(study)));
        });
        open.help(help)
    })
}

pub fn show(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer) {
    let workspace = frame.workspace;
    let study = workspace.controllers.studies.chosen;
    let walks = workspace.settings.walks;
    let studies = STUDIES.map(|(study, name, help)| Choice::new(study, name, help));
    frame.actions.extend(
        widgets::segmented(ui, study, &studies)
            .map(|study| Action::Study(StudyChange::Choose(study))),
    );
    let colour = (study == Study::Compare).then_some(CONTRAST_COLOURS[0]);
    if let Some([p, q]) = bias(ui, ["Return p", "In-out q"], [walks.p, walks.q], colour) {
        frame.emit(Action::SetWalkSettings(WalkSettings { p, q, ..walks }));
    }
    match (study, &workspace.scene.playback) {
        (Study::Heat | Study::Learn, _) if layer.graph.is_none() => {
            let label = format!("Build the {}", workspace.settings.graph_kind.name());
            search::start(
                ui,
                frame,
                Task::Graph(layer.id()),
                &label,
                Action::BuildGraph(layer.id()),
            );
        }
        (Study::Heat, _) => heat::show(ui, frame),
        (Study::Learn, _) => learn::show(ui, frame, layer),
        (Study::Step, Some(playback)) => step::show(ui, frame, layer, playback),
        (Study::Compare, Some(playback)) => {
            compare::rival(ui, frame);
            compare::show(ui, frame, playback);
        }
        _ => play(ui, frame, layer),
    }
}

/// The sliders for p and q, with a bar beside them in the colour of their walks.
fn bias(
    ui: &mut Ui,
    labels: [&str; 2],
    [p, q]: [f64; 2],
    colour: Option<[u8; 3]>,
) -> Option<[f64; 2]> {
    let sliders = ui.scope(|ui| {
        let tooltip = "A step straight back weighs 1/p, so a low p keeps walks near their start";
        let p = widgets::slider(ui, labels[0], tooltip, p, 0.01..=100.0).unwrap_or(p);
        let tooltip =
            "A step away from the previous node weighs 1/q, so a low q sends walks outward";
        [
            p,
            widgets::slider(ui, labels[1], tooltip, q, 0.01..=100.0).unwrap_or(q),
        ]
    });
    if let Some(colour) = colour {
        let rect = sliders
            .response
            .rect
            .shrink2(vec2(0.0, 3.0))
            .translate(vec2(-8.0, 0.0));
        ui.painter()
            .rect_filled(rect.with_max_x(rect.left() + 3.0), 1, theme::ink(colour));
    }
    Some(sliders.inner).filter(|&edited| edited != [p, q])
}

/// Which walk is followed, and whether the camera goes with it.
fn followed(ui: &mut Ui, frame: &mut FrameContext, playback: &Playback) {
    widgets::row(
        ui,
        "Follow",
        "The walk that the step inspector and the camera go by",
        |ui| {
            let mut number = playback.followed + 1;
            let mut rides = playback.rides;
            let size = [
                (ui.available_width() - ui.spacing().item_spacing.x) / 2.0,
                theme::ROW_HEIGHT,
            ];
            let field = DragValue::new(&mut number)
                .range(1..=playback.walks.count())
                .speed(0.1)
                .prefix("walk ");
            if ui.add_sized(size, field).changed() {
                frame.emit(Action::Study(StudyChange::Follow(number - 1)));
            }
            if ui.checkbox(&mut rides, "Camera too").changed() {
                frame.emit(Action::Study(StudyChange::Ride(rides)));
            }
        },
    );
}

fn play(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer) {
    settings(ui, frame);
    let workspace = frame.workspace;
    if let Some(searcher) = layer
        .spaces
        .main
        .as_ref()
        .filter(|_| layer.graph.is_none() || layer.graphs.built.is_some())
    {
        graph::neighbourhood(ui, frame, searcher);
    }
    ui.add_space(2.0);
    let Some((selection, _)) = workspace.scene.selected() else {
        return widgets::placeholder(
            ui,
            ui.available_height(),
            &format!("Click a {} to walk from it", noun(layer)),
        );
    };
    let building = Task::Graph(layer.id());
    let (label, action) = match &layer.graph {
        _ if workspace.is_walking() => ("Clear the walks".to_owned(), Action::StopWalks),
        Some(_) => (
            format!("Walk from {}", row_title(layer, selection.row)),
            Action::StartWalks,
        ),
        None if workspace.is_running(&building) => {
            ("Cancel building".to_owned(), Action::Cancel(building))
        }
        None => (
            format!(
                "Build the {} and walk",
                workspace.settings.graph_kind.name()
            ),
            Action::StartWalks,
        ),
    };
    if widgets::wide_button(ui, &label, matches!(action, Action::StartWalks)).clicked() {
        frame.emit(action);
    }
    match &workspace.scene.playback {
        Some(playback) => {
            followed(ui, frame, playback);
            heads(ui, frame, layer, playback);
        }
        None if layer.graph.is_none() => {
            _ = widgets::hint(ui, "Walks follow edges, and this layer has none yet.")
        }
        None => {}
    }
}

fn length(ui: &mut Ui, frame: &mut FrameContext) {
    let walks = frame.workspace.settings.walks;
    let length = widgets::slider(ui, "Length", "Steps in each walk", walks.length, 1..=1000);
    frame
        .actions
        .extend(length.map(|length| Action::SetWalkSettings(WalkSettings { length, ..walks })));
}

fn settings(ui: &mut Ui, frame: &mut FrameContext) {
    length(ui, frame);
    let before = frame.workspace.settings.walks;
    let mut walks = before;
    walks.count = widgets::slider(ui, "Count", "How many walks", walks.count, 1..=MOST_WALKS)
        .unwrap_or(walks.count);
    widgets::row(
        ui,
        "Seed",
        "The same seed gives the same walks, on any device",
        |ui| {
            let size = [
                (ui.available_width() - ui.spacing().item_spacing.x) / 2.0,
                theme::ROW_HEIGHT,
            ];
            ui.add_sized(
                size,
                DragValue::new(&mut walks.seed)
                    .speed(0.1)
                    .update_while_editing(false),
            );
            if widgets::wide_button(ui, "Next seed", false).clicked() {
                walks.seed = walks.seed.wrapping_add(1);
            }
        },
    );
    if walks != before {
        frame.emit(Action::SetWalkSettings(walks));
    }
}

/// Each walk's present node, and how many different ones it has seen: the number that p and q move.
fn heads(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, playback: &Playback) {
    let step = playback.step as usize;
    let so_far = |walk| {
        let path = playback.walks.path(walk);
        &path[..path.len().min(step + 1)]
    };
    let head = |walk| so_far(walk).last().copied();
    let headers = ["Walk", "Now at", "Distinct nodes"];
    let pointed = table::show(
        ui,
        headers,
        playback.walks.count(),
        ui.available_height(),
        |walk| {
            let distinct = so_far(walk).iter().collect::<HashSet<_>>().len();
            let name = head(walk)
                .map(|node| layer.label_of(node))
                .unwrap_or_default();
            Row {
                name: if so_far(walk).len() <= step {
                    format!("{name} (dead end)")
                } else {
                    name
                },
                value: distinct.to_string(),
                share: distinct as f32 / (playback.walks.length + 1) as f32,
                tint: None,
                swatch: (playback.walks.count() <= FEW_WALKS)
                    .then(|| theme::ink(walk_colour(walk))),
            }
        },
    );
    frame.highlighted = pointed.hovered.and_then(head);
    frame.actions.extend(
        pointed
            .clicked
            .and_then(head)
            .map(|node| Action::GoTo(layer.id(), node)),
    );
}
