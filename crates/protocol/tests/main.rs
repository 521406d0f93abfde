//! Keeps the UI's TypeScript types the same as the Rust ones. With `CROSSING_GENERATE` set, it writes them.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use crossing_model::MAX_SPEC_BYTES;
use crossing_protocol::*;
use ts_rs::{Config, TS, TypeVisitor};

const GENERATED: &str = "ui/src/generated/protocol.ts";

#[test]
fn typescript_types_match_the_rust_types() {
    let mut types = Declarations { config: Config::new().with_large_int("number"), by_name: BTreeMap::new() };
    types.visit::<Update>();
    types.visit::<Changes>();
    types.visit::<EditedChanges>();
    types.visit::<PairRequest>();
    types.visit::<SessionRequest>();
    types.visit::<Challenge>();
    types.visit::<crossing_model::Verdict>();
    types.visit::<Session>();
    types.visit::<Invitation>();
    types.visit::<WhichBuild>();
    types.visit::<BuildLink>();
    types.visit::<Preferences>();
    types.visit::<Initialised>();
    types.visit::<TakePart>();
    types.visit::<Heard>();
    types.visit::<AgentLogin>();
    let declarations: String = types.by_name.into_values().collect();
    let wanted = format!(
        "// Generated from crates/protocol by `make generate`. Do not edit.

export const PROTOCOL = {PROTOCOL};
export const HOLD_MILLIS = {HOLD_MILLIS};
export const HEARTBEAT_SECONDS = {HEARTBEAT_SECONDS};
export const MAX_REQUEST_BYTES = {MAX_REQUEST_BYTES};
export const MAX_SPEC_BYTES = {MAX_SPEC_BYTES};
export const MAX_PICTURE_SIDE = {MAX_PICTURE_SIDE};
export const MAX_PICTURE_BYTES = {MAX_PICTURE_BYTES};
export const TAKE_RATE = {TAKE_RATE};
export const MAX_TAKE_SECONDS = {MAX_TAKE_SECONDS};
export const MAX_PART_BYTES = {MAX_PART_BYTES};
{declarations}"
    );
    let wanted: String = wanted.lines().flat_map(|line| [line.trim_end(), "\n"]).collect();

    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(GENERATED);
    if env::var_os("CROSSING_GENERATE").is_some() {
        fs::write(&path, &wanted).unwrap();
    }
    assert!(
        fs::read_to_string(&path).is_ok_and(|found| found.lines().eq(wanted.lines())),
        "{GENERATED} no longer matches the Rust types.\nHint: Run `make generate` and commit the result."
    );
}

/// Every named type that a visited one reaches.
struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_none() {
            return;
        }
        let declaration = format!("\n{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        if self.by_name.insert(T::ident(&self.config), declaration).is_none() {
            T::visit_dependencies(self);
        }
    }
}
