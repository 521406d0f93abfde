//! An audio file to mono samples at [`RATE`].

use std::error::Error;
use std::fmt::Display;
use std::fs::File;
use std::io::{Cursor, ErrorKind};
use std::path::Path;
use std::sync::Arc;

use crossing_model::{Code, Problem};
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Async, FixedAsync, Resampler as _, SincInterpolationParameters};
use symphonia::core::codecs::registry::CodecRegistry;
use symphonia::core::errors::Error as Fault;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream};

use crate::{RATE, cannot};

const MAX_HOURS: usize = 3;
/// With a second for what codecs and the resampler add.
const MAX_SAMPLES: usize = (MAX_HOURS * 3600 + 1) * RATE;
/// Samples that are resampled at once.
const CHUNK: usize = 1024;

type Decoded<T> = Result<T, Box<dyn Error>>;

/// The format is told by the content, not by the name.
pub fn decode(path: &Path) -> Result<Vec<i16>, Problem> {
    let name = path.display();
    let open = || File::open(path).map_err(cannot(format!("read {name}")));
    // A pipe can be read only once.
    let again = path.is_file().then(open).transpose()?;
    checked(open()?, again, &name)
}

pub fn decode_bytes(file: Vec<u8>) -> Result<Vec<i16>, Problem> {
    let file = Cursor::new(Arc::<[u8]>::from(file));
    checked(file.clone(), Some(file), "The recording")
}

fn checked<F: MediaSource + 'static>(
    file: F,
    again: Option<F>,
    name: impl Display,
) -> Result<Vec<i16>, Problem> {
    let too_long = || {
        Problem::new(Code::TooLarge, format!("{name} is longer than {MAX_HOURS} hours.")).hint("Split it.")
    };
    if again.and_then(|file| outlasts_the_limit(Box::new(file))) == Some(true) {
        return Err(too_long());
    }
    let samples = samples_of(Box::new(file)).map_err(|error| {
        Problem::new(Code::Invalid, format!("{name} is not audio that Crossing can read: {error}."))
            .hint("Save it as WAV, m4a, MP3, Ogg, Opus, WebM or FLAC.")
    })?;
    if samples.len() > MAX_SAMPLES { Err(too_long()) } else { Ok(samples) }
}

/// By its packets, which is far quicker than decoding them. A header may promise more than a recorder wrote.
fn outlasts_the_limit(file: Box<dyn MediaSource>) -> Option<bool> {
    let mut format = container(file).ok()?;
    let track = format.default_track(TrackType::Audio)?;
    let (id, time_base) = (track.id, track.time_base?);
    let packets = std::iter::from_fn(|| format.next_packet().ok()?).filter(|packet| packet.track_id == id);
    let mut seconds = 0.0;
    let mut lengths = packets.map(|packet| time_base.calc_duration_saturating(packet.dur).as_secs_f64());
    Some(lengths.any(|length| {
        seconds += length;
        seconds > (MAX_SAMPLES / RATE) as f64
    }))
}

fn container(file: Box<dyn MediaSource>) -> Result<Box<dyn FormatReader>, Fault> {
    let source = MediaSourceStream::new(file, Default::default());
    symphonia::default::get_probe().probe(&Default::default(), source, Default::default(), Default::default())
}

fn samples_of(file: Box<dyn MediaSource>) -> Decoded<Vec<i16>> {
    let mut format = container(file)?;
    let track = format.default_track(TrackType::Audio).ok_or("it has no sound")?;
    let (id, codec) = (track.id, track.codec_params.as_ref().and_then(|it| it.audio()));
    let mut codecs = CodecRegistry::new();
    symphonia::default::register_enabled_codecs(&mut codecs);
    codecs.register_audio_decoder::<symphonia_adapter_libopus::OpusDecoder>();
    let mut decoder = codecs.make_audio_decoder(codec.ok_or("its codec is unknown")?, &Default::default())?;

    let (mut resampled, mut interleaved) = (None::<Resampled>, Vec::<f32>::new());
    while resampled.as_ref().is_none_or(|it| it.samples.len() <= MAX_SAMPLES) {
        let packet = match format.next_packet() {
            Ok(Some(packet)) if packet.track_id != id => continue,
            Ok(Some(packet)) => packet,
            Ok(None) => break,
            // A recorder that was killed leaves a file like this.
            Err(Fault::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => break,
            Err(error) => return Err(error.into()),
        };
        let sound = match decoder.decode(&packet) {
            Err(Fault::DecodeError(_)) => continue,
            sound => sound?,
        };
        let resampled = match &mut resampled {
            Some(resampled) => resampled,
            none => none.insert(Resampled::from_rate(sound.spec().rate())?),
        };
        sound.copy_to_vec_interleaved(&mut interleaved);
        let frames = interleaved.chunks_exact(sound.spec().channels().count().max(1));
        resampled.push(frames.map(|frame| frame.iter().sum::<f32>() / frame.len() as f32))?;
    }
    let mut resampled = resampled.ok_or("it has no sound")?;
    resampled.push([0.0; 2 * CHUNK].into_iter())?;
    Ok(resampled.samples)
}

struct Resampled {
    /// Absent for sound that has the rate already.
    resampler: Option<Async<f32>>,
    waiting: Vec<f32>,
    samples: Vec<i16>,
}

impl Resampled {
    fn from_rate(rate: u32) -> Decoded<Self> {
        if !(4_000..=384_000).contains(&rate) {
            return Err(format!("its rate is {rate} Hz").into());
        }
        let (ratio, filter) = (RATE as f64 / f64::from(rate), SincInterpolationParameters::default());
        let make = || Async::new_sinc(ratio, 1.0, &filter, CHUNK, 1, FixedAsync::Input);
        Ok(Self {
            resampler: (rate as usize != RATE).then(make).transpose()?,
            waiting: Vec::new(),
            samples: Vec::new(),
        })
    }

    fn push(&mut self, mono: impl Iterator<Item = f32>) -> Decoded<()> {
        let whole = |sample: f32| (sample * 32767.0) as i16;
        let Some(resampler) = &mut self.resampler else {
            self.samples.extend(mono.map(whole));
            return Ok(());
        };
        self.waiting.extend(mono);
        for chunk in self.waiting.chunks_exact(CHUNK) {
            let output = resampler.process(&InterleavedSlice::new(chunk, 1, CHUNK)?, None)?;
            self.samples.extend(output.take_data().into_iter().map(whole));
        }
        self.waiting.drain(..self.waiting.len() / CHUNK * CHUNK);
        Ok(())
    }
}
