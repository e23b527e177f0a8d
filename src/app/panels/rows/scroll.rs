//! Scroll bars in 64 bits. egui's own count points in 32, which runs out near a million lines.

use eframe::egui::{Rect, Role, Sense, Ui, WidgetInfo};

use crate::app::theme;

pub const THICKNESS: f32 = 8.0;
const SHORTEST_THUMB: f32 = 24.0;

/// A bar along `axis` of `track`, for a window of `shown` on `whole`. It keeps `start` within that.
pub fn bar(ui: &Ui, track: Rect, axis: usize, start: &mut f64, [shown, whole]: [f64; 2]) {
    let furthest = (whole - shown).max(0.0);
    *start = start.clamp(0.0, furthest);
    let room = track.size()[axis];
    let length = (room * (shown / whole) as f32).max(SHORTEST_THUMB);
    if furthest == 0.0 || length >= room {
        return;
    }
    let thumb_at = |start: f64| track.min[axis] + (room - length) * (start / furthest) as f32;
    let name = ["Scroll the columns", "Scroll the lines"][axis];
    let response = ui.interact(track, ui.auto_id_with(name), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(Role::ScrollBar, true, name));
    if let Some(pointer) = response.interact_pointer_pos() {
        // The thumb stays where it was grasped, or else comes to the pointer.
        let within = Some(pointer[axis] - thumb_at(*start));
        let within = within.filter(|within| (0.0..length).contains(within));
        let first_grasp = within.unwrap_or(length / 2.0);
        let grasp = ui.data_mut(|data| *data.get_temp_mut_or(response.id, first_grasp));
        let share = (pointer[axis] - grasp - track.min[axis]) / (room - length);
        *start = f64::from(share.clamp(0.0, 1.0)) * furthest;
    }
    if !response.is_pointer_button_down_on() {
        ui.data_mut(|data| data.remove::<f32>(response.id));
    }
    let mut thumb = track.shrink(1.0);
    thumb.min[axis] = thumb_at(*start);
    thumb.max[axis] = thumb.min[axis] + length;
    let colour = if response.hovered() || response.dragged() {
        theme::colours().muted
    } else {
        theme::colours().hover
    };
    ui.painter().rect_filled(thumb, 3, colour);
}
