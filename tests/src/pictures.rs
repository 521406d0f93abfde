//! The owner's pictures, on their way in from the command line.

use std::fs;

use crossing_model::{Code, Digest};
use image::codecs::jpeg::JpegEncoder;
use image::{ImageEncoder as _, ImageFormat, Rgb, RgbImage};
use serde_json::json;

use crate::harness::{feature, plans};
use crate::link::{Owner, block_on, outcome};

const PLACE: &[u8] = b"25.0330N 121.5654E";

/// As a camera that is held on its side saves it: red on the left, which is to be the top, and with its place.
pub fn photo(width: u32, height: u32) -> Vec<u8> {
    let entry = |tag: u16, kind: u16, count: usize, value: u32| {
        [&tag.to_le_bytes()[..], &kind.to_le_bytes(), &(count as u32).to_le_bytes(), &value.to_le_bytes()]
            .concat()
    };
    // Orientation and the way to the GPS directory; then that directory, whose GPSAreaInformation follows it.
    let first = [&[2, 0][..], &entry(0x0112, 3, 1, 6), &entry(0x8825, 4, 1, 38), &[0; 4]].concat();
    let gps = [&[1, 0][..], &entry(0x001c, 7, PLACE.len(), 56), &[0; 4], PLACE].concat();
    let pixels =
        RgbImage::from_fn(width, height, |x, _| Rgb(if x < width / 2 { [255, 0, 0] } else { [0, 0, 255] }));
    let mut jpeg = Vec::new();
    let mut encoder = JpegEncoder::new(&mut jpeg);
    encoder.set_exif_metadata([&b"II*\0\x08\0\0\0"[..], &first, &gps].concat()).unwrap();
    pixels.write_with_encoder(encoder).unwrap();
    assert!(holds(&jpeg, PLACE));
    jpeg
}

fn holds(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|it| it == part)
}

/// Of a [`photo`].
#[track_caller]
pub fn assert_tidy(bytes: &[u8], (width, height): (u32, u32)) {
    assert!(!holds(bytes, PLACE) && !holds(bytes, b"Exif"));
    let pixels = image::load_from_memory_with_format(bytes, ImageFormat::Jpeg).unwrap().into_rgb8();
    assert_eq!(pixels.dimensions(), (width, height));
    let (top, bottom) = (pixels[(width / 2, 2)], pixels[(width / 2, height - 3)]);
    assert!(top[0] > 200 && bottom[2] > 200, "{top:?} {bottom:?}");
}

#[test]
fn a_photo_reaches_the_planner_and_the_maker_upright_scaled_and_without_its_place() {
    let owner = Owner::new();
    let desk = &owner.desk;
    let (spec, file, original) =
        (desk.scripts().join("spec.md"), desk.scripts().join("我的 照片.JPG"), photo(3000, 60));
    fs::write(&spec, "As in the photo.").and_then(|()| fs::write(&file, &original)).unwrap();
    // Each attempt delivers the last picture that its prompt names.
    desk.script("a", r#"make_file; cp "$(grep -o '/[^`]*/pictures/[0-9]*\.[a-z]*' | tail -n 1)" a.jpg"#);
    desk.script("planner", &plans(&[feature("a", json!({ "files_owned": ["a.*"] }))]));
    let given = || {
        let show = ["show", &format!("{}:a.jpg", desk.field("a", "commit"))];
        desk.command("git").args(show).output().unwrap().stdout
    };

    desk.then_wait(&["start", spec.to_str().unwrap(), "--image", file.to_str().unwrap(), "--yes"]);
    assert_tidy(&given(), (40, 2000));
    assert_eq!(outcome(block_on(owner.cli.blob(&Digest::of(&original)))), Err(Code::NotFound));

    let reject = ["reject", "a", "--why", "Like this", "--image", file.to_str().unwrap()];
    fs::write(&file, &original[..100]).unwrap();
    assert!(desk.refused(&reject).contains("我的 照片.JPG"));
    assert_eq!(desk.board(), "a:implemented");
    fs::write(&file, photo(64, 32)).unwrap();
    desk.then_wait(&reject);
    assert_tidy(&given(), (32, 64));
}

#[test]
fn a_screenshot_keeps_every_pixel_in_any_lossless_format() {
    let owner = Owner::new();
    let pixels = RgbImage::from_fn(30, 20, |x, y| Rgb([8 * x as u8, 0, 200 * (y % 2) as u8]));
    for format in [ImageFormat::Png, ImageFormat::WebP, ImageFormat::Gif] {
        let mut file = std::io::Cursor::new(Vec::new());
        image::DynamicImage::from(pixels.clone()).into_rgba8().write_to(&mut file, format).unwrap();
        let stored =
            block_on(async { owner.cli.blob(&owner.cli.upload(file.into_inner()).await?).await }).unwrap();
        assert_eq!(image::load_from_memory(&stored).unwrap().into_rgb8(), pixels, "{format:?}");
    }
}
