//! The Neighbours tab: find a row, and list what is near it.

use eframe::egui::{Key, Label, RichText, Ui};

use super::names::{listed, noun};
use super::{magnifier, matches, search};
use crate::app::frame::FrameContext;
use crate::app::table::{self, Row};
use crate::app::widgets::{self, Choice};
use crate::app::{format, keys, theme};
use crate::scene::draw::{
    DROPPED_COLOUR, FEATURE_COLOUR, INCOMING_COLOUR, NEIGHBOUR_COLOUR, OVERLAP_COLOUR,
};
use crate::scene::{Action, Layer, Searcher, Selection, Setting, Space, Task};

const LARGEST_K: usize = 8192;

pub fn show(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer) {
    find(ui, frame, layer);
    if matches::show(ui, frame, layer) {
        return;
    }
    if layer.spaces.features().is_some() {
        let choices = [
            Choice::new(
                Space::Positions,
                own_space(layer),
                "The neighbours as the layer is shown",
            ),
            Choice::new(
                Space::Features,
                "Features",
                "The rows with the most similar features",
            ),
            Choice::new(
                Space::Both,
                "Both",
                "The two side by side, with their overlap. The metric is the features'",
            ),
        ];
        let space = widgets::row(ui, "Space", "Where to look", |ui| {
            widgets::segmented(ui, layer.spaces.active, &choices)
        });
        frame.set(space.map(Setting::Space));
    }
    if let Some(searcher) = layer.spaces.measured().filter(|_| !layer.lists_edges()) {
        if searcher.is_of_features() {
            search::feature_metric(ui, frame);
        }
        neighbourhood(ui, frame, layer, searcher);
        if !searcher.is_of_features() {
            search::metric(ui, frame);
        }
        search::batch(ui, frame, layer, searcher);
    }
    if layer.spaces.active == Space::Features {
        reviews(ui, frame);
    }
    list(ui, frame, layer, ui.available_height());
}

/// The lists that come from every row's neighbours.
fn reviews(ui: &mut Ui, frame: &mut FrameContext) {
    ui.columns(2, |columns| {
        for (ui, command) in columns
            .iter_mut()
            .zip([keys::rows::DUPLICATES, keys::rows::DOUBTS])
        {
            if widgets::wide_button(ui, command.name, false).clicked() {
                command.run(ui.ctx(), frame);
            }
        }
    });
}

fn own_space(layer: &Layer) -> &'static str {
    if layer.is_graph() {
        "Edges"
    } else {
        "Positions"
    }
}

fn neighbourhood(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, searcher: &Searcher) {
    let settings = &frame.workspace.settings;
    let allows_radius = settings.allows_radius(layer);
    if allows_radius {
        let tooltip = "A number of nearest points, or all those within a distance";
        let by_count = widgets::switch(
            ui,
            "Search",
            tooltip,
            !settings.by_radius,
            ["k nearest", "Radius"],
        );
        frame.set(by_count.map(|by_count| Setting::ByRadius(!by_count)));
    }
    if allows_radius && settings.by_radius {
        let radius = search::radius(
            ui,
            "r",
            "How far to look, in the layer's units",
            searcher.radius,
            searcher.radii(),
            layer
                .unit_in(searcher)
                .filter(|_| settings.metric.is_length()),
        );
        frame.set(radius.map(Setting::Radius));
        search::cap(ui, frame);
    } else {
        let k = widgets::slider(
            ui,
            "k",
            "How many nearest points to find",
            settings.k,
            1..=LARGEST_K,
        );
        frame.set(k.map(Setting::K));
    }
}

fn find(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer) {
    let hint = match layer.texts().is_empty() {
        false if layer.is_graph() => "Name, or any text",
        false => "Any text, or an index",
        true if layer.is_projected() => "Index",
        true => "Index, or x y z",
    };
    let tooltip = "Type part of a name or of any text, an index, or coordinates to find the nearest point. Then press Enter";
    let field = widgets::text_field(&mut frame.window.find.text, hint);
    let response = widgets::row(ui, "Find", tooltip, |ui| ui.add(field));
    if std::mem::take(&mut frame.window.find.wants_focus) {
        frame.window.find.text.clear();
        response.request_focus();
    }
    if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
        frame.emit(Action::Find(frame.window.find.text.clone()));
    }
}

fn list(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, height: f32) {
    let Some((selection, _)) = frame.workspace.scene.selected() else {
        let bottom = ui.cursor().top() + height;
        if layer.is_graph() {
            super::tools::first_steps(ui, frame, layer);
        }
        return widgets::placeholder(
            ui,
            bottom - ui.cursor().top(),
            &format!("Click a {} to see its neighbours", noun(layer)),
        );
    };
    let bottom = ui.cursor().top() + height;
    let space = layer.spaces.active;
    if space == Space::Both {
        return both(ui, frame, layer, selection, bottom);
    }
    if layer.lists_edges() && layer.graph.as_ref().is_some_and(|it| it.is_directed()) {
        return directed(ui, frame, layer, selection, height);
    }
    // The magnifier is placed first and painted last, so that it can mark the row hovered in the
    // table.
    let magnifier_area = (!layer.is_graph() && space == Space::Positions)
        .then(|| ui.allocate_space([ui.available_width(), (height * 0.55).min(260.0)].into()));
    let height = bottom - ui.cursor().top();
    let streams = &frame.workspace.controllers.streams;
    let is_open =
        frame.workspace.is_running(&Task::Neighbours) || streams.lacks_exact_neighbours(layer.id());
    if selection.neighbours.is_empty() && !is_open {
        widgets::placeholder(
            ui,
            height,
            &format!("This {} has no neighbours", noun(layer)),
        );
    } else {
        let is_edges = layer.is_graph() && space == Space::Positions;
        let tint_of = |place, _| (place >= selection.neighbours.len()).then_some(DROPPED_COLOUR);
        rows(
            ui,
            frame,
            layer,
            List {
                kept: &selection.neighbours,
                dropped: &selection.dropped,
                is_edges,
                title: "Rank",
            },
            height,
            tint_of,
        );
    }
    if let Some((id, rect)) = magnifier_area {
        // Its dots are pale, so it stays dark in either theme.
        theme::with(false, || magnifier::show(ui, id, rect, frame));
    }
}

/// A table for the edges that come in and one for those that leave, each with room by its length.
fn directed(
    ui: &mut Ui,
    frame: &mut FrameContext,
    layer: &Layer,
    selection: &Selection,
    height: f32,
) {
    let lists = [
        (
            &selection.incoming,
            "incoming edge",
            "From",
            INCOMING_COLOUR,
        ),
        (
            &selection.neighbours,
            "outgoing edge",
            "To",
            NEIGHBOUR_COLOUR,
        ),
    ];
    let room = height - 2.0 * (theme::ROW_HEIGHT + 2.0 * ui.spacing().item_spacing.y);
    let needs = lists.map(|(kept, ..)| table::height_of(kept.len()));
    for (place, (kept, noun, title, colour)) in lists.into_iter().enumerate() {
        let count = RichText::new(format::count(kept.len(), noun)).color(theme::ink(colour));
        widgets::ends(ui, |ui| _ = ui.label(count), |_| {});
        if !kept.is_empty() {
            let list = List {
                title,
                kept,
                dropped: &[],
                is_edges: true,
            };
            let share = (room - needs[1 - place]).max(room / 2.0);
            rows(ui, frame, layer, list, needs[place].min(share), |_, _| None);
        }
    }
}

/// A table for each space, in its colour, under the count of the rows that are in both.
fn both(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, selection: &Selection, bottom: f32) {
    let overlap = selection.overlap();
    ui.horizontal_wrapped(|ui| {
        let own = own_space(layer).to_lowercase();
        let counts = [
            (
                selection.neighbours.len() - overlap.len(),
                format!("by {own} only"),
                NEIGHBOUR_COLOUR,
            ),
            (overlap.len(), "in both".to_owned(), OVERLAP_COLOUR),
            (
                selection.by_features.len() - overlap.len(),
                "by features only".to_owned(),
                FEATURE_COLOUR,
            ),
        ];
        for (count, words, colour) in counts {
            ui.add(
                Label::new(
                    RichText::new(format!("{count} {words}"))
                        .small()
                        .color(theme::ink(colour)),
                )
                .extend(),
            );
        }
    });
    let height = (bottom - ui.cursor().top() - ui.spacing().item_spacing.y) / 2.0;
    let lists = [
        (
            List {
                kept: &selection.neighbours,
                dropped: &[],
                is_edges: layer.is_graph(),
                title: own_space(layer),
            },
            NEIGHBOUR_COLOUR,
        ),
        (
            List {
                kept: &selection.by_features,
                dropped: &[],
                is_edges: false,
                title: "Features",
            },
            FEATURE_COLOUR,
        ),
    ];
    for (list, colour) in lists {
        rows(ui, frame, layer, list, height, |_, row| {
            Some(if overlap.contains(&row) {
                OVERLAP_COLOUR
            } else {
                colour
            })
        });
    }
}

/// The rows of one table, with their distances or the weights of their edges.
struct List<'a> {
    title: &'a str,
    kept: &'a [(u32, f64)],
    dropped: &'a [(u32, f64)],
    is_edges: bool,
}

/// `tint_of` takes a place in the table and its row.
fn rows(
    ui: &mut Ui,
    frame: &mut FrameContext,
    layer: &Layer,
    list: List,
    height: f32,
    tint_of: impl Fn(usize, u32) -> Option<[u8; 3]>,
) {
    let List {
        title,
        kept,
        dropped,
        is_edges,
    } = list;
    let entry = |place: usize| {
        kept.get(place)
            .copied()
            .unwrap_or_else(|| dropped[place - kept.len()])
    };
    let labels = layer.classes().filter(|_| layer.is_projected());
    let name = match layer.label_attribute() {
        Some(label) => &label.name,
        None if layer.is_labelled() => "Name",
        None => "Index",
    };
    let name = labels.map_or(name.to_owned(), |labels| {
        format!("{name} · {}", labels.name)
    });
    let unit = layer.frame.unit().filter(|_| {
        layer.spaces.active == Space::Positions && frame.workspace.settings.metric.is_length()
    });
    let measure = if is_edges {
        "Weight".to_owned()
    } else {
        format::length_label("Distance", unit)
    };
    // The list is sorted, one way or the other.
    let largest = [kept.first(), kept.last(), dropped.last()]
        .into_iter()
        .flatten()
        .fold(0.0, |most, end| end.1.abs().max(most));
    let weightless = is_edges
        && layer
            .graph
            .as_ref()
            .is_some_and(|graph| graph.weights().is_none());
    let pointed = table::show(
        ui,
        [title, &name, &measure],
        kept.len() + dropped.len(),
        height,
        |place| {
            let (row, value) = entry(place);
            let name = listed(layer, row);
            Row {
                name: if place >= kept.len() {
                    format!("{name} dropped")
                } else {
                    name
                },
                tint: tint_of(place, row).map(theme::ink),
                value: if is_edges {
                    format::compact(value, 4)
                } else {
                    format::aligned(value, largest, 5)
                },
                share: if weightless {
                    0.0
                } else {
                    (value.abs() / largest) as f32
                },
                swatch: frame.class_swatch(row),
            }
        },
    );
    frame.highlighted = pointed
        .hovered
        .map(|place| entry(place).0)
        .or(frame.highlighted);
    let choose = if ui.input(widgets::is_shift_click) {
        Action::SelectSecond
    } else {
        Action::GoTo
    };
    frame.actions.extend(
        pointed
            .clicked
            .map(|place| choose(layer.id(), entry(place).0)),
    );
}
