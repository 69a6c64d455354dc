//! The set's locks and queues.

use leptos::prelude::*;
use solderless_task_set::{Lock, MAX_QUEUE_LENGTH, Queue};

use super::{
    draft::{Draft, unused_name},
    fields::{button, choice, name_field, rows, sign},
};

pub fn objects(draft: RwSignal<Draft>) -> AnyView {
    let add_lock = move || {
        draft.update(|Draft { set, .. }| _ = set.add_lock(&unused_name(set, "lock"), false))
    };
    let add_queue =
        move || draft.update(|Draft { set, .. }| _ = set.add_queue(&unused_name(set, "queue"), 4));
    view! {
        <h2>"Locks and queues"</h2>
        <ul class="objects">
            {rows(move || draft.read().set.locks.len(), move |place| lock(draft, place))}
            {rows(move || draft.read().set.queues.len(), move |place| queue(draft, place))}
        </ul>
        <div class="actions">
            {button("Add lock", move || draft.read().set.locks.is_full(), add_lock)}
            {button("Add queue", move || draft.read().set.queues.is_full(), add_queue)}
        </div>
    }
    .into_any()
}

fn lock(draft: RwSignal<Draft>, place: usize) -> AnyView {
    let lock = move || draft.read().set.locks.get(place).cloned();
    let change =
        move |change: &dyn Fn(&mut Lock)| draft.update(|draft| change(&mut draft.set.locks[place]));
    let name = move || lock().map_or_default(|lock| lock.name);
    let kinds = move || {
        let kinds = vec!["Mutex".into(), "Ceiling lock".into()];
        (kinds, lock().is_some_and(|lock| lock.has_ceiling).into())
    };
    let remove = move || draft.update(|draft| draft.replace(|set| set.remove_lock(place as u8)));
    let number = place + 1;
    view! {
        <li>
            {name_field(Some(format!("Name of lock {number}")), name, move |name| change(&|lock| lock.name = name.clone()))}
            {choice(Some(format!("Kind of lock {number}")), kinds, move |kind| change(&|lock| lock.has_ceiling = kind == 1))}
            {sign("×", format!("Remove lock {number}"), remove)}
        </li>
    }
    .into_any()
}

fn queue(draft: RwSignal<Draft>, place: usize) -> AnyView {
    let queue = move || draft.read().set.queues.get(place).cloned();
    let change = move |change: &dyn Fn(&mut Queue)| {
        draft.update(|draft| change(&mut draft.set.queues[place]))
    };
    let name = move || queue().map_or_default(|queue| queue.name);
    let lengths = move || {
        let lengths = (1..=MAX_QUEUE_LENGTH).map(|length| format!("Queue of {length}"));
        (lengths.collect(), queue().map_or(0, |queue| queue.length.saturating_sub(1).into()))
    };
    let remove = move || draft.update(|draft| draft.replace(|set| set.remove_queue(place as u8)));
    let number = place + 1;
    view! {
        <li>
            {name_field(Some(format!("Name of queue {number}")), name, move |name| change(&|queue| queue.name = name.clone()))}
            {choice(Some(format!("Length of queue {number}")), lengths, move |chosen| change(&|queue| queue.length = chosen as u8 + 1))}
            {sign("×", format!("Remove queue {number}"), remove)}
        </li>
    }
    .into_any()
}
