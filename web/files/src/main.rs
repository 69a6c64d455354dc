//! A worker that reads and writes links and files. Playing needs none of this, so it loads on demand.

use std::io::Cursor;

use hound::{SampleFormat, WavSpec, WavWriter};
use solderless_bench::SAMPLE_RATE;
use solderless_engine::{scope, take_jobs};
use solderless_protocol::{Answer, Job, pack, unpack};
use solderless_scenario::link::Link;

fn main() {
    take_jobs(|job| {
        let answer: Answer = unpack(&job).ok_or_else(String::new).and_then(work);
        let _ = scope().post_message(&pack(&answer));
    });
}

fn work(job: Job) -> Answer {
    let only = |bytes| (vec![bytes], String::new());
    match job {
        Job::OpenLink(url) => {
            let (link, named) = Link::open(&url).map_err(|error| error.to_string())?;
            Ok((vec![link.to_plain()], named.map_or_default(|it| it.fingerprint.to_string())))
        }
        Job::OpenMidi(bytes) => {
            let import = solderless_tracks::from_midi(&bytes).map_err(|error| error.to_string())?;
            Ok((import.tracks, import.left_out.join(", ")))
        }
        Job::MakeMidi(tracks) => {
            Ok(only(solderless_tracks::to_midi(&tracks).ok_or("no track has been recorded yet")?))
        }
        Job::MakeWav(samples) => {
            wav(&samples).map(only).map_err(|_| "the sound could not be written".into())
        }
    }
}

fn wav(samples: &[u8]) -> hound::Result<Vec<u8>> {
    let format = WavSpec {
        channels: 1,
        sample_rate: SAMPLE_RATE,
        bits_per_sample: 16,
        sample_format: SampleFormat::Int,
    };
    let mut file = Cursor::new(Vec::new());
    let mut writer = WavWriter::new(&mut file, format)?;
    samples
        .as_chunks()
        .0
        .iter()
        .try_for_each(|&bytes| writer.write_sample(i16::from_le_bytes(bytes)))?;
    writer.finalize()?;
    Ok(file.into_inner())
}
