//! One phase in the chart of timings.

use std::time::Duration;

use eframe::egui::{Align2, Rect, Sense, Ui, pos2, vec2};

use crate::app::{format, theme};
use crate::scene::RECENT_LENGTH;

const LINE_HEIGHT: f32 = 16.0;
const NAME_WIDTH: f32 = 72.0;
const TIME_WIDTH: f32 = 58.0;
const COLUMN_WIDTH: f32 = 2.0;

/// One line of the chart.
pub struct Line<'a> {
    pub name: &'a str,
    pub tooltip: &'a str,
    /// Oldest first. The last one gets the bar.
    pub history: Vec<Duration>,
    /// The CPU's time for the same work, if both devices ran it.
    pub on_cpu: Option<Duration>,
    /// The time that fills the bar.
    pub scale: Duration,
}

impl Line<'_> {
    pub fn show(self, ui: &mut Ui) {
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), LINE_HEIGHT), Sense::hover());
        let painter = ui.painter();
        let latest = self.history.last().copied().unwrap_or_default();
        let (time, colour) = if latest.is_zero() {
            ("–".to_owned(), theme::colours().muted)
        } else {
            (format::duration(latest), theme::colours().text)
        };
        painter.text(
            rect.left_center(),
            Align2::LEFT_CENTER,
            self.name,
            theme::small(),
            theme::colours().muted,
        );
        painter.text(
            rect.right_center(),
            Align2::RIGHT_CENTER,
            time,
            theme::small(),
            colour,
        );

        let chart = rect
            .with_min_x(rect.left() + NAME_WIDTH)
            .with_max_x(rect.right() - TIME_WIDTH);
        let (bars, past) =
            chart.split_left_right_at_x(chart.right() - RECENT_LENGTH as f32 * COLUMN_WIDTH);
        let track = bars.with_max_x(bars.right() - 8.0).shrink2(vec2(0.0, 5.0));
        painter.rect_filled(track, 2, theme::colours().deep);
        let bar = |lane: Rect, time: Duration, colour| {
            if !time.is_zero() {
                let width = (lane.width() * time.div_duration_f32(self.scale)).max(2.0);
                painter.rect_filled(lane.with_max_x(lane.left() + width), 2, colour);
            }
        };
        match self.on_cpu {
            Some(on_cpu) => {
                let (upper, lower) = track.split_top_bottom_at_fraction(0.5);
                bar(upper, latest, theme::colours().accent);
                bar(lower, on_cpu, theme::colours().muted);
            }
            None => bar(track, latest, theme::colours().accent),
        }

        let past = past.shrink2(vec2(0.0, 3.0));
        let longest = self.history.iter().copied().max().unwrap_or_default();
        painter.rect_filled(
            past.with_min_y(past.bottom() - 1.0),
            0,
            theme::colours().line,
        );
        for (age, time) in self
            .history
            .iter()
            .rev()
            .enumerate()
            .filter(|(_, time)| !time.is_zero())
        {
            let right = past.right() - age as f32 * COLUMN_WIDTH;
            let top = past.bottom() - (past.height() * time.div_duration_f32(longest)).max(1.0);
            let column =
                Rect::from_min_max(pos2(right - COLUMN_WIDTH, top), pos2(right, past.bottom()));
            painter.rect_filled(
                column,
                0,
                if age == 0 {
                    theme::colours().accent
                } else {
                    theme::colours().muted.gamma_multiply(0.6)
                },
            );
        }
        response.on_hover_ui(|ui| {
            ui.label(self.tooltip);
            ui.weak(format!(
                "Longest of the last {}: {}",
                self.history.len(),
                format::duration(longest)
            ));
            if let Some(on_cpu) = self.on_cpu {
                ui.weak(format!("On the CPU: {}", format::duration(on_cpu)));
            }
        });
    }
}
