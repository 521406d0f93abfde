//! An App Store Connect API key: its files in Crossing's home, and the tokens that it signs.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crossing_http::{Signer, is_private};
use crossing_model::{Code, Problem, SET_UP, Timestamp};
use reqwest::Url;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub const APPLE: &str = "https://api.appstoreconnect.apple.com";
const FOLDER: &str = "testflight";
/// Apple refuses one that lasts over 20 minutes by its own clock.
const TOKEN_SECONDS: u64 = 15 * 60;
/// For a desktop whose clock is a little ahead.
const SKEW_SECONDS: u64 = 60;

pub struct Key {
    pub id: String,
    /// Absent for an individual key.
    pub issuer: Option<String>,
    pub(super) api: Url,
    pem: String,
    signer: Signer,
}

/// Kept beside the key, where no device's command can change it.
#[derive(Serialize, Deserialize)]
struct Particulars {
    issuer: Option<String>,
    api: String,
}

impl Key {
    pub fn new(id: &str, issuer: Option<String>, api: &str, pem: String) -> Result<Self, Problem> {
        check_id(id)?;
        let is_uuid = |text: &str| text.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
        if let Some(issuer) = issuer.as_ref().filter(|issuer| !is_uuid(issuer)) {
            return Err(Problem::new(Code::Invalid, format!("\"{issuer}\" is no issuer id."))
                .hint("It is the UUID above the list of keys in App Store Connect, and not the Team ID."));
        }
        let api = api.parse().ok().filter(is_private).ok_or_else(|| {
            Problem::new(Code::Invalid, format!("\"{api}\" is not an https address."))
                .hint(format!("Apple's is {APPLE}."))
        })?;
        let signer = Signer::from_pem(&pem).filter(|it| matches!(it, Signer::P256(_))).ok_or_else(|| {
            Problem::new(Code::Invalid, "That file is not an App Store Connect API key.")
                .hint("Give the AuthKey_….p8 file as it was downloaded.")
        })?;
        Ok(Self { id: id.to_owned(), issuer, api, pem, signer })
    }

    pub fn load(home: &Path, id: &str) -> Result<Self, Problem> {
        check_id(id)?;
        let file = file_of(home, id);
        let read = || -> io::Result<(Particulars, String)> {
            let particulars = serde_json::from_slice(&std::fs::read(file.with_extension("json"))?)?;
            Ok((particulars, std::fs::read_to_string(&file)?))
        };
        let (Particulars { issuer, api }, pem) = read().map_err(|error| {
            Problem::new(Code::BadConfig, format!("Cannot read the API key {id}: {error}.")).hint(SET_UP)
        })?;
        Self::new(id, issuer, &api, pem)
    }

    /// The ids of the keys that are saved in `home`.
    pub fn saved(home: &Path) -> Vec<String> {
        let files = std::fs::read_dir(home.join(FOLDER)).into_iter().flatten().flatten();
        let mut ids: Vec<_> = files.filter_map(|file| Self::id_in(&file.path())).collect();
        ids.sort();
        ids
    }

    /// The id in the name that Apple gives the file.
    pub fn id_in(file: &Path) -> Option<String> {
        let name = file.file_name()?.to_str()?.strip_suffix(".p8")?;
        let id = name.strip_prefix("AuthKey_").or(name.strip_prefix("ApiKey_"))?;
        // A second download is named "AuthKey_ID (1).p8".
        id.split(' ').next().map(str::to_owned)
    }

    pub fn save(&self, home: &Path) -> Result<(), Problem> {
        let (folder, file) = (home.join(FOLDER), self.file(home));
        let particulars = Particulars { issuer: self.issuer.clone(), api: self.api.to_string() };
        crossing_private::make_folder(&folder)
            .and_then(|()| {
                crossing_private::write(&file.with_extension("json"), json!(particulars).to_string())
            })
            .and_then(|()| crossing_private::write(&file, self.pem.as_bytes()))
            .map_err(|error| {
                Problem::new(Code::Environment, format!("Cannot save {}: {error}.", file.display()))
            })
    }

    pub(super) fn file(&self, home: &Path) -> PathBuf {
        file_of(home, &self.id)
    }

    /// A new one for each request: signing costs microseconds, and none can then grow old.
    pub(super) fn token(&self) -> String {
        let issued = (Timestamp::from(SystemTime::now()).0 / 1000).saturating_sub(SKEW_SECONDS);
        let mut claims = json!({"aud": "appstoreconnect-v1", "iat": issued, "exp": issued + TOKEN_SECONDS});
        match &self.issuer {
            Some(issuer) => claims["iss"] = json!(issuer),
            None => claims["sub"] = json!("user"),
        }
        self.signer.sign(Some(&self.id), &claims)
    }
}

fn file_of(home: &Path, id: &str) -> PathBuf {
    home.join(FOLDER).join(format!("AuthKey_{id}.p8"))
}

/// It becomes part of a file's name.
fn check_id(id: &str) -> Result<(), Problem> {
    if (1..=32).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return Ok(());
    }
    Err(Problem::new(Code::Invalid, format!("\"{id}\" is no key id."))
        .hint("It is the 10 letters and digits beside the key in App Store Connect."))
}
