//! The bench: a board, its transport bar and its instruments.

use leptos::{ev, prelude::*};
use solderless_kit::site::Site;
use solderless_protocol::is_loose;
use solderless_wire::BoardKind;

use super::{
    embed::Embed,
    flash::Flash,
    frame::{Brand, Problem},
    instruments::Instruments,
    launchpad::Launchpad,
    notices::Notices,
    on_demand::OnDemand,
    restart::{Origin, Restart},
    share::Share,
    stacksynth::Stacksynths,
    transport::Transport,
};
use crate::{
    choices::Choices,
    controls::Controls,
    diary::{self, Entry},
    runner::{Breakdown, Runner},
};

/// The app that runs a task set. Its editor stands where its board would.
pub const TASK_SET_APP: &str = "tasks";

/// What the address asks for.
#[derive(Clone)]
pub enum Opening {
    App(String),
    /// A fresh run on a cartridge that was dropped on the page.
    Cartridge(String),
    Link(String),
    Embed(String),
    Lesson(String),
    File,
}

#[component]
pub fn BenchPage(opening: Opening) -> impl IntoView {
    let runner = Runner::new(Some(expect_context()));
    let origin = match &opening {
        Opening::App(address) | Opening::Cartridge(address) => {
            Origin::Choices(Choices::from_address(address))
        }
        Opening::Link(link) | Opening::Embed(link) => Origin::Link(link.clone()),
        Opening::Lesson(_) | Opening::File => Origin::Nothing,
    };
    let has_diary = !matches!(opening, Opening::Embed(_) | Opening::Lesson(_));
    runner.diary_at.set_value(location().hash().ok().filter(|_| has_diary));
    let (mut is_in_development, mut left_behind) = (false, None);
    if let Origin::Choices(Choices { app, .. }) = &origin {
        let apps = expect_context::<Site>().apps;
        is_in_development = apps.iter().any(|it| it.name == *app && is_loose(&it.cartridge));
        left_behind = Entry::left_behind(app)
            .filter(|_| !is_in_development && Entry::of_this_tab().is_none());
    }
    let restart = Restart::new(runner, origin);
    provide_context(restart);
    if is_in_development || matches!(opening, Opening::Cartridge(_)) {
        runner.lacks_cartridge.set(true);
    } else {
        runner.connect();
        restart.begin();
    }

    let touch = move || runner.is_touched.set_value(true);
    let listeners = [
        window_event_listener(ev::keydown, move |_| touch()),
        window_event_listener(ev::pointerdown, move |_| touch()),
    ];
    on_cleanup(move || {
        listeners.into_iter().for_each(WindowListenerHandle::remove);
        if has_diary && runner.is_touched.get_value() {
            diary::leave(&runner.app());
        }
    });

    let refusal = Memo::new(move |_| match runner.breakdown.get() {
        Some(Breakdown::Refused(reason)) => Some(reason),
        _ => None,
    });
    let lacks_cartridge = Memo::new(move |_| runner.lacks_cartridge.get());
    let screen = move || match (refusal.get(), opening.clone()) {
        _ if lacks_cartridge.get() => {
            let finder = (!is_in_development)
                .then(|| view! { <OnDemand module="sharing" part="finder" runner /> });
            view! { <header class="top"><Brand /></header> {finder} }.into_any()
        }
        (Some(reason), _) => view! { <Problem reason /> }.into_any(),
        (_, Opening::Embed(link)) => view! { <Embed runner restart link /> }.into_any(),
        (_, opening) => {
            view! { <Bench runner restart opening left_behind=left_behind.clone() /> }.into_any()
        }
    };
    (
        screen,
        is_in_development.then(|| view! { <OnDemand module="workshop" part="builds" runner /> }),
    )
}

/// The run's own title, or else its app's.
pub fn title(runner: Runner) -> Memo<String> {
    Memo::new(move |_| match (runner.status.read().title.as_str(), &*runner.opened.read()) {
        ("", Some(opened)) => opened.manifest.title.clone(),
        ("", None) => "Loading".into(),
        (title, _) => title.into(),
    })
}

/// The boards, with every control live.
#[component]
pub fn Boards(runner: Runner, controls: Controls) -> impl IntoView {
    let board =
        Memo::new(move |_| runner.opened.read().as_ref().map(|opened| opened.manifest.board));
    move || match board.get() {
        Some(BoardKind::Launchpad) => view! { <Launchpad runner controls /> }.into_any(),
        Some(BoardKind::Stacksynth) => view! { <Stacksynths runner controls /> }.into_any(),
        None => ().into_any(),
    }
}

#[component]
fn Bench(
    runner: Runner,
    restart: Restart,
    opening: Opening,
    left_behind: Option<Entry>,
) -> impl IntoView {
    let controls = Controls::listen(runner);
    let is_for_file = matches!(opening, Opening::File);
    let run_title = title(runner);
    let part = Memo::new(move |_| match &*runner.opened.read() {
        Some(opened) if opened.manifest.is_xy() => Some(("panels", "oscilloscope")),
        Some(opened) if opened.manifest.name == TASK_SET_APP => Some(("workshop", "task_editor")),
        None if is_for_file => Some(("sharing", "opener")),
        _ => None,
    });
    let title = move || match part.get() {
        Some(("sharing", _)) => "Open a file".into(),
        _ => run_title.get(),
    };
    Effect::new(move || document().set_title(&format!("{} · Solderless", title())));
    let lesson = match opening {
        Opening::Lesson(name) => {
            Some(view! { <OnDemand module="lessons" part="lesson" runner given=name.into() /> })
        }
        _ => None,
    };
    let has_drawer = Memo::new(move |_| runner.has_drawer.get());
    view! {
        <header class="top">
            <Brand />
            <h1>{title}</h1>
            <Flash runner restart />
            <Share runner />
        </header>
        <main class="bench">
            {lesson}
            <div class="stage">
                {move || part.get().map(|(module, part)| view! { <OnDemand module part runner /> })}
                {move || part.get().is_none_or(|(module, _)| module == "panels").then(|| view! { <Boards runner controls /> })}
                <Transport runner restart controls />
                <Notices runner restart left_behind />
            </div>
            <Instruments runner restart />
            {move || has_drawer.get().then(|| view! {
                <section class="drawer" aria-label="Timeline">
                    <OnDemand module="instruments" part="instruments" runner />
                </section>
            })}
        </main>
    }
}
