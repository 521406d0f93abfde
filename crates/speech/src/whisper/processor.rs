//! What whisper.cpp needs of the processor, and how much of it to take.

use crossing_model::{Code, Problem};

/// More gain little: the decoder waits for memory.
const MOST_THREADS: usize = 8;

/// Says what Whisper runs on. It calls into whisper.cpp only once that is known to be safe.
pub fn processor() -> Result<String, Problem> {
    if let Some(missing) = missing() {
        return Err(Problem::new(
            Code::Environment,
            format!("Whisper needs {missing}, which this processor lacks."),
        )
        .hint(
            "In a virtual machine, pass the host's processor through. Or name an [endpoint] in speech.toml.",
        ));
    }
    let built = whisper_rs::print_system_info();
    let used = ["Metal", "AVX2 = 1", "NEON = 1", "FMA = 1", "F16C = 1", "LLAMAFILE = 1"];
    let used: Vec<_> =
        used.iter().filter(|it| built.contains(*it)).map(|it| it.trim_end_matches(" = 1")).collect();
    if !used.iter().any(|it| ["AVX2", "NEON"].contains(it)) {
        return Err(Problem::new(Code::Environment, "Whisper was built without vector instructions.").hint(
            "Build Crossing again with no WHISPER_ variable set, or name an [endpoint] in speech.toml.",
        ));
    }
    Ok(format!("{}, up to {} threads", used.join(", "), cores().min(MOST_THREADS)))
}

/// Of those that no-bindgen/lib.rs turns on.
#[cfg(target_arch = "x86_64")]
fn missing() -> Option<&'static str> {
    let needed = [
        ("AVX2", is_x86_feature_detected!("avx2")),
        ("BMI2", is_x86_feature_detected!("bmi2")),
        ("FMA", is_x86_feature_detected!("fma")),
        ("F16C", is_x86_feature_detected!("f16c")),
    ];
    needed.into_iter().find_map(|(name, is_there)| (!is_there).then_some(name))
}

#[cfg(not(target_arch = "x86_64"))]
fn missing() -> Option<&'static str> {
    None
}

fn cores() -> usize {
    static CORES: std::sync::LazyLock<usize> =
        std::sync::LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

/// ggml's threads spin while they wait for each other, so one that shares its core with an agent's compiler
/// stalls them all. Linux says how many are running at this instant.
pub(super) fn free_threads() -> usize {
    let running = || {
        let load = std::fs::read_to_string("/proc/loadavg").ok()?;
        load.split([' ', '/']).nth(3)?.parse::<usize>().ok()
    };
    (cores() + 1).saturating_sub(running().unwrap_or(1)).clamp(1, cores().min(MOST_THREADS))
}
