//! Splits Markdown into the pieces that a lesson is made of, and makes its text safe HTML.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd, html::push_html};

use super::Mistake;
use crate::Choice;

const MAX_DEPTH: usize = 16;

/// Something at the top level of the file.
pub enum Piece {
    Heading(u8, String),
    /// The contents of a block that is fenced as `bench`.
    Bench(String),
    /// The same for `source`.
    Source(String),
    /// A list with check boxes.
    Choices(Vec<Choice>),
    Text {
        html: String,
        plain: String,
    },
}

/// Each piece with its first line.
pub fn pieces(text: &str) -> Result<Vec<(usize, Piece)>, Mistake> {
    let line_ends: Vec<_> = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let line_at = |offset| 1 + line_ends.partition_point(|&end| end < offset);
    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS;
    let (mut pieces, mut events, mut depth) = (Vec::new(), Vec::new(), 0);
    for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
        let line = line_at(range.start);
        match event {
            Event::Start(_) if depth == MAX_DEPTH => {
                return Err((line, format!("this is nested more than {MAX_DEPTH} deep")));
            }
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
        if matches!(event, Event::Start(Tag::Paragraph))
            && let Some(row) = text[range.clone()].lines().position(is_meant_as_heading)
        {
            return Err((line + row, "a heading needs a plain space after its #".into()));
        }
        check(&event, &text[range], depth).map_err(|message| (line, message))?;
        if !matches!(event, Event::Html(_) | Event::InlineHtml(_)) {
            events.push(event);
        }
        // An end has the range of all that it ends.
        if depth == 0 {
            pieces.extend(piece(&events).map(|piece| (line, piece)));
            events.clear();
        }
    }
    Ok(pieces)
}

/// Markdown takes this for text, so a step would silently become part of the one before.
fn is_meant_as_heading(line: &str) -> bool {
    line.starts_with("##") || line.starts_with("#\u{a0}")
}

/// Lets through nothing that could run, or call another server by itself.
fn check(event: &Event, written: &str, depth: usize) -> Result<(), String> {
    let is_comment = || {
        let rest = written.trim().strip_prefix("<!--");
        rest.and_then(|rest| rest.split_once("-->")).is_some_and(|(_, after)| after.is_empty())
    };
    match event {
        Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) if !is_comment() => {
            Err("a lesson cannot hold HTML: put `backticks` round code such as `Mutex<T>`".into())
        }
        Event::Start(Tag::Image { .. }) => Err("a lesson cannot hold images: link to one".into()),
        Event::Start(Tag::Link { dest_url, .. }) => {
            let address = dest_url.to_ascii_lowercase();
            let is_safe =
                ["https://", "http://", "#"].iter().any(|start| address.starts_with(start));
            is_safe.ok_or("a link begins with https://, http:// or #".into())
        }
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(kind)))
            if depth > 1 && matches!(&*kind.to_ascii_lowercase(), "bench" | "source") =>
        {
            Err(format!("a {kind} block cannot be inside a list or a quotation"))
        }
        _ => Ok(()),
    }
}

/// `None` for a comment.
fn piece(events: &[Event]) -> Option<Piece> {
    let text = || Piece::Text { html: html(events), plain: plain(events) };
    let has_boxes = events.iter().any(|event| matches!(event, Event::TaskListMarker(_)));
    Some(match &events[0] {
        Event::Start(Tag::HtmlBlock) => return None,
        Event::Start(Tag::Heading { level, .. }) => Piece::Heading(*level as u8, plain(events)),
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(kind))) => {
            match &*kind.to_ascii_lowercase() {
                "bench" => Piece::Bench(plain(events)),
                "source" => Piece::Source(plain(events)),
                _ => text(),
            }
        }
        _ if has_boxes => Piece::Choices(choices(events)),
        _ => text(),
    })
}

fn choices(events: &[Event]) -> Vec<Choice> {
    let choice = |item: &[Event]| {
        // A choice becomes a button, which can hold only words.
        let is_words = |event: &&Event| match event {
            Event::Start(tag) => matches!(tag, Tag::Emphasis | Tag::Strong),
            Event::End(tag) => matches!(tag, TagEnd::Emphasis | TagEnd::Strong),
            other => !matches!(other, Event::TaskListMarker(_)),
        };
        let is_right = item.contains(&Event::TaskListMarker(true));
        Choice { html: html(item.iter().filter(is_words)), is_right }
    };
    events.split(|event| *event == Event::Start(Tag::Item)).skip(1).map(choice).collect()
}

fn html<'a>(events: impl IntoIterator<Item = &'a Event<'a>>) -> String {
    let mut html = String::new();
    push_html(&mut html, events.into_iter().cloned());
    html
}

fn plain(events: &[Event]) -> String {
    let words = events.iter().map(|event| match event {
        Event::Text(text) | Event::Code(text) => text,
        Event::SoftBreak | Event::HardBreak => " ",
        _ => "",
    });
    words.collect()
}
