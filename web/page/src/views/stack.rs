//! The synthesiser's Stack tab: its modules, their plugs, and the frames on the CAN bus.

use leptos::prelude::*;
use solderless_bench::Gesture;
use solderless_protocol::Request;
use solderless_wire::{Action, Change};

use super::instruments::Log;
use crate::runner::Runner;

#[component]
pub fn Stack(runner: Runner) -> impl IntoView {
    let plugs = Memo::new(move |_| {
        runner.status.with(|status| {
            (
                status.replay_ms.is_some(),
                status.boards.iter().map(|board| board.is_plugged).collect::<Vec<_>>(),
            )
        })
    });
    let buttons = move || {
        let (is_replay, plugs) = plugs.get();
        let count = plugs.len() as u8;
        let ends = [
            (count < 4).then(|| ("Add a module".into(), count, Change::Add)),
            (count > 1).then(|| (format!("Remove {count}"), count - 1, Change::Remove)),
        ];
        let joints = (1..count).map(|board| match plugs[usize::from(board)] {
            true => (format!("Unplug {} from {board}", board + 1), board, Change::Unplug),
            false => (format!("Plug {} into {board}", board + 1), board, Change::Plug),
        });
        let button = |(label, board, change): (String, u8, Change)| {
            let act = move |_| {
                runner.send(&Request::Gesture(board, Gesture::Act(Action::Module(change))))
            };
            view! { <button class="button" disabled=is_replay on:click=act>{label}</button> }
        };
        ends.into_iter().flatten().chain(joints).map(button).collect_view()
    };
    view! {
        <div class="actions">{buttons}</div>
        <Log lines=runner.bus empty="Nothing has crossed the CAN bus yet. Add a module and play it." />
    }
}
