//! Makes whisper.cpp build alike on every route, and without libclang.
//!
//! whisper-rs-sys takes its settings only from the environment, and `cargo install --git` reads no
//! `.cargo/config.toml`. It does follow the workspace's `[patch]`, which puts this crate in bindgen's place. These are
//! the calls that the build script makes, just before it runs cmake.

use std::convert::Infallible;
use std::path::PathBuf;

/// The same instructions wherever it is built. `whisper/processor.rs` asks the processor for them.
/// LLAMAFILE is the tiled matrix products, which the encoder spends its time in.
const ON: [&str; 7] = ["SSE42", "AVX", "AVX2", "BMI2", "FMA", "F16C", "LLAMAFILE"];

#[derive(Default)]
pub struct Builder;

impl Builder {
    pub fn generate(self) -> Result<Bindings, Infallible> {
        for (name, value) in ON.map(|name| (name, "ON")).into_iter().chain([("NATIVE", "OFF")]) {
            // SAFETY: the build script has one thread.
            unsafe { std::env::set_var(format!("GGML_{name}"), value) };
        }
        Ok(Bindings)
    }

    pub fn rust_edition(self, _: RustEdition) -> Self {
        self
    }

    pub fn rust_target(self, _: RustTarget) -> Self {
        self
    }

    pub fn header(self, _: &str) -> Self {
        self
    }

    pub fn clang_arg(self, _: &str) -> Self {
        self
    }

    pub fn parse_callbacks(self, _: Box<CargoCallbacks>) -> Self {
        self
    }
}

/// Those that whisper-rs-sys ships, which match the sources that it ships.
pub struct Bindings;

impl Bindings {
    pub fn write_to_file(self, path: PathBuf) -> std::io::Result<()> {
        std::fs::write(path, std::fs::read("src/bindings.rs")?)
    }
}

pub enum RustEdition {
    Edition2021,
}

pub struct RustTarget;

impl RustTarget {
    pub fn stable(_minor: u64, _patch: u64) -> Result<Self, Infallible> {
        Ok(Self)
    }
}

pub struct CargoCallbacks;

impl CargoCallbacks {
    pub fn new() -> Self {
        Self
    }
}
