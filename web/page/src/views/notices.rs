//! Says so when a run faults, deadlocks or ends.

use leptos::prelude::*;
use solderless_protocol::{Ending, Status};

use super::{bench::Restart, settings::Choices};
use crate::runner::{Breakdown, Runner};

#[derive(Clone, PartialEq)]
struct Message {
    is_bad: bool,
    title: &'static str,
    lines: Vec<String>,
    digest: Option<String>,
    is_replay: bool,
}

fn message(status: &Status, is_stuck: bool) -> Option<Message> {
    let is_replay = status.replay_ms.is_some();
    let (is_bad, title, lines) = match (&status.ending, &status.deadlock) {
        _ if is_stuck => {
            (true, "The app stopped", vec!["It stopped answering, so it was ended.".into()])
        }
        (Some(Ending { fault: Some(fault), .. }), _) => {
            (true, "The app stopped", vec![fault.clone()])
        }
        (Some(Ending { surprises, .. }), deadlock) if !surprises.is_empty() => (
            true,
            "The replay went differently",
            surprises.iter().chain(deadlock).cloned().collect(),
        ),
        (_, Some(deadlock)) => (true, "Some tasks are stuck", vec![deadlock.clone()]),
        (Some(_), None) if is_replay => {
            (false, "End of the replay", vec!["It came out as it did when it was shared.".into()])
        }
        (Some(_), None) => {
            (false, "End of the run", vec!["A run lasts for 24 hours at most.".into()])
        }
        (None, None) => return None,
    };
    let digest = status.ending.as_ref().map(|ending| ending.digest.clone());
    Some(Message { is_bad, title, lines, digest, is_replay })
}

#[component]
pub fn Notices(runner: Runner, restart: Restart) -> impl IntoView {
    let is_stuck = move || *runner.breakdown.read() == Some(Breakdown::Stuck);
    let current = Memo::new(move |_| message(&runner.status.read(), is_stuck()));
    let play = move |_| {
        if let Some(opened) = runner.opened.get_untracked() {
            restart.with(Choices { app: opened.manifest.name, seed: None, params: opened.params });
        }
    };
    let notice = move |Message { is_bad, title, lines, digest, is_replay }| {
        let is_closed = RwSignal::new(false);
        view! {
            <div class="notice" data-bad=is_bad hidden=move || is_closed.get()>
                <h2>{title}</h2>
                <button class="button close" aria-label="Close" on:click=move |_| is_closed.set(true)>"×"</button>
                {lines.into_iter().map(|line| view! { <p>{line}</p> }).collect_view()}
                {digest.map(|digest| view! { <p class="small">"Digest " <code class="digest">{digest}</code></p> })}
                <div class="actions">
                    <button class="button primary" hidden=!is_replay on:click=play>"Play it yourself"</button>
                    <button class="button" on:click=move |_| restart.again()>
                        {if is_replay { "Watch again" } else { "Start again" }}
                    </button>
                </div>
            </div>
        }
    };
    view! { <div class="notices" role="alert">{move || current.get().map(notice)}</div> }
}
