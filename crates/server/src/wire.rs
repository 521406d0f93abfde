//! Bodies in and problems out.

use std::time::Duration;

use axum::body::{Bytes, HttpBody as _};
use axum::extract::{FromRequest, Request};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use crossing_link::Version;
use crossing_model::{Code, Problem};
use serde::de::DeserializeOwned;

pub struct Refusal(pub Problem);

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self(problem)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = match self.0.code {
            Code::Unpaired | Code::Revoked => StatusCode::UNAUTHORIZED,
            Code::Forbidden | Code::BadSignature => StatusCode::FORBIDDEN,
            Code::NotFound => StatusCode::NOT_FOUND,
            Code::Invalid => StatusCode::BAD_REQUEST,
            Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Code::BadConfig
            | Code::BadPlan
            | Code::OtherTesters
            | Code::NoGroup
            | Code::ExportDocuments
            | Code::ExportReview => StatusCode::UNPROCESSABLE_ENTITY,
            Code::WrongState | Code::MovedOn | Code::PlanChanged | Code::StopNotSeen => StatusCode::CONFLICT,
            Code::UpdateApp | Code::UpdateDesktop => StatusCode::NOT_IMPLEMENTED,
            Code::Busy => StatusCode::TOO_MANY_REQUESTS,
            Code::Unreachable => StatusCode::SERVICE_UNAVAILABLE,
            Code::Login | Code::DiskFull | Code::Environment | Code::Internal => {
                StatusCode::INTERNAL_SERVER_ERROR
            }
        };
        (status, axum::Json(self.0)).into_response()
    }
}

/// A command or view that cannot be read. If a later version asks, it may be one that this has never heard of.
pub fn unknown(headers: &HeaderMap, cause: impl std::fmt::Display) -> Problem {
    let (own, device) = (Version::own(), Version::from_headers(|name| headers.get(name)?.to_str().ok()));
    if device > own {
        Version::mismatch(&device, &own, "it does not know that request")
    } else {
        invalid(cause)
    }
}

fn invalid(cause: impl std::fmt::Display) -> Problem {
    Problem::new(Code::Invalid, format!("The desktop cannot read the request: {cause}."))
        .hint("Use the same version of Crossing here and on the desktop.")
}

/// A body of at most `MAX` bytes.
pub struct Body<const MAX: usize>(pub Bytes);

impl<const MAX: usize> Body<MAX> {
    /// Ten seconds, and more for a body that may be large: 20 MiB get five and a half minutes.
    const PATIENCE: Duration = Duration::from_secs(10 + (MAX >> 16) as u64);

    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        serde_json::from_slice(&self.0).map_err(invalid)
    }
}

impl<S: Sync, const MAX: usize> FromRequest<S> for Body<MAX> {
    type Rejection = Refusal;

    async fn from_request(request: Request, _: &S) -> Result<Self, Refusal> {
        let too_large = || {
            Problem::new(Code::TooLarge, format!("This request may have at most {MAX} bytes."))
                .hint("Send less at a time.")
        };
        // Not a refusal, so an outbox sends it again.
        let broken =
            || Problem::new(Code::Unreachable, "The request did not arrive whole.").hint("Try again.");
        if request.body().size_hint().lower() > MAX as u64 {
            return Err(too_large().into());
        }
        let body = http_body_util::Limited::new(request.into_body(), MAX);
        match tokio::time::timeout(Self::PATIENCE, http_body_util::BodyExt::collect(body)).await {
            Ok(Ok(body)) => Ok(Self(body.to_bytes())),
            Ok(Err(error)) if error.is::<http_body_util::LengthLimitError>() => Err(too_large().into()),
            Ok(Err(_)) | Err(_) => Err(broken().into()),
        }
    }
}
