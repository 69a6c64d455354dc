//! The panel beside the board: watches, and tabs for help, log, tasks and settings.

use leptos::prelude::*;
use solderless_protocol::{PageNotice, pack};
use solderless_wire::BoardKind;

use super::{bench::TASK_SET_APP, on_demand::OnDemand, restart::Restart};
use crate::{audio::Audio, runner::Runner};

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Help,
    Sound,
    Stack,
    Map,
    Log,
    Tasks,
    Edit,
    Explore,
    Settings,
    Board,
}

const TABS: [(Tab, &str); 10] = [
    (Tab::Help, "Help"),
    (Tab::Sound, "Sound"),
    (Tab::Stack, "Stack"),
    (Tab::Map, "Map"),
    (Tab::Log, "Log"),
    (Tab::Tasks, "Tasks"),
    (Tab::Edit, "Edit"),
    (Tab::Explore, "Explore"),
    (Tab::Settings, "Settings"),
    (Tab::Board, "Real board"),
];

fn tab_called(name: &str) -> Option<Tab> {
    TABS.iter().find(|(_, other)| other.eq_ignore_ascii_case(name)).map(|&(tab, _)| tab)
}

/// Shows a tab, or else a view of the instruments under the board. An empty name closes those.
pub fn show(runner: Runner, name: &str) {
    if tab_called(name).is_some_and(|tab| tab != Tab::Tasks) {
        return runner.wanted_tab.set(name.into());
    }
    runner.has_drawer.set(!name.is_empty());
    runner.pass_on(&pack(&PageNotice::Show(name.into())));
}

#[component]
pub fn Instruments(runner: Runner, restart: Restart) -> impl IntoView {
    let is_synth = Memo::new(move |_| {
        runner.opened.read().as_ref().is_some_and(|opened| {
            opened.manifest.board == BoardKind::Stacksynth && opened.manifest.name != TASK_SET_APP
        })
    });
    let shown = RwSignal::new(Tab::Help);
    Effect::new(move || {
        if runner.has_map.get() && shown.get_untracked() == Tab::Help {
            shown.set(Tab::Map);
        }
    });
    Effect::new(move || _ = tab_called(&runner.wanted_tab.read()).map(|tab| shown.set(tab)));
    let part = move |module, part| {
        view! { <OnDemand module part runner given=restart.seed_getter() /> }.into_any()
    };
    // Once one of these is there it stays, so that a connection, a draft or a search outlasts its tab.
    let lasting = move |tab, module, part| {
        let is_there = Memo::new(move |was| was == Some(&true) || shown.get() == tab);
        view! {
            <div class="on-demand" hidden=move || shown.get() != tab>
                {move || is_there.get().then(|| view! { <OnDemand module part runner /> })}
            </div>
        }
    };
    let tab = move |&(tab, name): &(Tab, &'static str)| {
        let is_selected = move || if shown.get() == tab { "true" } else { "false" };
        let is_hidden = move || match tab {
            Tab::Sound | Tab::Stack => !is_synth.get() || runner.is_xy(),
            Tab::Map => !runner.has_map.get(),
            _ => false,
        };
        view! { <button role="tab" hidden=is_hidden aria-selected=is_selected on:click=move |_| shown.set(tab)>{name}</button> }
    };
    view! {
        <section class="instruments" aria-label="Instruments" hidden=move || runner.opened.read().is_none()>
            <Watches runner />
            <div role="tablist">{TABS.iter().map(tab).collect_view()}</div>
            <div role="tabpanel" tabindex="0" aria-label=move || TABS[shown.get() as usize].1>
                {move || match shown.get() {
                    Tab::Help => view! { <Help runner is_synth=is_synth.get() /> }.into_any(),
                    Tab::Sound => view! { <Sound runner /> }.into_any(),
                    Tab::Log => part("tabs", "log"),
                    Tab::Stack => part("tabs", "stack"),
                    Tab::Map => part("panels", "map"),
                    Tab::Tasks => part("tabs", "tasks"),
                    Tab::Settings => part("tabs", "settings"),
                    Tab::Edit | Tab::Explore | Tab::Board => ().into_any(),
                }}
                {lasting(Tab::Edit, "sharing", "editor")}
                {lasting(Tab::Explore, "workshop", "explorer")}
                {lasting(Tab::Board, "flasher", "live")}
            </div>
        </section>
    }
}

#[component]
fn Watches(runner: Runner) -> impl IntoView {
    // Only the values are made again, or a click could be lost between the press and the release.
    let count = Memo::new(move |_| runner.status.read().watches.len() as u8);
    let watch = move |place: u8| {
        let watch = move || runner.status.read().watches.get(usize::from(place)).cloned();
        let name = move || watch().map_or_default(|(name, _)| name);
        let expect = move |_| {
            runner.pause(true);
            show(runner, "edit");
            runner.pass_on(&pack(&PageNotice::Expect(untrack(name))));
        };
        view! {
            <div aria-atomic="true">
                <dt>{name}</dt>
                <dd><button title="Expect this value at this moment" on:click=expect>{move || watch().map_or_default(|(_, value)| value.to_string())}</button></dd>
            </div>
        }
    };
    view! {
        // Many watches change too often to be read out as they do.
        <dl class="watches" aria-live=move || if count.get().saturating_sub(4) == 0 { "polite" } else { "off" }>
            {move || (0..count.get()).map(watch).collect_view()}
        </dl>
    }
}

#[component]
fn Sound(runner: Runner) -> impl IntoView {
    let given = expect_context::<Audio>().analyser().into();
    view! {
        <OnDemand module="panels" part="sound" runner given />
        <p class="warning" hidden=move || !runner.is_forgetful.get()>
            "This browser will not keep the tracks: save them before you leave."
        </p>
    }
}

#[component]
fn Help(runner: Runner, is_synth: bool) -> impl IntoView {
    let help = move || runner.opened.get().map_or_default(|opened| opened.manifest.help);
    view! {
        {move || help().lines().map(|line| view! { <p>{line.to_owned()}</p> }).collect_view()}
        <p class="small">
            {if is_synth {
                "Each control shows its keys, and [ and ] choose the module that they play. Drag or scroll a knob to turn it, and tap to press it."
            } else {
                "Each control shows its key. W, A, S and D steer too, and Space is also button 1. The mouse, touch and gamepads all work."
            }}
            " P pauses, M mutes, and - and = step back and forth."
        </p>
    }
}
