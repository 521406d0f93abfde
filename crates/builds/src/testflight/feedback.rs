//! Testers' screenshots and crashes.

use crossing_model::{BlobSink, Code, Crash, Digest, Feedback, FeedbackRead, Problem};
use reqwest::Method;
use serde_json::Value;

use super::api::{Api, PATIENCE, Page, bytes_of, found, unreachable};
use super::resource::Resource;

const SCREENSHOTS: &str = "betaFeedbackScreenshotSubmissions";
const CRASHES: &str = "betaFeedbackCrashSubmissions";
const MAX_PICTURES: usize = 5;
const MAX_PICTURE_BYTES: usize = 20 << 20;
const MAX_COMMENT_CHARS: usize = 4000;

/// Makes a picture fit to be shown and given to an agent. Nothing, if the bytes are no picture.
type Tidy = fn(&[u8]) -> Option<Vec<u8>>;

impl Api {
    /// The oldest `room` of what has not been `heard`, with their pictures and logs stored, since links expire.
    /// Then the ids of those that wait for a picture or a log that cannot be had now.
    pub async fn feedback(
        &self,
        app: &str,
        heard: &FeedbackRead,
        room: usize,
        blobs: &dyn BlobSink,
        tidy: Tidy,
    ) -> Result<(Vec<Feedback>, Vec<String>), Problem> {
        let at = |sent: &Resource| sent.time("createdDate").unwrap_or_default();
        let query = [("sort", "-createdDate"), ("include", "build,tester"), ("limit", "50")];
        let mut pages = Vec::new();
        for kind in [SCREENSHOTS, CRASHES] {
            let is_last = |page: &Page| page.data.iter().any(|sent| at(sent) < heard.since);
            pages.extend(
                self.pages(&["apps", app, kind], &query, is_last).await?.into_iter().map(|page| (kind, page)),
            );
        }
        let mut new: Vec<(&str, &Page, &Resource)> = Vec::new();
        for (kind, page) in &pages {
            new.extend(
                page.data
                    .iter()
                    .filter(|sent| heard.is_new(&sent.id, at(sent)))
                    .map(|sent| (*kind, page, sent)),
            );
        }
        // One that arrives between two pages pushes another onto both.
        new.sort_by_key(|(_, _, sent)| (at(sent), sent.id.clone()));
        new.dedup_by(|a, b| a.2.id == b.2.id);
        new.truncate(room);

        let (mut feedback, mut waiting) = (Vec::new(), Vec::new());
        for (kind, page, sent) in new {
            let mut is_whole = true;
            let mut pictures = Vec::new();
            for shot in sent.attributes["screenshots"].as_array().into_iter().flatten().take(MAX_PICTURES) {
                pictures.extend(had(self.picture(&shot["url"], blobs, tidy).await, &mut is_whole)?.flatten());
            }
            let mut crash = None;
            if kind == CRASHES {
                crash = had(self.crash(&sent.id, blobs).await, &mut is_whole)?.or(Some(Crash::of("", None)));
            }
            if !is_whole && heard.may_wait(&sent.id) {
                waiting.push(sent.id.clone());
                continue;
            }
            let tester = page.related(sent, "tester").next();
            let name = tester
                .map(|it| format!("{} {}", it.text("firstName"), it.text("lastName")))
                .unwrap_or_default();
            let names = [name.trim(), sent.text("email"), tester.map_or("", |it| it.text("email"))];
            let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or_default();
            feedback.push(Feedback {
                id: sent.id.clone(),
                at: at(sent),
                apple_build: sent.related_ids("build").collect(),
                number: page.related(sent, "build").map(|build| build.text("version")).collect(),
                tester: clipped(name, 100),
                email: clipped(names[1..].iter().find(|email| !email.is_empty()).unwrap_or(&""), 254),
                device: clipped(&format!("{}, OS {}", sent.text("deviceModel"), sent.text("osVersion")), 100),
                comment: clipped(sent.text("comment"), MAX_COMMENT_CHARS),
                pictures,
                crash,
            });
        }
        Ok((feedback, waiting))
    }

    /// Nothing, if it is gone for good or is no picture: that must not hold up the tester's words.
    async fn picture(
        &self,
        link: &Value,
        blobs: &dyn BlobSink,
        tidy: Tidy,
    ) -> Result<Option<Digest>, Problem> {
        let Ok(request) = self.outside(Method::GET, link) else { return Ok(None) };
        let reply = request.timeout(PATIENCE).send().await.map_err(unreachable)?;
        if reply.status().is_client_error() && reply.status() != 429 {
            return Ok(None);
        }
        match bytes_of(reply.error_for_status().map_err(unreachable)?, MAX_PICTURE_BYTES).await {
            Ok(bytes) => tokio::task::block_in_place(|| tidy(&bytes).map(|it| keep(&it, blobs)).transpose()),
            Err(problem) if problem.code != Code::TooLarge => Err(problem),
            _ => Ok(None),
        }
    }

    async fn crash(&self, id: &str, blobs: &dyn BlobSink) -> Result<Crash, Problem> {
        let log = found(self.get(&[CRASHES, id, "crashLog"], &[]).await)?;
        let text = log.as_ref().map_or("", |log| log.data.text("logText"));
        let log = if text.is_empty() { None } else { Some(keep(text.as_bytes(), blobs)?) };
        Ok(Crash::of(text, log))
    }
}

/// What Apple fails to give is one tester's trouble. What cannot be stored is everybody's.
fn had<T>(attachment: Result<T, Problem>, is_whole: &mut bool) -> Result<Option<T>, Problem> {
    match attachment {
        Err(problem) if problem.code != Code::Environment => {
            *is_whole = false;
            Ok(None)
        }
        attachment => attachment.map(Some),
    }
}

fn keep(bytes: &[u8], blobs: &dyn BlobSink) -> Result<Digest, Problem> {
    blobs.put(bytes).map_err(|error| {
        Problem::new(Code::Environment, format!("A tester's feedback could not be stored: {error}."))
            .hint("Check that the disk has room.")
    })
}

fn clipped(text: &str, max_chars: usize) -> String {
    text.trim().chars().take(max_chars).collect()
}
