//! Which repository each project is on GitHub, and the token that reaches it.

use std::collections::BTreeMap;

use crossing_model::{Code, Problem, ProjectId};
use reqwest::Url;
use serde::{Deserialize, Serialize};

use super::api::Api;

#[derive(Serialize, Deserialize)]
pub struct Settings {
    pub poll_seconds: u64,
    pub projects: BTreeMap<ProjectId, Link>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { poll_seconds: 30, projects: BTreeMap::new() }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Link {
    #[serde(flatten)]
    pub place: Place,
    pub token: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// Without a slash at its end.
    pub api: String,
    /// `OWNER/NAME`
    pub repository: String,
}

impl Place {
    /// From a remote's URL, but for what is given. A host that is not GitHub's own has to be, or a token could go
    /// to any server that a clone came from.
    pub fn find(remote: &str, url: Option<&str>, repository: Option<&str>) -> Result<Self, Problem> {
        let (host, path) = split_remote(remote).unwrap_or_default();
        let api = match url {
            Some(url) => api_of(url)?,
            None if matches!(host.as_str(), "github.com" | "www.github.com" | "ssh.github.com") => {
                api_of("https://github.com")?
            }
            None => {
                return Err(Problem::new(Code::Invalid, "The remote is not on github.com.")
                    .hint("Give --url, as in `--url https://github.example.com`."));
            }
        };
        let path = repository.unwrap_or(&path).trim_matches('/');
        let repository = path.strip_suffix(".git").unwrap_or(path);
        let is_name = |name: &str| {
            !name.trim_matches('.').is_empty()
                && name.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
        };
        if !repository.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name)) {
            return Err(Problem::new(Code::Invalid, "That names no repository on GitHub.")
                .hint("Give --repository OWNER/NAME."));
        }
        Ok(Self { api, repository: repository.to_owned() })
    }

    /// As `gh` knows it.
    pub fn host(&self) -> String {
        let url = Url::parse(&self.api).ok();
        let host = url.as_ref().and_then(Url::host_str).unwrap_or_default();
        host.strip_prefix("api.").filter(|_| !self.api.ends_with("/api/v3")).unwrap_or(host).to_owned()
    }
}

impl Link {
    /// Reads all that the connector reads, once. Returns the repository's present name.
    pub async fn check(&self) -> Result<String, Problem> {
        let mut api = Api::new(self.clone())?;
        let name = api.full_name().await?;
        for list in ["pulls", "issues", "actions/runs"] {
            api.get::<serde::de::IgnoredAny>(list, &[("per_page", "1")]).await?;
        }
        Ok(name)
    }
}

/// The host and the path of `https://host/path`, `ssh://user@host:22/path` or `user@host:path`.
fn split_remote(remote: &str) -> Option<(String, String)> {
    if remote.contains("://") {
        let url = Url::parse(remote).ok()?;
        return Some((url.host_str()?.to_lowercase(), url.path().to_owned()));
    }
    let (host, path) = remote.split_once(':')?;
    Some((host.rsplit('@').next()?.to_lowercase(), path.to_owned()))
}

fn api_of(address: &str) -> Result<String, Problem> {
    let url = Url::parse(address).ok().filter(crossing_http::is_private).ok_or_else(|| {
        Problem::new(Code::Invalid, "A token is only sent to an https:// address.")
            .hint("Give --url as in `https://github.example.com`.")
    })?;
    let host = url.host_str().unwrap_or_default();
    let host = host.strip_prefix("api.").unwrap_or(host);
    Ok(if host == "github.com" || host.ends_with(".ghe.com") {
        format!("https://api.{host}")
    } else {
        format!("{}/api/v3", url.origin().ascii_serialization())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repository_is_found_from_each_form_of_remote() {
        let on = |api: &str| Place { api: api.to_owned(), repository: "Team/app.js".to_owned() };
        for remote in [
            "https://github.com/Team/app.js",
            "https://user:secret@GitHub.com/Team/app.js.git/",
            "git@github.com:Team/app.js.git",
            "ssh://git@ssh.github.com:443/Team/app.js.git",
        ] {
            assert_eq!(Place::find(remote, None, None), Ok(on("https://api.github.com")), "{remote}");
        }
        for (url, api, host) in [
            ("https://github.com/", "https://api.github.com", "github.com"),
            ("https://team.ghe.com", "https://api.team.ghe.com", "team.ghe.com"),
            ("https://git.example.com/api/v3/", "https://git.example.com/api/v3", "git.example.com"),
        ] {
            let place = Place::find("work:Team/app.js.git", Some(url), None).unwrap();
            assert_eq!((place.host().as_str(), place), (host, on(api)));
        }
    }

    #[test]
    fn a_token_goes_to_no_host_that_was_not_named() {
        assert!(Place::find("https://github.com.example.com/a/b", None, None).is_err());
        assert!(Place::find("git@github.com:a/b", Some("http://git.example.com"), None).is_err());
        assert!(Place::find("git@github.com:a/b", None, Some("../user")).is_err());
    }
}
