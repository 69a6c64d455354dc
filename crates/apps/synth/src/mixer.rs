//! The task that makes the sound, one half of the DMA buffer at a time.

use solderless_board::{Deflection, stacksynth::DacStream};
use solderless_rtos::{Queue, Shared, Word, task};
use solderless_tone::{BLOCK, Envelope, Mixer, Note, Wave};
use static_cell::ConstStaticCell;

#[derive(Clone, Copy, PartialEq, Eq, Word)]
pub enum Waveform {
    Sine,
    Square,
    Saw,
    Triangle,
}

/// Each envelope's name, attack, decay, sustain and release.
pub static ENVELOPES: [(&str, Envelope); 4] = [
    ("organ", Envelope::new(6.0, 200.0, 0.8, 60.0)),
    ("piano", Envelope::new(4.0, 4000.0, 0.1, 300.0)),
    ("pluck", Envelope::new(4.0, 700.0, 0.0, 500.0)),
    ("pad", Envelope::new(350.0, 1500.0, 0.7, 1500.0)),
];

/// Steps of 4 dB.
const VOLUMES: [f32; 9] = [0.0, 0.04, 0.063, 0.1, 0.158, 0.251, 0.398, 0.631, 1.0];
pub const LOUDEST: u8 = 8;

pub static WAVEFORM: Shared<Waveform> = Shared::new("waveform", Waveform::Saw);
pub static ENVELOPE: Shared<u8> = Shared::new("envelope", 0);
pub static VOLUME: Shared<u8> = Shared::new("volume", 6);
pub static MUTED: Shared<bool> = Shared::new("muted", false);
pub static VOICES: Shared<u8> = Shared::new("voices", 0);
pub static UNDERRUNS: Shared<u32> = Shared::new("underruns", 0);

#[derive(Clone, Copy)]
pub enum Command {
    Start {
        player: u8,
        pitch: u8,
        waveform: Waveform,
        envelope: u8,
    },
    Stop {
        player: u8,
        pitch: u8,
    },
    /// From `-Deflection::FULL` to `Deflection::FULL`.
    Bend(i16),
    Volume(u8),
}

/// A huge chord starts over a few blocks, so that none of them is late.
const COMMANDS_PER_BLOCK: usize = 8;

/// Each with the millisecond in which it was played.
pub static COMMANDS: Queue<(u32, Command), 96> = Queue::new("commands");

/// Asks for the volume that the watches say.
pub async fn follow_volume(at: u32) {
    COMMANDS.send((at, Command::Volume(if MUTED.load() { 0 } else { VOLUME.load() }))).await;
}

#[task(priority = 4)]
pub async fn mixer(mut output: DacStream) {
    static MIXER: ConstStaticCell<Mixer> = ConstStaticCell::new(Mixer::new());
    let mixer = MIXER.take();
    let (mut volume, mut bend) = (VOLUMES[usize::from(VOLUME.load())], 0.0);
    let mut early = None;
    loop {
        let now = output.next().await.as_millis() as u32;

        // A command of this very millisecond may or may not have been queued yet. Leaving all of
        // those for the next block makes the sound the same on a faster or a slower processor.
        for _ in 0..COMMANDS_PER_BLOCK {
            let Some((at, command)) = early.take().or_else(|| COMMANDS.try_receive()) else {
                break;
            };
            if now.wrapping_sub(at) as i32 <= 0 {
                early = Some((at, command));
                break;
            }
            match command {
                Command::Start { player, pitch, waveform, envelope } => {
                    let wave =
                        [Wave::Sine, Wave::Square, Wave::Saw, Wave::Triangle][waveform as usize];
                    mixer.start(Note {
                        player,
                        pitch,
                        wave,
                        envelope: &ENVELOPES[usize::from(envelope)].1,
                    });
                }
                Command::Stop { player, pitch } => mixer.stop(player, pitch),
                Command::Bend(amount) => bend = 2.0 * f32::from(amount) / Deflection::FULL as f32,
                Command::Volume(step) => volume = VOLUMES[usize::from(step)],
            }
        }

        let mut frames = [[0; 2]; BLOCK];
        mixer.render(&mut frames, volume, bend);
        if !output.fill(&frames) {
            UNDERRUNS.update(|count| count + 1);
        }
        VOICES.store(mixer.sounding() as u8);
    }
}
