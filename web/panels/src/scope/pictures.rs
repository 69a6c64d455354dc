//! The user's own text, drawings and files: on the board if they fit there, and otherwise traced here.

use gloo_timers::future::TimeoutFuture;
use js_sys::{Array, Uint8Array};
use leptos::prelude::*;
use solderless_beam::{Message, Point, Segment, Sketch};
use solderless_bench::Player;
use solderless_kit::files;
use solderless_protocol::{DrawingJob, Errand, Picture, Strokes, Traced, Tracing, pack, unpack};
use solderless_scenario::{Scenario, Value, link::Link};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::File;

use super::{
    Scope,
    board::{SIGNAL_SWITCH, as_gesture, tap},
    source::{Recording, Source},
};

/// How long a link shows its picture for.
const LINK_MS: u32 = 10 * 60 * 1000;
/// A picture is traced once it has not changed for this long.
const SETTLING_MS: u32 = 120;

/// A picture that could be drawn.
#[derive(Clone)]
pub struct Shown {
    pub picture: Picture,
    file: Option<File>,
    /// What the board was told of it. That is all that a link can hold.
    messages: Vec<Message>,
}

impl Shown {
    pub fn fits_a_link(&self) -> bool {
        !self.messages.is_empty()
    }
}

impl Scope {
    /// Shows a picture. If it cannot be drawn, the one before stays.
    pub fn show(self, picture: Picture, file: Option<File>) {
        let turn = self.next_turn();
        if let Some(messages) = messages_for(&picture) {
            self.say("");
            return self.put(Shown { picture, file, messages }, Source::Board);
        }
        spawn_local(async move {
            TimeoutFuture::new(SETTLING_MS).await;
            if !self.is_turn(turn) {
                return;
            }
            self.say("tracing…");
            let answer =
                ask(&DrawingJob::Trace(picture.clone(), self.tracing()), file.as_ref()).await;
            match answer.and_then(playable) {
                _ if !self.is_turn(turn) => {}
                Ok((traced, recording)) => {
                    let Traced { small, is_small_whole, mut remarks, .. } = traced;
                    let messages = small.and_then(|small| messages_for(&Picture::Strokes(small)));
                    if !is_small_whole {
                        remarks.push(match messages {
                            Some(_) => "the board and links get a simpler copy".into(),
                            None => "it is too detailed for the board or a link".into(),
                        });
                    }
                    self.say_all(&remarks);
                    let source =
                        if is_small_whole { Source::Board } else { Source::Drawing(recording) };
                    self.put(
                        Shown { picture, file, messages: messages.unwrap_or_default() },
                        source,
                    );
                }
                Err(reason) => self.say(&reason),
            }
        });
    }

    /// Shows the latest picture again, if there is one.
    pub fn show_again(self) {
        self.shown
            .get_untracked()
            .into_iter()
            .for_each(|shown| self.show(shown.picture, shown.file));
    }

    /// Shows a drawing or plays a sound, by the end of the file's name.
    pub fn open(self, file: File) {
        let name = file.name();
        if ![".wav", ".flac"].iter().any(|ending| name.to_ascii_lowercase().ends_with(ending)) {
            return self.show(Picture::File, Some(file));
        }
        let turn = self.next_turn();
        self.say("reading…");
        spawn_local(async move {
            match ask(&DrawingJob::OpenSound, Some(&file)).await.and_then(playable) {
                _ if !self.is_turn(turn) => {}
                Ok((_, recording)) => {
                    self.say("");
                    self.source.set(Source::Music(recording, name));
                }
                Err(reason) => self.say(&reason),
            }
        });
    }

    pub fn save_wav(self) {
        let Some(Shown { picture, file, .. }) = self.shown.get_untracked() else { return };
        spawn_local(async move {
            match ask(&DrawingJob::MakeWav(picture, self.tracing()), file.as_ref()).await {
                Ok((_, wav)) => {
                    _ = files::download("drawing.wav", &Uint8Array::new(&wav.get(0)).to_vec())
                }
                Err(reason) => self.say(&format!("not saved: {reason}")),
            }
        });
    }

    /// Has the page share a run that does nothing but show the picture.
    pub fn share_picture(self) {
        let Some((shown, opened)) =
            self.shown.get_untracked().zip(self.board.opened.get_untracked())
        else {
            return;
        };
        let (mut scenario, mut player) =
            (Scenario::new(&opened.manifest.name, LINK_MS), Player::default());
        scenario.params.push(("mode".into(), Value::Choice("drawing".into())));
        for gesture in
            tap(SIGNAL_SWITCH).into_iter().chain(shown.messages.into_iter().map(as_gesture))
        {
            player.record(&mut scenario.inputs, 0, 0, gesture);
        }
        self.board.host.ask(&Errand::Share(Link::from(scenario).to_plain()));
    }

    fn put(self, shown: Shown, source: Source) {
        // A drawing that only grows is sent only once, which keeps a run's link short.
        let told = self.told.get_value();
        let [told, wanted] = [&told, &shown.messages].map(|all| all.trim_suffix(&[Message::Show]));
        match wanted.strip_prefix(told) {
            _ if wanted.is_empty() => self.board.tell([Message::Clear]),
            news => self.board.tell(news.unwrap_or(wanted).iter().copied()),
        }
        self.board.tell([Message::Show]);
        if self.board.mode.get_untracked() == "instrument" && !matches!(source, Source::Board) {
            self.board.choose("mode", "drawing");
        }
        self.told.set_value(shown.messages.clone());
        self.shown.set(Some(shown));
        self.switch_to(source);
    }

    fn tracing(self) -> Tracing {
        untrack(|| Tracing {
            rate: self.board.rate.get(),
            refresh_hz: self.board.param_number("refresh") as f32,
            coupling_hz: self.board.coupling_hz.get(),
        })
    }
}

/// The messages that put all of a picture on the board, if it has the room and the letters.
pub fn messages_for(picture: &Picture) -> Option<Vec<Message>> {
    match picture {
        Picture::Text(text) if text.is_ascii() && text.len() <= Message::MOST_TEXT => {
            let mut room = vec![Segment::EMPTY; Message::MOST_POINTS];
            let mut sketch = Sketch::new(&mut room);
            sketch.paragraph(text);
            (sketch.dropped() == 0).then(|| Message::for_text(text).collect())
        }
        Picture::Strokes(strokes) => for_strokes(strokes),
        _ => None,
    }
}

fn for_strokes(strokes: &Strokes) -> Option<Vec<Message>> {
    let mut messages = vec![Message::Clear];
    for stroke in strokes {
        let mut points = stroke.iter().map(|&[x, y]| Point::new(x, y));
        messages
            .extend(points.next().map(Message::Move).into_iter().chain(points.map(Message::Line)));
    }
    messages.push(Message::Show);
    (messages.len() <= Message::MOST_POINTS + 2).then_some(messages)
}

/// Has the worker for drawings do a job. Beside its answer come the samples or the file that it made.
async fn ask(job: &DrawingJob, file: Option<&File>) -> Result<(Traced, Array), String> {
    let message = Array::of2(&pack(job), &file.cloned().into());
    let reply: Array =
        files::exchange("solderless-drawings_loader.js", &message).await?.unchecked_into();
    let answer: Option<Result<Traced, String>> = unpack(&reply.shift());
    Ok((answer.unwrap_or_else(|| Err("reload the page to do this".into()))?, reply))
}

fn playable((traced, channels): (Traced, Array)) -> Result<(Traced, Recording), String> {
    let refusal =
        || format!("this browser cannot play that sound, at {} samples a second", traced.rate);
    let recording = Recording::new(&traced, &channels).ok_or_else(refusal)?;
    Ok((traced, recording))
}
