//! From the makers' safetensors to the file that whisper.cpp's `whisper_model_load` reads, with 8-bit matrices.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufWriter, Error, Read as _, Result, Write};
use std::os::unix::fs::FileExt as _;
use std::path::Path;

use half::{bf16, f16};
use serde::Deserialize;

use super::{VOCABULARY, WEIGHTS};
use crate::RATE;

const MAGIC: usize = 0x6767_6d6c;
/// Version 2 of ggml's quantisation, and mostly `Q8_0`.
const FILE_TYPE: usize = 2007;
/// Of each attention head, in every size of Whisper.
const HEAD_WIDTH: usize = 64;
const BINS: usize = 201;
/// Weights that share a scale.
const BLOCK: usize = 32;
/// Twice what the largest Whisper has.
const MAX_MELS: usize = 256;
const END_OF_TEXT: &str = "<|endoftext|>";

/// Parts of a tensor's name, in transformers and in whisper.cpp.
const RENAMED: [(&str, &str); 17] = [
    ("model.", ""),
    ("layers", "blocks"),
    ("self_attn_layer_norm", "attn_ln"),
    ("encoder_attn_layer_norm", "cross_attn_ln"),
    ("final_layer_norm", "mlp_ln"),
    ("encoder.layer_norm", "encoder.ln_post"),
    ("decoder.layer_norm", "decoder.ln"),
    ("self_attn", "attn"),
    ("encoder_attn", "cross_attn"),
    ("q_proj", "query"),
    ("k_proj", "key"),
    ("v_proj", "value"),
    ("out_proj", "out"),
    ("fc1", "mlp.0"),
    ("fc2", "mlp.2"),
    ("embed_positions.weight", "positional_embedding"),
    ("embed_tokens", "token_embedding"),
];

#[derive(Deserialize)]
struct Tensor {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [u64; 2],
}

impl Tensor {
    /// Whether its shape is that of its bytes, and these are among the `room` that follow the header.
    fn is_sound(&self, room: u64) -> bool {
        let [start, end] = self.data_offsets;
        let width = if self.dtype == "F32" { 4_u64 } else { 2 };
        let bytes = self.shape.iter().try_fold(width, |bytes, side| bytes.checked_mul(*side as u64));
        start < end && end <= room && bytes == Some(end - start)
    }
}

/// By ggml's numbers.
#[derive(Clone, Copy)]
enum Kind {
    F32 = 0,
    F16 = 1,
    Q8 = 8,
}

pub fn convert(folder: &Path, to: &Path) -> Result<()> {
    let mut weights = File::open(folder.join(WEIGHTS))?;
    let mut length = [0; 8];
    weights.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    let header: BTreeMap<String, serde_json::Value> =
        serde_json::from_reader(std::io::BufReader::new((&weights).take(length)))?;
    let room = weights.metadata()?.len().saturating_sub(length).saturating_sub(8);
    let mut tensors = BTreeMap::<String, Tensor>::new();
    for (name, tensor) in header.into_iter().filter(|(name, _)| name.starts_with("model.")) {
        let name = RENAMED.iter().fold(name, |name, (from, to)| name.replace(from, to));
        let tensor: Tensor = serde_json::from_value(tensor)?;
        if !tensor.is_sound(room) {
            return Err(Error::other(format!("{name} is cut short, or is not of F32, F16 or BF16")));
        }
        tensors.insert(name, tensor);
    }

    let size = |name: &str, axis: usize| {
        let size = tensors.get(name).and_then(|tensor| tensor.shape.get(axis));
        size.copied().ok_or_else(|| Error::other(format!("it has no {name}")))
    };
    let (width, mels) = (size("encoder.conv1.weight", 0)?, size("encoder.conv1.weight", 1)?);
    if mels > MAX_MELS {
        return Err(Error::other(format!("it has {mels} mel bands")));
    }
    let mut out = BufWriter::with_capacity(1 << 20, File::create(to)?);
    numbers(&mut out, &[MAGIC, size("decoder.token_embedding.weight", 0)?])?;
    for half in ["encoder", "decoder"] {
        let layers = tensors.keys().filter(|it| it.starts_with(half) && it.ends_with("mlp_ln.bias")).count();
        numbers(
            &mut out,
            &[size(&format!("{half}.positional_embedding"), 0)?, width, width / HEAD_WIDTH, layers],
        )?;
    }
    numbers(&mut out, &[mels, FILE_TYPE, mels, BINS])?;
    mel_filters(mels).try_for_each(|weight| out.write_all(&weight.to_le_bytes()))?;
    write_vocabulary(&mut out, &std::fs::read(folder.join(VOCABULARY))?)?;
    for (name, tensor) in &tensors {
        write_tensor(&mut out, name, tensor, |bytes, at| weights.read_exact_at(bytes, 8 + length + at))?;
    }
    out.into_inner()?.sync_all()
}

fn numbers(out: &mut impl Write, numbers: &[usize]) -> Result<()> {
    numbers.iter().try_for_each(|number| out.write_all(&(*number as u32).to_le_bytes()))
}

/// Slaney's triangles, as librosa makes them.
fn mel_filters(mels: usize) -> impl Iterator<Item = f32> {
    let (top, step) = (RATE as f64 / 2.0, 6.4_f64.ln() / 27.0);
    let corner = move |index: usize| {
        let mel = (15.0 + (top / 1000.0).ln() / step) * index as f64 / (mels + 1) as f64;
        if mel < 15.0 { mel * 200.0 / 3.0 } else { 1000.0 * (step * (mel - 15.0)).exp() }
    };
    (0..mels * BINS).map(move |at| {
        let [low, peak, high] = [0, 1, 2].map(|offset| corner(at / BINS + offset));
        let hertz = top * (at % BINS) as f64 / (BINS - 1) as f64;
        let height = ((hertz - low) / (peak - low)).min((high - hertz) / (high - peak)).max(0.0);
        (height * 2.0 / (high - low)) as f32
    })
}

/// GPT-2 writes each byte as a character: itself if that can be printed, or else the next from U+0100 on.
fn write_vocabulary(out: &mut impl Write, json: &[u8]) -> Result<()> {
    let unprintable: Vec<u8> =
        (0..=255).filter(|byte| !matches!(byte, 33..=126 | 161..=172 | 174..)).collect();
    let byte = |char: char| u8::try_from(char).ok().or_else(|| unprintable.get(char as usize - 256).copied());
    let ids: BTreeMap<String, usize> = serde_json::from_slice(json)?;
    let tokens: BTreeMap<_, _> =
        ids.iter().filter(|(token, _)| *token != END_OF_TEXT).map(|(a, b)| (b, a)).collect();
    numbers(out, &[tokens.len()])?;
    for token in tokens.values() {
        let bytes: Vec<u8> = token.chars().filter_map(byte).collect();
        numbers(out, &[bytes.len()])?;
        out.write_all(&bytes)?;
    }
    Ok(())
}

fn write_tensor(
    out: &mut impl Write,
    name: &str,
    Tensor { dtype, shape, data_offsets: [start, end] }: &Tensor,
    read: impl Fn(&mut [u8], u64) -> Result<()>,
) -> Result<()> {
    const STRIDE: u64 = 1 << 20;
    let kind = match shape.len() {
        3 => Kind::F16,
        2 if name.ends_with(".weight") => Kind::Q8,
        _ => Kind::F32,
    };
    let is_column = name.contains("conv") && name.ends_with(".bias");
    let shape: Vec<_> = is_column.then_some(1).into_iter().chain(shape.iter().rev().copied()).collect();
    numbers(out, &[&[shape.len(), name.len(), kind as usize], &shape[..]].concat())?;
    out.write_all(name.as_bytes())?;
    for at in (*start..*end).step_by(STRIDE as usize) {
        let mut bytes = vec![0; STRIDE.min(end - at) as usize];
        read(&mut bytes, at)?;
        let values: Vec<f32> = match dtype.as_str() {
            "F32" => bytes.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it)).collect(),
            "F16" => bytes.as_chunks().0.iter().map(|it| f16::from_le_bytes(*it).to_f32()).collect(),
            "BF16" => bytes.as_chunks().0.iter().map(|it| bf16::from_le_bytes(*it).to_f32()).collect(),
            _ => return Err(Error::other(format!("{name} holds {dtype}"))),
        };
        match kind {
            Kind::F32 => values.iter().try_for_each(|it| out.write_all(&it.to_le_bytes()))?,
            Kind::F16 => values.iter().try_for_each(|it| out.write_all(&f16::from_f32(*it).to_le_bytes()))?,
            Kind::Q8 => values.as_chunks().0.iter().try_for_each(|block| write_block(out, block))?,
        }
    }
    Ok(())
}

fn write_block(out: &mut impl Write, block: &[f32; BLOCK]) -> Result<()> {
    let scale = block.iter().fold(0.0_f32, |most, value| most.max(value.abs())) / 127.0;
    out.write_all(&f16::from_f32(scale).to_le_bytes())?;
    out.write_all(&block.map(|value| (value / scale).round() as i8 as u8))
}

#[cfg(test)]
mod tests {
    #[test]
    fn mel_filters_are_those_that_whisper_was_trained_with() {
        let filters: Vec<_> = super::mel_filters(80).collect();
        // From `mel_filters` in the makers' preprocessor_config.json.
        for (mel, bin, published) in
            [(0, 1, 0.024863), (40, 43, 0.014736), (79, 192, 0.003165), (0, 2, 0.000000)]
        {
            assert!((filters[mel * super::BINS + bin] - published).abs() < 1e-6, "{mel}, {bin}");
        }
    }
}
