//! The page: the files in `page/`, with the recording in them as JSON. `page/model.js` reads it.

use serde_json::{Value as Json, json};

use super::handles::{Content, HandleState, Sighting};
use super::payload::{Change, Line};
use super::recording::{Declaration, Recording, Role, Site};
use super::source::{Message, Place};
use super::timeline::{Kind, Row, Status};
use crate::meaning::Culprit;

const SCRIPT: &str = concat!(
    include_str!("page/model.js"),
    include_str!("page/diff.js"),
    include_str!("page/widgets.js"),
    include_str!("page/tree.js"),
    include_str!("page/details.js"),
    include_str!("page/payload.js"),
    include_str!("page/main.js"),
);

pub(super) fn write(title: &str, recording: &Recording) -> String {
    let Recording { payload, timeline, handles, places, sites, .. } = recording;
    let data = json!({
        "title": title,
        "outlines": list(&payload.outlines, |lines| list(lines, line)),
        "changes": list(&payload.changes, change),
        "places": list(&places.0, place),
        "sites": list(sites, site),
        "contents": list(&handles.contents, content),
        "patterns": list(&timeline.patterns, |(name, op)| json!([name, op.as_str()])),
        "rows": list(&timeline.rows, |it| row(it, recording)),
    });
    // Only `<` can end the element that the data stands in. The data goes in last, so that no text
    // of the user's is taken for a marker.
    include_str!("page/page.html")
        .replacen("/* style */", include_str!("page/page.css"), 1)
        .replacen("/* script */", SCRIPT, 1)
        .replacen("/* data */", &data.to_string().replace('<', "\\u003c"), 1)
}

fn list<T>(items: impl IntoIterator<Item = T>, convert: impl FnMut(T) -> Json) -> Json {
    items.into_iter().map(convert).collect()
}

/// Leaves out the fields that are null, false or an empty list.
fn sparse(mut object: Json) -> Json {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, it| {
            !it.is_null() && *it != false && it.as_array().is_none_or(|it| !it.is_empty())
        });
    }
    object
}

fn line(line: &Line) -> Json {
    match line {
        Line::Text(text) => json!(text),
        Line::Ops { block, indent, hides_last } => json!([block, indent, hides_last]),
    }
}

fn change(Change { node, outline, next, firsts }: &Change) -> Json {
    [node, outline, next].into_iter().chain(firsts).copied().collect()
}

fn place(Place { file, line, column, quote }: &Place) -> Json {
    json!({ "file": file, "line": line, "column": column, "quote": quote })
}

fn site(Site { name, text, place, is_delegated, handles }: &Site) -> Json {
    let declaration = |Declaration { role, name, ty }: &Declaration| {
        let role = match role {
            Role::Argument => "argument",
            Role::Read => "reads",
            Role::Consumed => "consumes",
            Role::Result => "produces",
        };
        json!([role, name, ty])
    };
    let handles = list(handles, declaration);
    sparse(
        json!({ "name": name, "text": text, "place": place, "delegated": is_delegated, "handles": handles }),
    )
}

/// The nodes of a handle are mostly close together, so each is given by its distance from the last.
fn content(Content { noun, count, nodes, texts }: &Content) -> Json {
    let previous = std::iter::once(&0).chain(nodes);
    let gaps = list(nodes.iter().zip(previous), |(&node, &last)| json!(node as i64 - last as i64));
    sparse(json!({ "noun": noun, "count": count, "gaps": gaps, "texts": texts }))
}

fn message(Message { severity, text, place }: &Message) -> Json {
    sparse(json!({ "severity": severity.to_string(), "text": text, "place": place }))
}

fn row(row: &Row, Recording { timeline, payload, .. }: &Recording) -> Json {
    let rows = &timeline.rows;
    let (kind, undoes_from) = match row.kind {
        Kind::Start => ("start", None),
        Kind::Run(Culprit::Pass(_)) => ("pass", None),
        Kind::Run(_) => ("step", None),
        Kind::Group => ("group", None),
        Kind::Rollback(serial) => ("rollback", Some(rows.partition_point(|it| it.serial < serial))),
        Kind::Edit => ("edit", None),
        Kind::End => ("end", None),
    };
    let failure = match row.status {
        Status::Done => None,
        Status::Silenceable => Some("silenceable"),
        Status::Failed => Some("definite"),
    };
    let sighting = |Sighting { handle, state }: &Sighting| match *state {
        HandleState::Holds(content) => json!([handle, content]),
        HandleState::Invalid(cause) => {
            let find = |serial| rows.binary_search_by_key(&serial, |it| it.serial).ok();
            json!([handle, null, cause.and_then(find)])
        }
    };
    sparse(json!({
        "kind": kind,
        "depth": row.depth,
        "site": row.site,
        "micros": row.time.as_micros() as u64,
        "before": row.before,
        "after": row.after.unwrap_or(payload.version()),
        "failure": failure,
        "messages": list(&row.messages, message),
        "blame": list(&row.blame, message),
        "handles": list(&row.handles, sighting),
        "invalidated": row.invalidated,
        "patterns": list(&row.patterns, |(pattern, count)| json!([pattern, count])),
        "undoesFrom": undoes_from,
        "omitted": (row.omitted > 0).then_some(row.omitted),
    }))
}
