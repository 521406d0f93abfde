//! Takes the pictures that a command left in `$CROSSING_SHOTS`. The folder is the command's, so nothing in it is
//! trusted.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crossing_model::{BlobSink, Code, Digest, Problem, Timestamp};
use crossing_sandbox::read_untrusted;

use crate::picture;

pub const VARIABLE: &str = "CROSSING_SHOTS";
/// `NAME.device` says in one line what `NAME.png` was taken on.
const DEVICE_EXTENSION: &str = "device";

const EXTENSIONS: [&str; 4] = ["png", "jpg", "jpeg", "webp"];
const MAX_PICTURES: usize = 500;
const MAX_ENTRIES: usize = 10_000;
pub const MAX_BYTES: usize = 32 << 20;
const MAX_TOTAL_BYTES: u64 = 1 << 30;

#[derive(Clone, Debug)]
pub struct Shot {
    /// Its path in the folder, without the extension.
    pub name: String,
    pub digest: Digest,
    pub device: String,
    pub taken_at: Timestamp,
}

/// Stores every picture under `out/folder`, in the order of their names. The inner error is a sentence about what
/// the command made.
pub fn collect(out: &Path, folder: &Path, blobs: &dyn BlobSink) -> io::Result<Result<Vec<Shot>, String>> {
    let paths = match pictures(&out.join(folder)) {
        Ok(paths) => paths,
        Err(why) => return Ok(Err(why)),
    };
    // Before any is stored. One that is too large by itself is named below.
    let sizes = paths.iter().filter_map(|path| out.join(folder).join(path).symlink_metadata().ok());
    if sizes.map(|it| it.len().min(MAX_BYTES as u64)).sum::<u64>() > MAX_TOTAL_BYTES {
        return Ok(Err(format!("its pictures are over {} GiB in all.", MAX_TOTAL_BYTES >> 30)));
    }
    let mut shots = Vec::new();
    for path in paths {
        let read = read_untrusted(out, folder.join(&path), MAX_BYTES as u64);
        let bytes = read.map_err(|error| match error.kind() {
            std::io::ErrorKind::FileTooLarge => format!("is larger than {} MiB", MAX_BYTES >> 20),
            _ => format!("cannot be read ({error})"),
        });
        let bytes = match bytes.and_then(|bytes| picture::admit(&bytes).map(|()| bytes)) {
            Ok(bytes) => bytes,
            Err(why) => return Ok(Err(format!("{} {why}.", path.display()))),
        };
        let device = read_untrusted(out, folder.join(&path).with_extension(DEVICE_EXTENSION), 200);
        let device = device.as_deref().map_or(std::env::consts::OS.into(), String::from_utf8_lossy);
        shots.push(Shot {
            name: path.with_extension("").to_string_lossy().into_owned(),
            digest: blobs.put(&bytes)?,
            device: device.trim().replace(char::is_control, " "),
            taken_at: SystemTime::now().into(),
        });
    }
    Ok(Ok(shots))
}

/// The other side of [`collect`], for Crossing's own commands.
pub fn save(file: &Path, picture: &[u8], device: &str) -> Result<(), Problem> {
    std::fs::create_dir_all(file.parent().unwrap_or(file))
        .and_then(|()| std::fs::write(file, picture))
        .and_then(|()| std::fs::write(file.with_extension(DEVICE_EXTENSION), device))
        .map_err(|error| Problem::new(Code::Invalid, format!("Cannot write {}: {error}.", file.display())))
}

/// What marks the dark twin of a picture: the ends of its name and of its device.
pub fn shade(dark: bool) -> (&'static str, &'static str) {
    if dark { ("-dark", ", dark") } else { ("", "") }
}

pub fn is_picture(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// Other files are let be, since test runners leave their own beside the pictures.
pub fn pictures(root: &Path) -> Result<Vec<PathBuf>, String> {
    let (mut found, mut folders, mut entries) = (Vec::new(), vec![PathBuf::new()], 0);
    if root.is_symlink() {
        return Err(format!("it replaced ${VARIABLE} with a link."));
    }
    while let Some(folder) = folders.pop() {
        for entry in std::fs::read_dir(root.join(&folder)).into_iter().flatten().flatten() {
            let path = folder.join(entry.file_name());
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(path);
            } else if is_picture(&path) {
                found.push(path);
            }
            entries += 1;
            if found.len() > MAX_PICTURES || entries > MAX_ENTRIES {
                return Err(format!("it made more than {MAX_PICTURES} pictures or {MAX_ENTRIES} files."));
            }
        }
    }
    found.sort();
    Ok(found)
}
