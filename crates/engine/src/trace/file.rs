//! A trace on the disk. A long one loses its middle, so that an agent cannot fill the disk by talking.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::PathBuf;

use crossing_model::Activity;
use crossing_protocol::ActivityView;
use tempfile::NamedTempFile;

/// Kept from each end. The file is thinned whenever it has grown by twice as much.
const END_BYTES: usize = 2 << 20;

pub struct TraceFile {
    path: PathBuf,
    /// Made by the first line, since most jobs have none.
    file: Option<File>,
    bytes: usize,
    thinned_at: usize,
    left_out: u64,
}

impl TraceFile {
    pub fn new(path: PathBuf) -> Self {
        Self { path, file: None, bytes: 0, thinned_at: 2 * END_BYTES, left_out: 0 }
    }

    pub fn add(&mut self, line: &ActivityView) -> io::Result<()> {
        if self.bytes > self.thinned_at + 2 * END_BYTES {
            // If it fails, it is not tried again for every line.
            self.thinned_at = self.bytes;
            self.thin()?;
        }
        let file = match &mut self.file {
            Some(file) => file,
            None => {
                std::fs::create_dir_all(self.path.parent().expect("a trace lies in a folder"))?;
                self.file.insert(File::options().create(true).append(true).open(&self.path)?)
            }
        };
        self.bytes += write(file, line)?;
        Ok(())
    }

    /// The daemon's own lines all stay. A reader sees the old file or the new one.
    fn thin(&mut self) -> io::Result<()> {
        let mut old = BufReader::new(File::open(&self.path)?);
        let folder = self.path.parent().expect("a trace lies in a folder");
        let mut new = BufWriter::new(NamedTempFile::new_in(folder)?);
        let (earlier_gap, mut left_out) = (gap(self.left_out), self.left_out);
        let (mut text, mut passed, mut at) = (Vec::new(), 0, crate::now());
        while passed < self.bytes - END_BYTES && old.read_until(b'\n', &mut text)? > 0 {
            let stays = passed < END_BYTES
                || serde_json::from_slice(&text).is_ok_and(|line: ActivityView| {
                    at = line.at;
                    let is_own = is_the_daemons(&line.activity);
                    left_out += u64::from(!is_own && line.activity != earlier_gap);
                    is_own
                });
            if stays {
                new.write_all(&text)?;
            }
            passed += text.len();
            text.clear();
        }
        if left_out > 0 {
            write(&mut new, &ActivityView { at, activity: gap(left_out) })?;
        }
        io::copy(&mut old, &mut new)?;
        let file = new.into_inner()?.persist(&self.path)?;
        let bytes = file.metadata()?.len() as usize;
        (self.file, self.bytes, self.thinned_at, self.left_out) = (None, bytes, bytes, left_out);
        Ok(())
    }
}

fn is_the_daemons(activity: &Activity) -> bool {
    matches!(activity, Activity::Prompt { .. } | Activity::Step { .. } | Activity::Observed { .. })
}

fn gap(lines: u64) -> Activity {
    let kept = END_BYTES >> 20;
    Activity::Notice {
        text: format!("[{lines} lines left out: a trace keeps its first and last {kept} MiB]"),
    }
}

fn write(to: &mut impl Write, line: &ActivityView) -> io::Result<usize> {
    let mut json = serde_json::to_vec(line)?;
    json.push(b'\n');
    to.write_all(&json).map(|()| json.len())
}
