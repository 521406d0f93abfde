//! What an `.ipa` says of itself, checked before anything is sent.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use zip::ZipArchive;

const MAX_PLIST_BYTES: u64 = 1 << 20;

#[derive(Debug, PartialEq)]
pub struct Ipa {
    pub version: String,
    /// As App Store Connect names it.
    pub platform: &'static str,
}

/// A binary list may name one part over and over, so that a few bytes unfold without end. Each time, it is read again.
struct Rationed {
    bytes: Cursor<Vec<u8>>,
    read: u64,
}

impl Read for Rationed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.bytes.read(buffer)?;
        self.read += length as u64;
        if self.read > MAX_PLIST_BYTES { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(length) }
    }
}

impl Seek for Rationed {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(to)
    }
}

impl Ipa {
    /// The error says what is wrong with it, and what to change.
    pub fn check(file: &Path, bundle_id: &str, number: &str) -> Result<Self, String> {
        let unreadable = |error: &dyn std::fmt::Display| format!("The .ipa cannot be read: {error}.");
        let file = File::open(file).map_err(|error| unreadable(&error))?;
        let mut zip = ZipArchive::new(BufReader::new(file)).map_err(|error| unreadable(&error))?;
        let app_of = |name: &str| {
            let app = name.strip_prefix("Payload/")?.strip_suffix("/Info.plist")?;
            (app.ends_with(".app") && !app.contains('/')).then(|| format!("Payload/{app}"))
        };
        let apps: Vec<String> = zip.file_names().flatten().filter_map(|name| app_of(&name)).collect();
        let [app] = &apps[..] else {
            return Err(format!(
                "The .ipa has {} apps in its Payload folder, and must have one.",
                apps.len()
            ));
        };
        if zip.index_for_name(&format!("{app}/_CodeSignature/CodeResources")).is_none() {
            return Err("The app in the .ipa is not signed. Export it for App Store Connect.".into());
        }
        let mut bytes = Vec::new();
        let entry = zip.by_name(&format!("{app}/Info.plist")).map_err(|error| unreadable(&error))?;
        entry.take(MAX_PLIST_BYTES + 1).read_to_end(&mut bytes).map_err(|error| unreadable(&error))?;
        let mut plist = Rationed { bytes: Cursor::new(bytes), read: 0 };
        let info = plist::Value::from_reader(&mut plist);
        if plist.read > MAX_PLIST_BYTES {
            return Err(format!("The .ipa's Info.plist holds more than {} MiB.", MAX_PLIST_BYTES >> 20));
        }
        let info = info.map_err(|error| unreadable(&error))?;
        let value = |key: &str| info.as_dictionary()?.get(key);
        let text = |key: &str| -> String {
            value(key).and_then(plist::Value::as_string).unwrap_or_default().chars().take(200).collect()
        };

        let [found, version, numbered] =
            ["CFBundleIdentifier", "CFBundleShortVersionString", "CFBundleVersion"].map(text);
        if found != bundle_id {
            return Err(format!(
                "The .ipa's bundle id is \"{found}\", but TestFlight is set up for \"{bundle_id}\"."
            ));
        }
        if numbered != number {
            return Err(format!(
                "The .ipa's build number is \"{numbered}\", and must be {number}. CFBundleVersion has to follow \
                 $CROSSING_BUILD_NUMBER: in an Xcode project, set it to $(CURRENT_PROJECT_VERSION)."
            ));
        }
        let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        if version.split('.').count() > 3 || !version.split('.').all(is_number) {
            return Err(format!(
                "The .ipa's version is \"{version}\". Apple takes up to three numbers, such as 1.4.0."
            ));
        }
        let built_for =
            value("CFBundleSupportedPlatforms").and_then(|it| it.as_array()?.first()?.as_string());
        let platform = match built_for.unwrap_or("iPhoneOS") {
            "iPhoneOS" => "IOS",
            "AppleTVOS" => "TV_OS",
            "XROS" => "VISION_OS",
            other => return Err(format!("The .ipa is built for {other:.40}, and not for a device.")),
        };
        Ok(Self { version, platform })
    }
}
