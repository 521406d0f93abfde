//! Requests and replies in the shape that Apple gives them: pages, included resources and errors.

use std::collections::BTreeMap;

use axum::http::{Method, Uri};
use serde_json::{Value, json};

use super::World;

const PAGE: usize = 2;

pub struct Request {
    pub method: Method,
    pub uri: Uri,
    pub query: BTreeMap<String, String>,
    pub body: Value,
}

pub type Reply = (u16, Value);

impl World {
    /// Each row comes with what it may include.
    pub(super) fn page(&self, request: &Request, rows: Vec<(Value, Vec<(&str, Value)>)>) -> Reply {
        let (total, from) =
            (rows.len(), request.query.get("cursor").map_or(0, |cursor| cursor.parse().unwrap()));
        let mut included = Vec::new();
        let rows = rows.into_iter().skip(from).take(PAGE);
        let data: Vec<_> = rows.map(|row| request.expand(row, &mut included)).collect();
        let mut links = json!({"self": format!("{}{}", self.url, request.uri)});
        if from + PAGE < total {
            let origin = self.next_origin.as_ref().unwrap_or(&self.url);
            let mut next: reqwest::Url = format!("{origin}{}", request.uri.path()).parse().unwrap();
            let rest = request.query.iter().filter(|(name, _)| *name != "cursor");
            next.query_pairs_mut().extend_pairs(rest).append_pair("cursor", &(from + PAGE).to_string());
            links["next"] = json!(next.as_str());
        }
        let page = json!({"data": data, "links": links, "meta": {"paging": {"total": total, "limit": PAGE}}});
        (200, with_included(page, included))
    }

    pub(super) fn document(&self, request: &Request, status: u16, row: (Value, Vec<(&str, Value)>)) -> Reply {
        let mut included = Vec::new();
        let data = request.expand(row, &mut included);
        (
            status,
            with_included(
                json!({"data": data, "links": {"self": format!("{}{}", self.url, request.uri)}}),
                included,
            ),
        )
    }
}

impl Request {
    pub fn name(&self) -> String {
        format!("{} {}", self.method, self.uri.path())
    }

    pub fn attribute(&self, name: &str) -> &Value {
        &self.body["data"]["attributes"][name]
    }

    pub fn related(&self, name: &str) -> &str {
        self.body["data"]["relationships"][name]["data"]["id"].as_str().unwrap_or_default()
    }

    pub fn passes(&self, filter: &str, value: &str) -> bool {
        self.query.get(&format!("filter[{filter}]")).is_none_or(|wanted| wanted == value)
    }

    /// As at Apple, a relationship has data only when it is included.
    fn expand(&self, (mut row, related): (Value, Vec<(&str, Value)>), included: &mut Vec<Value>) -> Value {
        let asked = self.query.get("include").map_or("", String::as_str);
        let link = |it: &Value| json!({"type": it["type"], "id": it["id"]});
        for (name, related) in related.into_iter().filter(|(name, _)| asked.split(',').any(|it| it == *name))
        {
            let (data, members) = match related {
                Value::Null => continue,
                Value::Array(many) => (many.iter().map(link).collect(), many),
                one => (link(&one), vec![one]),
            };
            row["relationships"][name] = json!({"data": data});
            for member in members {
                if !included.contains(&member) {
                    included.push(member);
                }
            }
        }
        row
    }
}

fn with_included(mut document: Value, included: Vec<Value>) -> Value {
    if !included.is_empty() {
        document["included"] = included.into();
    }
    document
}

pub fn resource(kind: &str, id: impl ToString, attributes: Value) -> Value {
    json!({"type": kind, "id": id.to_string(), "attributes": attributes})
}

pub fn error(status: u16, detail: &str) -> Reply {
    let code = match status {
        401 => "NOT_AUTHORIZED",
        403 => "FORBIDDEN_ERROR",
        404 => "NOT_FOUND",
        409 => "ENTITY_ERROR.ATTRIBUTE.INVALID",
        422 => "ENTITY_UNPROCESSABLE",
        429 => "RATE_LIMIT_EXCEEDED",
        _ => "UNEXPECTED_ERROR",
    };
    (
        status,
        json!({"errors": [{"status": status.to_string(), "code": code, "title": "Refused.", "detail": detail}]}),
    )
}

/// With an offset, as Apple writes them.
pub fn date(days_ahead: i64) -> String {
    let time = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(24 * days_ahead);
    format!("{:.3}", time.display_with_offset(jiff::tz::offset(-8)))
}
