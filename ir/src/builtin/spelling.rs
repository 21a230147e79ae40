//! The spellings of types and attributes that have no definition.
//!
//! Such a value is its text, but blanks mean nothing to any dialect: `!llvm.struct<(i32,i32)>` and
//! `!llvm.struct<(i32, i32)>` are one type. So a value holds its text without the blanks, and how to
//! print it is kept here. Of several spellings that is the longest, whichever was read first, so that
//! the output does not depend on which thread was faster.

use std::cmp::Reverse;
use std::sync::{LazyLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::intern::{leak, leak_str};
use super::{Attr, AttrKind, Name, Type, TypeKind};

/// A text, and the values that belong at some of its byte offsets.
pub(crate) type Spelling<'a> = (&'a str, &'a [(usize, Attr)]);

#[derive(Clone, Copy)]
struct Entry {
    spelling: Spelling<'static>,
    /// Whether some file has given the value an alias.
    may_have_alias: bool,
}

/// A type is here as a type attribute.
static ENTRIES: LazyLock<RwLock<FxHashMap<Attr, Entry>>> = LazyLock::new(RwLock::default);

fn entry(value: Attr) -> Option<Entry> {
    ENTRIES.read().unwrap_or_else(PoisonError::into_inner).get(&value).copied()
}

/// The type that is written `!dialect<text>`.
pub(crate) fn opaque_type(dialect: Name, written: Spelling) -> Type {
    let (text, embedded) = without_blanks(written);
    let ty = Type::new(TypeKind::Opaque { dialect, text: &text, embedded: &embedded });
    remember(Attr::of_type(ty), written);
    ty
}

/// The attribute that is written `#dialect<text> : ty`.
pub(crate) fn opaque_attr(dialect: Name, written: Spelling, ty: Option<Type>) -> Attr {
    let (text, embedded) = without_blanks(written);
    let attr = Attr::new(AttrKind::Opaque { dialect, text: &text, embedded: &embedded, ty });
    remember(attr, written);
    attr
}

/// How to print `value`, if it was read from text.
pub(crate) fn spelling_of(value: Attr) -> Option<Spelling<'static>> {
    entry(value).map(|entry| entry.spelling)
}

/// Notes that a file has an alias for `value`. Returns false if that has a definition.
pub(crate) fn note_alias(value: Attr) -> bool {
    let mut entries = ENTRIES.write().unwrap_or_else(PoisonError::into_inner);
    entries.get_mut(&value).map(|entry| entry.may_have_alias = true).is_some()
}

/// Whether the text of `value` depends on the file that it is printed in.
pub(crate) fn may_have_alias(value: Attr) -> bool {
    matches!(value.kind(), AttrKind::Opaque { .. })
        && entry(value).is_some_and(|it| it.may_have_alias)
}

fn remember(value: Attr, written: Spelling) {
    let is_better = |entry: &Entry| {
        let known = entry.spelling.0;
        (written.0.len(), Reverse(written.0)) > (known.len(), Reverse(known))
    };
    if entry(value).is_some_and(|entry| !is_better(&entry)) {
        return;
    }
    let spelling = (leak_str(written.0), leak(written.1));
    let mut entries = ENTRIES.write().unwrap_or_else(PoisonError::into_inner);
    let entry = entries.entry(value).or_insert(Entry { spelling, may_have_alias: false });
    if is_better(entry) {
        entry.spelling = spelling;
    }
}

/// Keeps the blanks in strings, and one between two words.
fn without_blanks((text, embedded): Spelling) -> (String, Vec<(usize, Attr)>) {
    let is_in_word = |character: char| character.is_alphanumeric() || "_$.".contains(character);
    let mut kept = String::with_capacity(text.len());
    let mut moved = Vec::with_capacity(embedded.len());
    let mut embedded = embedded.iter().peekable();
    let (mut is_in_string, mut is_escaped, mut follows_blank) = (false, false, false);
    for (offset, character) in text.char_indices() {
        while let Some(&(_, value)) = embedded.next_if(|&&(at, _)| at <= offset) {
            moved.push((kept.len(), value));
        }
        if !is_in_string && character.is_ascii_whitespace() {
            follows_blank = true;
            continue;
        }
        if follows_blank && is_in_word(character) && kept.ends_with(is_in_word) {
            kept.push(' ');
        }
        kept.push(character);
        follows_blank = false;
        is_in_string ^= character == '"' && !is_escaped;
        is_escaped = is_in_string && character == '\\' && !is_escaped;
    }
    moved.extend(embedded.map(|&(_, value)| (kept.len(), value)));
    (kept, moved)
}
