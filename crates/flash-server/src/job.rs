//! Runs one job at a time, and tells the page how it goes.

use std::{convert::Infallible, sync::Arc, thread};

use axum::{
    body::{Body, Bytes},
    extract::{Path, State},
    http::{HeaderMap, StatusCode},
};
use futures_lite::future::block_on;
use solderless_flash::{
    Chip, Image,
    agent::{self, EXPENDABLE_HEADER, Event},
    run_job,
};
use solderless_probes::Probes;
use tokio::sync::Semaphore;

#[derive(Clone)]
pub struct Jobs {
    probes: Arc<dyn Probes>,
    turn: Arc<Semaphore>,
}

impl Jobs {
    pub fn new(probes: Arc<dyn Probes>) -> Self {
        Self { probes, turn: Arc::new(Semaphore::new(1)) }
    }
}

pub async fn start(
    State(Jobs { probes, turn }): State<Jobs>,
    Path(board): Path<String>,
    headers: HeaderMap,
    file: Bytes,
) -> Result<Body, (StatusCode, String)> {
    let chip = Chip::ALL.into_iter().find(|&chip| agent::name(chip) == board);
    let chip = chip.ok_or((StatusCode::NOT_FOUND, "The agent knows no such board.".into()))?;
    let image = Image::open(&file, chip, None);
    let image = image
        .map_err(|error| (StatusCode::UNPROCESSABLE_ENTITY, format!("The agent says: {error}.")))?;
    let expendable = headers.get(EXPENDABLE_HEADER).and_then(|list| list.to_str().ok());
    let expendable: Vec<_> = expendable
        .unwrap_or_default()
        .split(',')
        .filter_map(|number| number.parse().ok())
        .collect();
    let busy = "The agent is flashing a board already. Try again when it has finished.";
    let turn = turn.try_acquire_owned().map_err(|_| (StatusCode::CONFLICT, busy.into()))?;

    // probe-rs blocks. The job runs to its end even if the page goes, so no board is left half done.
    let (sender, events) = futures_channel::mpsc::unbounded();
    thread::spawn(move || {
        let tell = |event: Event| {
            let _ = sender.unbounded_send(Ok::<_, Infallible>(event.to_frame()));
        };
        let ending = probes.connect(chip, None).and_then(|mut board| {
            block_on(run_job(&mut board, &image, &expendable, &mut |progress| {
                tell(Event::Progress(progress))
            }))
        });
        drop(turn);
        tell(Event::Ended(ending));
    });
    Ok(Body::from_stream(events))
}
