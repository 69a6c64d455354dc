//! What is in the editor, which the browser keeps across reloads.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use solderless_task_set::{
    Task, TaskSet,
    format::{self, Piece},
    presets,
};

const KEY: &str = "solderless.task-set.1";

#[derive(Clone, PartialEq)]
pub struct Draft {
    pub set: TaskSet,
    pub duration_ms: u32,
    /// The set that was run or opened last. While that is on the bench, edits are newer than it.
    pub ran: TaskSet,
    /// What Undo brings back.
    pub earlier: Option<TaskSet>,
    /// The task that is unfolded.
    pub unfolded: Option<usize>,
}

/// The sets are in their own format, which has a version.
#[derive(Serialize, Deserialize)]
struct Stored {
    set: Vec<Piece>,
    duration_ms: u32,
    ran: Vec<Piece>,
    earlier: Vec<Piece>,
    unfolded: Option<usize>,
}

impl Draft {
    /// The one that was kept, or the first preset.
    pub fn load() -> Self {
        Self::kept().unwrap_or_else(|| Self {
            set: presets::rate_monotonic(),
            duration_ms: 2000,
            ran: TaskSet::default(),
            earlier: None,
            unfolded: None,
        })
    }

    fn kept() -> Option<Self> {
        let text = window().local_storage().ok()??.get_item(KEY).ok()??;
        let bytes: Vec<u8> = text.chars().map(|letter| letter as u8).collect();
        let Stored { set, duration_ms, ran, earlier, unfolded } =
            postcard::from_bytes(&bytes).ok()?;
        let [set, ran, earlier] = [set, ran, earlier].map(|pieces| format::assemble(pieces).ok());
        Some(Self { set: set?, duration_ms, ran: ran?, earlier, unfolded })
    }

    /// Returns `None` if the browser does not allow it.
    pub fn keep(&self) -> Option<()> {
        let stored = Stored {
            set: format::pieces(&self.set).collect(),
            duration_ms: self.duration_ms,
            ran: format::pieces(&self.ran).collect(),
            earlier: self.earlier.iter().flat_map(format::pieces).collect(),
            unfolded: self.unfolded,
        };
        let text: String = postcard::to_vec(&stored).ok()?.into_iter().map(char::from).collect();
        window().local_storage().ok()??.set_item(KEY, &text).ok()
    }

    /// Makes a change that loses something, so that Undo can take it back.
    pub fn replace(&mut self, change: impl FnOnce(&mut TaskSet)) {
        let before = self.set.clone();
        change(&mut self.set);
        if self.set != before {
            self.earlier = Some(before);
        }
    }

    /// Undoing twice changes nothing, so no set is lost this way either.
    pub fn undo(&mut self) {
        if let Some(earlier) = &mut self.earlier {
            std::mem::swap(earlier, &mut self.set);
        }
    }
}

/// One task of the draft. A view can outlive its task by a moment, and then sees an empty one.
#[derive(Clone, Copy)]
pub struct TaskAt {
    pub draft: RwSignal<Draft>,
    pub place: usize,
}

impl TaskAt {
    pub fn read<T: Default>(self, look: impl FnOnce(&Task) -> T) -> T {
        self.draft.read().set.tasks.get(self.place).map_or_default(look)
    }

    pub fn change(self, change: impl FnOnce(&mut Task)) {
        self.draft.update(|draft| _ = draft.set.tasks.get_mut(self.place).map(change));
    }
}

/// `task 1`, `task 2` or whichever comes first that nothing is called yet.
pub fn unused_name(set: &TaskSet, kind: &str) -> String {
    let tasks = set.tasks.iter().map(|task| &task.name);
    let locks = set.locks.iter().map(|lock| &lock.name);
    let taken = tasks.chain(locks).chain(set.queues.iter().map(|queue| &queue.name));
    let mut names = (1..).map(|number| format!("{kind} {number}"));
    names.find(|name| taken.clone().all(|other| other != name.as_str())).unwrap_or_default()
}
