//! Pointers, the wheel and the keys on a chart.

use leptos::prelude::*;
use web_sys::{Element, KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};

use super::row::Row;
use crate::{desk::Desk, viewport::Viewport};

/// A pointer that has moved further than this many pixels is dragging, and not clicking.
const SLOP: f64 = 5.0;

/// A row, and a moment in it.
pub type Spot = (Row, u64);

#[derive(Clone, Copy)]
pub struct Gestures {
    pub desk: Desk,
    pub rows: Memo<Vec<Row>>,
    /// Where the mouse is, as shares of the width and the height.
    pub hover: RwSignal<Option<(f64, f64)>>,
    pub chosen: RwSignal<Option<Spot>>,
    /// Each pointer that is down, and how far across it is.
    pub pointers: StoredValue<Vec<(i32, f64)>>,
    pub is_dragging: StoredValue<bool>,
}

/// The event's place as shares of its target's size, and that target's width.
fn place(event: &MouseEvent) -> (f64, f64, f64) {
    let area = event_target::<Element>(event).get_bounding_client_rect();
    let (x, y) = (event.client_x() - area.left(), event.client_y() - area.top());
    (x / area.width(), y / area.height(), area.width())
}

impl Gestures {
    pub fn spot(self, (across, down): (f64, f64)) -> Option<Spot> {
        let rows = self.rows.read();
        Some((
            *rows.get((down * rows.len() as f64) as usize)?,
            self.desk.viewport.get().moment(across),
        ))
    }

    pub fn press(self, event: PointerEvent) {
        if event.button() == 0 {
            let _ = event_target::<Element>(&event).set_pointer_capture(event.pointer_id());
            self.pointers.write_value().push((event.pointer_id(), place(&event).0));
            self.is_dragging.set_value(self.pointers.read_value().len() > 1);
        }
    }

    pub fn drag(self, event: PointerEvent) {
        let ((across, down, width), mut pointers) = (place(&event), self.pointers.get_value());
        let Some(moved) = pointers.iter().position(|pointer| pointer.0 == event.pointer_id())
        else {
            return self.hover.set((event.pointer_type() == "mouse").then_some((across, down)));
        };
        let before = std::mem::replace(&mut pointers[moved].1, across);
        if !self.is_dragging.get_value() && (across - before).abs() * width < SLOP {
            return;
        }
        match pointers.iter().find(|other| other.0 != event.pointer_id()) {
            // The moment under the other finger stays there.
            Some(&(_, pivot)) => {
                let apart = |across: f64| (across - pivot).abs().max(SLOP / width);
                self.desk.zoom(apart(before) / apart(across), Some(pivot));
            }
            None => self.desk.pan(before - across),
        }
        self.pointers.set_value(pointers);
        self.is_dragging.set_value(true);
        self.hover.set(None);
    }

    pub fn release(self, event: PointerEvent) {
        let was_down =
            self.pointers.read_value().iter().any(|pointer| pointer.0 == event.pointer_id());
        self.pointers.write_value().retain(|pointer| pointer.0 != event.pointer_id());
        let (across, down, _) = place(&event);
        if was_down && event.type_() == "pointerup" && !self.is_dragging.get_value() {
            self.spot((across, down)).inspect(|&spot| self.choose(spot));
        }
    }

    pub fn wheel(self, event: WheelEvent) {
        event.prevent_default();
        let (across, _, width) = place(&event);
        let pixels = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 30.0 };
        let (right, down) = (event.delta_x() * pixels, event.delta_y() * pixels);
        if event.shift_key() || right.abs() > down.abs() {
            self.desk.pan((right + down) / width);
        } else {
            // A pinch on a touchpad comes as small turns of the wheel, with Ctrl.
            let speed = if event.ctrl_key() && down.abs() < 50.0 { 60.0 } else { 200.0 };
            self.desk.zoom((down / speed).exp2(), Some(across));
        }
    }

    fn choose(self, spot: Spot) {
        self.chosen.set(Some(spot));
        self.desk.seek(spot.1);
    }

    /// Fills the view with what is chosen.
    pub fn close_in(self) {
        let extent = |(row, moment): Spot| self.desk.with_trace(|trace| row.extent(trace, moment));
        if let Some((from, until)) = self.chosen.get().and_then(extent) {
            self.desk.look_at(Viewport::around(from.midpoint(until), 1.3 * (until - from) as f64));
        }
    }

    pub fn key(self, event: KeyboardEvent) {
        if event.ctrl_key() || event.meta_key() || event.alt_key() {
            return;
        }
        let Self { desk, .. } = self;
        match (event.key().as_str(), event.shift_key()) {
            ("+" | "=", _) => desk.zoom(0.5, None),
            ("-" | "_", _) => desk.zoom(2.0, None),
            ("ArrowLeft", false) => desk.pan(-0.2),
            ("ArrowRight", false) => desk.pan(0.2),
            (key @ ("ArrowLeft" | "ArrowRight"), true) => self.step(key == "ArrowRight"),
            (key @ ("ArrowUp" | "ArrowDown"), _) => {
                self.change_row(if key == "ArrowUp" { -1 } else { 1 })
            }
            ("Enter", _) => self.close_in(),
            ("Home", _) => desk.follow(true),
            _ => return,
        }
        self.hover.set(None);
        // These keys would play the board too.
        event.stop_propagation();
        event.prevent_default();
    }

    fn change_row(self, by: isize) {
        let (rows, chosen) = (self.rows.get(), self.chosen.get());
        let place = rows.iter().position(|&row| Some(row) == chosen.map(|spot| spot.0));
        if let Some(&row) = rows.get(place.map_or(0, |place| place.saturating_add_signed(by))) {
            self.chosen.set(Some((row, self.desk.playhead.get())));
        }
    }

    /// Goes to the next or the last change in the chosen row.
    fn step(self, is_forward: bool) {
        let first = || Some((*self.rows.read().first()?, self.desk.playhead.get()));
        let Some((row, moment)) = self.chosen.get().or_else(first) else { return };
        let next = self.desk.with_trace(|trace| match row.extent(trace, moment) {
            (_, ended) if is_forward => ended,
            (began, _) => row.extent(trace, began.saturating_sub(1)).0,
        });
        next.inspect(|&next| self.choose((row, next)));
    }
}
