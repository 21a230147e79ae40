//! Rust names for what the records name.

use std::collections::HashSet;

use heck::{ToSnakeCase, ToUpperCamelCase};

/// The names of Rust's prelude and of ours that declarations and their impls are likely to use. An item
/// of the same name would hide them.
const RESERVED: &str = "AffineMap AnyHandle Apply Attr AttrEnum AttrKind AttrValue Block Bool Box Clone \
    Copy Debug Default DenseArray Dictionary DimensionList Err Fold From Index IntegerSet Ir Location Match Module Name \
    None Ok Op OpHandle Operand Option Param ParseResult Parser Pass Pattern Patterns Printer Region Result \
    Rewriter Self Signedness Some String Symbol SymbolName SymbolPath Syntax Type TypeConstraint TypeKind \
    TypedAttr Unit Value ValueHandle Vec Verify VerifyResult";

const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern \
    false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return static \
    struct trait true try type typeof unsafe unsized use virtual where while yield";

/// Keywords that cannot be raw identifiers, and the names of generated methods.
const NO_FIELD: &str = "self super crate new try_new create create_op create_unfilled builder";

fn is_among(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|other| other == word)
}

/// The names that one scope has given out.
#[derive(Default)]
pub(crate) struct Names(HashSet<String>);

impl Names {
    /// The scope of the output's items.
    pub fn of_items() -> Self {
        let stock = crate::constraints::STOCK.iter().map(|&(_, rust)| rust);
        Names(RESERVED.split_whitespace().chain(stock).map(str::to_owned).collect())
    }

    /// `wanted` if it is free, or else that with `suffix`, and then with a number.
    pub fn unique(&mut self, wanted: String, suffix: &str) -> String {
        let numbered = (2..).map(|number| format!("{wanted}{suffix}{number}"));
        let mut candidates =
            [wanted.clone(), format!("{wanted}{suffix}")].into_iter().chain(numbered);
        let free = candidates.find(|name| !self.0.contains(name)).expect("there is no last number");
        self.0.insert(free.clone());
        free
    }

    /// The identifier of a field that is called `name` in MLIR.
    pub fn field(&mut self, name: &str) -> String {
        let mut wanted = identifier(&name.to_snake_case(), "field_");
        if is_among(NO_FIELD, &wanted) {
            wanted.push('_');
        }
        let name = self.unique(wanted, "");
        if is_among(KEYWORDS, &name) { format!("r#{name}") } else { name }
    }
}

/// `text` as the name of a type or variant.
pub(crate) fn camel_case(text: &str) -> String {
    let is_camel = text.starts_with(|first: char| first.is_ascii_uppercase())
        && text.contains(|letter: char| letter.is_ascii_lowercase())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric());
    // Left alone, `AddI` and `Conv2D` keep their capitals.
    if is_camel { text.to_owned() } else { identifier(&text.to_upper_camel_case(), "N") }
}

/// The ASCII of `text`, after `prefix` unless it starts with a letter.
pub(crate) fn identifier(text: &str, prefix: &str) -> String {
    let text: String = text.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_').collect();
    match text.starts_with(|first: char| first.is_ascii_alphabetic()) {
        true => text,
        false => format!("{prefix}{text}"),
    }
}

/// The C++ class of an op: `Acme_AddOp` declares `AddOp`.
pub(crate) fn op_class(record_name: &str) -> &str {
    record_name.split_once('_').map_or(record_name, |(_, class)| class)
}

/// The last part of `a::b::C`.
pub(crate) fn unqualified(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path).trim()
}
