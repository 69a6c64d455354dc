//! The page's side of a run: starts a worker, and turns what it says into signals.

use js_sys::{Array, Function};
use leptos::prelude::*;
use solderless_bench::Screen;
use solderless_kit::{files, line_to, site::Site};
use solderless_protocol::{
    BoardState, Job, Opened, PageNotice, Plan, Request, Status, is_loose, pack, unpack,
};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::MessagePort;

use crate::{audio::Audio, connection::Connection, diary, tracks};

/// How many notices of the worker say how things stand. The page's own three come after them.
const STANDING: usize = 3 + tracks::TRACKS;
/// Counted in the page's own ticks, so that a busy or hidden page does not blame the worker.
const MISSED_HEARTBEATS: u32 = 40;

/// Why there is no worker.
#[derive(Clone, PartialEq)]
pub enum Breakdown {
    /// The run could not start.
    Refused(String),
    /// The worker stopped answering, and was ended.
    Stuck,
}

#[derive(Clone, Copy)]
pub struct Runner {
    connection: StoredValue<Option<Connection>, LocalStorage>,
    site: StoredValue<Site>,
    /// `None` for a run that is only watched.
    audio: Option<Audio>,
    /// The address of a cartridge that the site does not keep.
    pub loose: StoredValue<Option<String>>,
    /// Whether the run waits for such a cartridge.
    pub lacks_cartridge: RwSignal<bool>,
    pub opened: RwSignal<Option<Opened>>,
    pub status: RwSignal<Status>,
    pub screens: [RwSignal<Option<Screen>>; 4],
    /// The parts of the page that hear every notice.
    pub followers: StoredValue<Vec<Function>, LocalStorage>,
    /// What a part that comes late hears first: the latest notices that say how things stand.
    standing: StoredValue<[JsValue; STANDING + 3], LocalStorage>,
    /// Whether this run began here. What comes from a link must never replace what the user has kept.
    pub is_own: StoredValue<bool>,
    /// Whether it is new, and so gets what the user has kept.
    is_fresh: StoredValue<bool>,
    /// Whether the user has done anything in it, which makes it worth a diary.
    pub is_touched: StoredValue<bool>,
    /// Whether it has been brought back, and waits for its player.
    pub is_back: RwSignal<bool>,
    /// The address that its diary belongs to. An embed or a lesson has none.
    pub diary_at: StoredValue<Option<String>>,
    /// Whether the browser has refused to keep what the app offered.
    pub is_forgetful: RwSignal<bool>,
    /// Whether the app has shown a map.
    pub has_map: RwSignal<bool>,
    /// The tab that was asked for last, by its name in lower case.
    pub wanted_tab: RwSignal<String>,
    /// Whether the instruments under the board are open.
    pub has_drawer: RwSignal<bool>,
    /// What the Share dialog is open for: a run, or nothing for the present one.
    pub sharing: RwSignal<Option<Vec<u8>>>,
    pub is_paused: RwSignal<bool>,
    pub breakdown: RwSignal<Option<Breakdown>>,
}

impl Runner {
    /// The run ends with the view that made its runner.
    pub fn new(audio: Option<Audio>) -> Self {
        Self {
            connection: StoredValue::new_local(None),
            site: StoredValue::new(expect_context()),
            audio,
            loose: StoredValue::default(),
            lacks_cartridge: RwSignal::default(),
            opened: RwSignal::default(),
            status: RwSignal::default(),
            screens: Default::default(),
            followers: StoredValue::new_local(Vec::new()),
            standing: StoredValue::new_local(Default::default()),
            is_own: StoredValue::default(),
            is_forgetful: RwSignal::default(),
            has_map: RwSignal::default(),
            wanted_tab: RwSignal::default(),
            has_drawer: RwSignal::default(),
            is_fresh: StoredValue::default(),
            is_touched: StoredValue::default(),
            is_back: RwSignal::default(),
            diary_at: StoredValue::default(),
            sharing: RwSignal::default(),
            is_paused: RwSignal::default(),
            breakdown: RwSignal::default(),
        }
    }

    /// Starts a run in a fresh worker, and ends the one before.
    pub fn start(self, plan: Plan) {
        self.status.set(Status::default());
        self.standing.write_value()[..STANDING].fill(JsValue::UNDEFINED);
        self.is_fresh.set_value(self.audio.is_some() && matches!(plan, Plan::Play { .. }));
        self.is_own.set_value(self.is_fresh.get_value());
        self.is_touched.set_value(false);
        self.is_back.set(false);
        self.is_paused.set(false);
        self.breakdown.set(None);

        if self.with_connection(|connection| connection.is_used) != Some(false) {
            self.connect();
        }
        self.with_connection(|connection| {
            (connection.is_used, connection.plan) = (true, Some(plan))
        });
        self.open();
    }

    /// Starts a worker, which can load while it is not yet known what it will run.
    pub fn connect(self) {
        let connection = Connection::new(
            move |event| self.pass_on(&event.data()),
            move || self.on_worker_error(),
            move || self.check_pulse(),
        );
        match connection {
            Some(_) => self.connection.set_value(connection),
            None => self.on_worker_error(),
        }
    }

    pub fn send(self, request: &Request) {
        self.send_packed(&pack(request));
    }

    /// The message is a packed request, or the port of a speaker.
    pub fn send_packed(self, message: &JsValue) {
        let moved =
            if message.has_type::<MessagePort>() { Array::of1(message) } else { Array::new() };
        self.with_connection(|connection| {
            connection.worker.post_message_with_transfer(message, &moved)
        });
    }

    /// Whether the app's sound is a picture for an oscilloscope.
    pub fn is_xy(self) -> bool {
        self.opened.read().as_ref().is_some_and(|opened| opened.manifest.is_xy())
    }

    /// The app's name, or nothing until the run has started. A loose cartridge can call itself
    /// anything, so its name is marked, and it never gets what is kept for one of the site's.
    pub fn app(self) -> String {
        let name = |opened: &Opened| {
            String::from(if is_loose(&opened.cartridge) { "loose." } else { "" })
                + &opened.manifest.name
        };
        self.opened.read_untracked().as_ref().map_or_default(name)
    }

    /// The address changes a moment before the view does, and the next entry must not get this run.
    pub fn has_diary(self) -> bool {
        self.diary_at.get_value().is_some_and(|hash| location().hash() == Ok(hash))
    }

    /// Brings back a run from a diary.
    pub fn resume(self, diary::Entry { plan, began_here }: diary::Entry) {
        let is_live = matches!(plan, Plan::Resume(_));
        self.start(plan);
        self.is_own.set_value(began_here);
        self.is_touched.set_value(true);
        self.is_paused.set(true);
        self.is_back.set(is_live);
    }

    /// Tells a part how things stand, and then of every notice.
    pub fn add_follower(self, hear: Function) {
        for notice in self.standing.get_value().iter().filter(|notice| notice.is_object()) {
            let _ = hear.call1(&JsValue::UNDEFINED, notice);
        }
        self.followers.write_value().push(hear);
    }

    pub fn pause(self, is_paused: bool) {
        self.is_paused.set(is_paused);
        self.is_back.set(false);
        self.send(&Request::Pause(is_paused));
    }

    /// Starts the run of a link, or what has become of it in a diary.
    pub fn replay(self, url: String, entry: Option<diary::Entry>) {
        spawn_local(async move {
            let answer = files::ask(Job::OpenLink(url)).await;
            match (answer, entry) {
                _ if self.site.is_disposed() => {}
                (Ok((_, named)), _) if !named.is_empty() && self.loose.read_value().is_none() => {
                    self.lacks_cartridge.set(true)
                }
                (_, Some(entry)) => self.resume(entry),
                (Ok((mut runs, _)), _) => self.start(Plan::Replay(runs.pop().unwrap_or_default())),
                (Err(reason), _) => self.break_down(Breakdown::Refused(reason)),
            }
        });
    }

    /// The controls and lights of a board, as the app is given them. So a replay moves them too.
    pub fn board_state(self, board: u8) -> Memo<BoardState> {
        Memo::new(move |_| {
            self.status.read().boards.get(usize::from(board)).cloned().unwrap_or_default()
        })
    }

    fn keep(self, slot: u8, bytes: Vec<u8>) {
        if self.is_own.get_value() && tracks::store(&self.app(), slot, &bytes).is_none() {
            self.is_forgetful.set(true);
        }
    }

    fn with_connection<R>(self, action: impl FnOnce(&mut Connection) -> R) -> Option<R> {
        self.connection.try_update_value(|connection| connection.as_mut().map(action))?
    }

    /// Tells the page and its parts of a notice.
    pub fn pass_on(self, packed: &JsValue) {
        unpack(packed).into_iter().for_each(|notice| self.note(notice, packed));
        for hear in self.followers.get_value() {
            let _ = hear.call1(&JsValue::UNDEFINED, packed);
        }
    }

    fn note(self, notice: PageNotice, packed: &JsValue) {
        let place = match notice {
            PageNotice::Opened(_) => 0,
            PageNotice::Status(_) => 1,
            PageNotice::Map => 2,
            PageNotice::Saved(slot) => 3 + usize::from(slot),
            PageNotice::Show(_) => STANDING,
            PageNotice::Inspect(_) => STANDING + 1,
            PageNotice::Expect(_) => STANDING + 2,
            _ => usize::MAX,
        };
        if let Some(standing) = self.standing.write_value().get_mut(place) {
            standing.clone_from(packed);
        }
        match notice {
            PageNotice::Ready => {
                self.with_connection(|connection| connection.is_ready = true);
                self.open();
            }
            PageNotice::Refused(reason) => self.break_down(Breakdown::Refused(reason)),
            PageNotice::Opened(opened) => {
                self.with_connection(|connection| connection.silent_ticks = Some(0));
                // An X-Y signal is harsh, so only the oscilloscope's own switch lets it out.
                if !opened.manifest.is_xy() {
                    self.add_speaker();
                }
                self.opened.set(Some(opened));
                if self.is_fresh.get_value() {
                    tracks::restore(self, &self.app());
                }
                if self.is_paused.get_untracked() {
                    self.send(&Request::Pause(true));
                }
            }
            PageNotice::Frame(board, screen) => self.screens[usize::from(board)].set(Some(screen)),
            PageNotice::Status(status) => {
                self.with_connection(|connection| connection.silent_ticks = Some(0));
                // A step, a link to a moment or a part of the page may pause the run too.
                if status.is_paused != self.status.read_untracked().is_paused {
                    self.is_paused.set(status.is_paused);
                }
                self.status.set(status);
            }
            PageNotice::Diary(plan) if self.has_diary() && self.is_touched.get_value() => {
                diary::write(&self.app(), plan, self.is_own.get_value())
            }
            PageNotice::Keep(slot, bytes) => self.keep(slot, bytes),
            PageNotice::Map if !self.has_map.get_untracked() => self.has_map.set(true),
            _ => {}
        }
    }

    fn open(self) {
        let Some(Some(plan)) =
            self.with_connection(|connection| connection.plan.take_if(|_| connection.is_ready))
        else {
            return;
        };
        let apps =
            self.site.get_value().apps.into_iter().map(|app| (app.name, app.cartridge)).collect();
        let (loose, has_diary) = (self.loose.get_value(), self.diary_at.read_value().is_some());
        // This needs no download, and a stranger's cartridge may hang as it starts.
        if loose.as_ref().is_some_and(|address| address.starts_with("blob:")) {
            self.with_connection(|connection| connection.silent_ticks = Some(0));
        }
        self.send(&Request::Open { apps, loose, plan, has_diary });
    }

    fn add_speaker(self) {
        let worker = self.with_connection(|connection| connection.worker.clone());
        let Some((audio, worker)) = self.audio.zip(worker) else { return };
        spawn_local(async move {
            // Without a speaker the run is silent, and keeps time by the wall clock.
            let Ok(speaker) = audio.speaker().await else { return };
            if self.with_connection(|connection| connection.worker == worker) == Some(true) {
                let _ = line_to(&speaker).map(|port| self.send_packed(&port));
            }
        });
    }

    fn check_pulse(self) {
        let silent_ticks = self.with_connection(|connection| {
            connection.silent_ticks = connection.silent_ticks.map(|ticks| ticks + 1);
            connection.silent_ticks
        });
        if silent_ticks.flatten() > Some(MISSED_HEARTBEATS) {
            self.break_down(Breakdown::Stuck);
        }
    }

    fn on_worker_error(self) {
        self.break_down(Breakdown::Refused(
            "the simulator could not run: reload to try again".into(),
        ));
    }

    fn break_down(self, breakdown: Breakdown) {
        self.connection.set_value(None);
        self.breakdown.set(Some(breakdown));
    }
}
