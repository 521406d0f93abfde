//! TestFlight, against a stand-in for App Store Connect and one for Xcode.

pub mod apple;
mod guards;
mod journey;
mod setup;

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use self::apple::{Apple, BUNDLE_ID, Group, ISSUER, KEY_ID, OWNER};
use crate::harness::{Desk, Ran};

pub const XCODE: &str = "[[build]]\nname = \"ios\"\nkind = \"testflight\"\nconfined = false\n";
/// Any other tool, confined.
pub const COMMAND: &str = "[[build]]\nname = \"ios\"\nkind = \"testflight\"\noutput = \"out\"\n\
                           run = 'mkdir out && sh pack.sh \"$CROSSING_BUILD_NUMBER\" \"$PWD/out/Notes.ipa\"'\n";

/// An iOS project on a desk that has Xcode's tools, and its app, in which the owner has a group alone.
pub fn ios_project(build: &str) -> (Desk, Apple) {
    let (mut desk, apple) = (Desk::empty(), Apple::start());
    let bin = desk.scripts().join("bin");
    fs::create_dir(&bin).unwrap();
    // Links, since a file that this process has just written may still be open in one of its forks.
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/src/testflight/xcode.sh");
    for tool in ["xcodebuild", "security", "codesign"] {
        std::os::unix::fs::symlink(script, bin.join(tool)).unwrap();
    }
    desk.put_on_path(&bin);
    fs::write(desk.downloaded_key(), &apple.key().pem).unwrap();
    apple.world().groups.push(Group::new("Just me", false, &[OWNER]));

    desk.configure(build);
    let project = format!("PRODUCT_BUNDLE_IDENTIFIER = {BUNDLE_ID};\n");
    let files = [
        ("check.sh", "true\n"),
        ("pack.sh", include_str!("pack.sh")),
        ("My Notes.xcodeproj/project.pbxproj", &project),
    ];
    desk.commit(&files, "Start");
    desk.serve();
    desk.ok(&["init"]);
    (desk, apple)
}

/// The same, set up, and with export compliance answered.
pub fn set_up(build: &str) -> (Desk, Apple) {
    let (desk, apple) = ios_project(build);
    desk.set_up(&apple, &["--tester", OWNER]).ok();
    desk.ok(&["testflight", "encryption", "exempt"]);
    (desk, apple)
}

impl Desk {
    fn downloaded_key(&self) -> PathBuf {
        self.home.with_file_name(format!("AuthKey_{KEY_ID}.p8"))
    }

    pub fn set_up(&self, apple: &Apple, more: &[&str]) -> Ran {
        let (key, url) = (self.downloaded_key(), apple.world().url.clone());
        let setup =
            ["testflight", "setup", "--key", key.to_str().unwrap(), "--issuer", ISSUER, "--api", &url];
        self.run(&[&setup, more].concat())
    }

    /// A file in the owner's HOME.
    fn owners(&self, name: &str) -> PathBuf {
        self.home.with_file_name("owner").join(name)
    }

    /// Reads App Store Connect now, and returns TestFlight's part of the inbox.
    pub fn testflight_inbox(&self) -> Vec<Value> {
        self.json(&["testflight", "status"])["inbox"].as_array().unwrap().clone()
    }

    fn newest_build(&self) -> Value {
        self.json(&["builds"])["builds"][0].clone()
    }
}
