//! The table's current line, and how it and the scene's selection follow each other.

use std::sync::Arc;

use eframe::egui::Modifiers;

use crate::app::frame::FrameContext;
use crate::app::rows_state::Step;
use crate::scene::region::Combine;
use crate::scene::table::{Lines, Listing, SUGGESTED};
use crate::scene::{Action, Layer, RegionChange, Relabel};

/// Moves the cursor to a row that was selected elsewhere, and takes any step that was asked for.
pub fn follow(frame: &mut FrameContext, layer: &Layer, listing: &Arc<Listing>) {
    let selected = frame.workspace.scene.selection.as_ref().map(|it| it.row);
    let state = &mut frame.window.rows.table;
    let earlier = std::mem::replace(&mut state.listing, Arc::downgrade(listing));
    let has_new_lines = !earlier.ptr_eq(&state.listing);
    let has_new_row = std::mem::replace(&mut state.selected_row, selected) != selected;
    let last = listing.len().checked_sub(1);
    let is_at = |place: &usize| {
        *place < listing.len() && listing.rows_at(*place).any(|row| Some(row) == selected)
    };
    if has_new_lines && std::mem::take(&mut state.awaits_next) {
        let next = state.cursor.take().zip(last);
        if let Some((place, last)) = next {
            go_to(frame, listing, place.min(last));
        }
    } else if has_new_lines || has_new_row {
        let place = state.cursor.filter(is_at);
        state.cursor = place.or_else(|| listing.place_of(selected?));
        state.reveals_cursor |= has_new_row;
    }

    let state = &mut frame.window.rows.table;
    let (Some(step), Some(last)) = (state.step.take(), last) else {
        return;
    };
    match (step, state.cursor) {
        (Step::Accept, Some(place)) if !state.awaits_next => accept(frame, layer, listing, place),
        (Step::Accept, _) => {}
        (_, None) => go_to(frame, listing, 0),
        (Step::Previous, Some(place)) => go_to(frame, listing, place.saturating_sub(1)),
        (Step::Next, Some(place)) => go_to(frame, listing, last.min(place + 1)),
    }
}

/// A click goes to a line. With Ctrl it adds the line's rows to the selected ones or takes them out,
/// and with Shift it adds those from the cursor to there.
pub fn click(frame: &mut FrameContext, listing: &Listing, place: usize, modifiers: Modifiers) {
    if !modifiers.shift && !modifiers.command {
        return go_to(frame, listing, place);
    }
    let selected = frame.workspace.scene.region.selected_in(listing.layer);
    let cursor = frame.window.rows.table.cursor.unwrap_or(place);
    let is_selected = |row: u32| selected.is_some_and(|rows| rows.contains(row as usize));
    let (combine, places) = if modifiers.shift {
        let places = cursor.min(place)..=cursor.max(place);
        (Combine::Add, places.collect())
    } else if listing.rows_at(place).all(is_selected) {
        (Combine::Subtract, vec![place])
    } else if selected.is_none() {
        (Combine::Add, vec![cursor, place])
    } else {
        (Combine::Add, vec![place])
    };
    let rows = places.into_iter().flat_map(|place| listing.rows_at(place));
    let rows = Vec::from_iter(rows);
    if combine == Combine::Subtract || !rows.iter().all(|&row| is_selected(row)) {
        let change = RegionChange::SelectRows(combine, rows.into_iter().collect());
        frame.emit(Action::Region(change));
    }
}

/// A pair's second row is compared with its first.
fn go_to(frame: &mut FrameContext, listing: &Listing, place: usize) {
    let state = &mut frame.window.rows.table;
    state.cursor = Some(place);
    state.reveals_cursor = true;
    state.awaits_next = false;
    let mut rows = listing.rows_at(place);
    let first = rows.next().map(|row| Action::GoTo(listing.layer, row));
    let is_compared = listing.settings.lines == Lines::Duplicates;
    let second = rows.next().filter(|_| is_compared);
    let second = second.map(|row| Action::SelectSecond(listing.layer, row));
    frame.actions.extend(first.into_iter().chain(second));
}

fn accept(frame: &mut FrameContext, layer: &Layer, listing: &Listing, place: usize) {
    let suggested = listing.sheet.column(SUGGESTED);
    let Some(suggested) = suggested.filter(|_| listing.settings.lines == Lines::Doubts) else {
        return;
    };
    frame.window.rows.table.awaits_next = true;
    frame.emit(Action::Relabel(Relabel {
        layer: layer.id(),
        row: listing.rows_at(place).next(),
        column: suggested.attribute.clone().unwrap_or_default(),
        value: suggested.text(listing.line(place)),
    }));
}
