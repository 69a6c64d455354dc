//! The route through `solderless serve` on this computer.

use std::time::Duration;

use js_sys::Uint8Array;
use leptos::prelude::{location, window};
use solderless_flash::{
    Ending, Problem,
    agent::{CODE_HEADER, EXPENDABLE_HEADER, Event, FLASH_PATH, HELLO_PATH, name},
    within,
};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Headers, RequestInit, Response};

use super::Job;
use crate::browser::next_chunk;

pub const USUAL_PORT: u16 = 8080;
/// Time enough for the user to answer the browser's question about the local network.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub enum Agent {
    /// It serves this page.
    Own,
    /// It listens on this port, and has shown this code.
    Paired(u16, String),
}

/// Why the agent has not run a job.
pub enum Refusal {
    NeedsCode(String),
    Other(String),
}

const UNREACHABLE: &str = "The agent does not answer. Run `solderless serve` on this computer, and allow \
    this page to reach the local network. In Safari, open the address that the agent prints instead.";

/// Only a page on loopback can be the agent's, so no other server is ever asked.
pub async fn serves_this_page() -> bool {
    matches!(location().hostname().as_deref(), Ok("127.0.0.1" | "localhost"))
        && Agent::Own.post(HELLO_PATH, &[], &[]).await.is_ok_and(|answer| answer.status() == 204)
}

impl Agent {
    async fn post(&self, path: &str, expendable: &[u64], body: &[u8]) -> Result<Response, Refusal> {
        let (base, code) = match self {
            Self::Own => (String::new(), ""),
            Self::Paired(port, code) => (format!("http://127.0.0.1:{port}"), code.as_str()),
        };
        let unreachable = || Refusal::Other(UNREACHABLE.into());
        let (headers, request) = (Headers::new().map_err(|_| unreachable())?, RequestInit::new());
        let code: String = code.chars().filter(char::is_ascii_alphanumeric).collect();
        let expendable = expendable.iter().map(u64::to_string).collect::<Vec<_>>().join(",");
        let _ = (headers.set(CODE_HEADER, &code), headers.set(EXPENDABLE_HEADER, &expendable));
        request.set_method("POST");
        request.set_headers(&headers);
        request.set_body(&Uint8Array::from(body));

        let asked = JsFuture::from(window().fetch_with_str_and_init(&(base + path), &request));
        let answer = within(PATIENCE, async { asked.await.map_err(|_| Problem::Silent) }).await;
        let answer: Response = answer.map_err(|_| unreachable())?.unchecked_into();
        if answer.ok() {
            return Ok(answer);
        }
        let text = async { JsFuture::from(answer.text().ok()?).await.ok()?.as_string() };
        let text =
            text.await.filter(|text| (1..300).contains(&text.len())).ok_or_else(unreachable)?;
        Err(if answer.status() == 401 { Refusal::NeedsCode(text) } else { Refusal::Other(text) })
    }

    pub async fn run(&self, job: Job<'_>) -> Result<Result<Ending, Problem>, Refusal> {
        // Asked first, so that a refusal does not cut an upload off.
        self.post(HELLO_PATH, &[], &[]).await?;
        let path = format!("{FLASH_PATH}{}", name(job.image.chip()));
        let answer = self.post(&path, job.expendable, job.image.bytes()).await?;
        let lost = || {
            Refusal::Other(
                "The agent stopped before the board was flashed. Start it, and try again.".into(),
            )
        };
        let (reader, mut unread) =
            (answer.body().ok_or_else(lost)?.get_reader().unchecked_into(), Vec::new());
        loop {
            let chunk =
                within(PATIENCE, async { next_chunk(&reader).await.map_err(|_| Problem::Silent) });
            unread.extend(chunk.await.ok().flatten().ok_or_else(lost)?);
            while let Some(end) = unread.iter().position(|&byte| byte == 0) {
                match Event::from_frame(unread.drain(..=end).collect()).ok_or_else(lost)? {
                    Event::Progress(progress) => (job.progress)(progress),
                    Event::Ended(ending) => return Ok(ending),
                }
            }
        }
    }
}
