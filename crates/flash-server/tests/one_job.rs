//! The agent runs one job at a time.

use std::sync::{Arc, Mutex, mpsc};

use axum::{
    Router,
    body::{self, Body},
    http::{Request, StatusCode},
};
use futures_lite::future::block_on;
use solderless_flash::{Chip, Problem, agent::Event};
use solderless_probes::{Listed, Probe, Probes};
use tower_service::Service;

/// A desk without probes, which takes as long to search as the test likes.
struct Slow(Mutex<mpsc::Receiver<()>>);

impl Probes for Slow {
    fn list(&self) -> Vec<Listed> {
        let _ = self.0.lock().unwrap().recv();
        Vec::new()
    }

    fn open(&self, _: &Listed) -> Result<Probe, Problem> {
        Err(Problem::Unplugged)
    }
}

#[test]
fn a_second_job_is_refused_until_the_first_has_ended() {
    let (go_on, waiting) = mpsc::channel();
    let mut agent =
        solderless_flash_server::with_flashing(Router::new(), 1, Arc::new(Slow(waiting.into())));
    let mut flash = || {
        let program = [0x2000_1000_u32, 0x41].into_iter().chain([0; 30]).flat_map(u32::to_le_bytes);
        let request = Request::post("/agent/1/flash/launchpad")
            .header("host", "localhost:1")
            .header("origin", "http://localhost:1");
        block_on(agent.call(request.body(Body::from(program.collect::<Vec<_>>())).unwrap()))
            .unwrap()
    };
    let first = flash();
    assert_eq!([first.status(), flash().status()], [StatusCode::OK, StatusCode::CONFLICT]);

    go_on.send(()).unwrap();
    let events = block_on(body::to_bytes(first.into_body(), 1000)).unwrap().to_vec();
    assert_eq!(
        Event::from_frame(events),
        Some(Event::Ended(Err(Problem::NotFound(Chip::Tm4c123))))
    );
    assert_eq!(flash().status(), StatusCode::OK);
}
