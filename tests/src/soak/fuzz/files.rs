//! Readers of pictures, archives and git's output.

use std::fs;
use std::io::Cursor;

use super::{Check, of_texts, on_text};
use crate::harness::Desk;

pub mod picture {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        use image::ImageFormat::{Gif, Jpeg, Png, WebP};
        let pixels = image::RgbImage::from_fn(24, 40, |x, y| [x as u8 * 9, y as u8 * 6, 80].into());
        let encode = |format| {
            let mut bytes = Cursor::new(Vec::new());
            pixels.write_to(&mut bytes, format).unwrap();
            bytes.into_inner()
        };
        [Png, Jpeg, WebP, Gif].map(encode).into()
    }

    pub fn check() -> Check {
        Box::new(|bytes| {
            let size =
                image::ImageReader::new(Cursor::new(bytes)).with_guessed_format().unwrap().into_dimensions();
            // These are sound, and only slow.
            if size.is_ok_and(|(width, height)| {
                (100_000..=50_000_000).contains(&(u64::from(width) * u64::from(height)))
            }) {
                return false;
            }
            let Ok(tidy) = crossing_evidence::picture::tidy(bytes, 32) else { return false };
            let shown = crossing_evidence::picture::compare(&tidy, Some(bytes)).unwrap().after;
            assert!(shown.width.max(shown.height) <= 32);
            true
        })
    }
}

pub mod ipa {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        let fields =
            [("CFBundleIdentifier", "a.b"), ("CFBundleShortVersionString", "1.4"), ("CFBundleVersion", "7")];
        let info = plist::Value::Dictionary(fields.into_iter().collect());
        let (mut binary, mut xml) = (Vec::new(), Vec::new());
        info.to_writer_binary(&mut binary).unwrap();
        info.to_writer_xml(&mut xml).unwrap();
        vec![crate::soak::limits::ipa(&binary), binary, xml]
    }

    pub fn check() -> Check {
        let file = tempfile::NamedTempFile::new().unwrap();
        Box::new(move |bytes| {
            fs::write(
                &file,
                if bytes.starts_with(b"PK") { bytes.to_vec() } else { crate::soak::limits::ipa(bytes) },
            )
            .unwrap();
            let ipa = crossing_builds::testflight::Ipa::check(file.path(), "a.b", "7");
            ipa.inspect(|ipa| {
                assert!(ipa.version.split('.').all(|part| part.bytes().all(|it| it.is_ascii_digit())))
            })
            .is_ok()
        })
    }
}

/// A line is a file's name and its content, with `|` for a line end. Git's own count is the judge.
pub mod git_diff {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        of_texts([
            "a \"深\".txt|one|two\r|three",
            "diff --git a/x b/x|@@ -1 +1 @@|--- a|+++ b|Binary files |\\ No newline",
        ])
    }

    pub fn check() -> Check {
        let (desk, runtime) = (Desk::empty(), tokio::runtime::Runtime::new().unwrap());
        let mirror = crossing_git::Mirror::new(
            desk.scripts().join("mirror.git"),
            crossing_git::Repository::at(&desk.repo),
        );
        let blobs = crossing_store::Blobs::new(desk.scripts().join("blobs"));
        desk.commit(&[("README.md", "")], "Start");
        let mut base = runtime.block_on(mirror.look("main", None)).unwrap();
        on_text(move |text| {
            fs::remove_dir_all(desk.repo.join("files")).ok();
            for (line, number) in text.split('\n').take(100).zip(0..) {
                let name: String = line
                    .chars()
                    .take_while(|c| *c != '|')
                    .take(40)
                    .filter(|c| !"/\\\0".contains(*c))
                    .collect();
                desk.write(format!("files/{}-{name}", number % 30), &line.replace('|', "\n"));
            }
            let commit = desk.commit(&[], "Change");
            let counted =
                desk.try_git(&["diff", "--numstat", "-z", "--no-renames", base.as_str(), &commit]).ok();
            let head = runtime.block_on(mirror.look("main", Some(&base))).unwrap();
            let diff = runtime.block_on(mirror.diff(&base, &head, &blobs)).unwrap();
            let count = |file: &crossing_model::FileChange| match file.kind {
                crossing_model::FileKind::Binary => format!("-\t-\t{}\0", file.path),
                _ => format!("{}\t{}\t{}\0", file.added, file.removed, file.path),
            };
            assert_eq!(diff.files.iter().map(count).collect::<String>(), counted);
            base = head;
            true
        })
    }
}
