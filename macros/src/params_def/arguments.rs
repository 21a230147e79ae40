//! The arguments of `#[type_def]` and `#[attr_def]`.

use darling::FromMeta;
use darling::util::Flag;
use syn::{Ident, LitStr, Path};

use super::Sort;
use crate::mistakes::{Mistakes, suggestion};
use crate::model::ArgumentList;

#[derive(Default, FromMeta)]
#[darling(default)]
pub(super) struct Arguments {
    pub name: Option<LitStr>,
    pub format: Option<LitStr>,
    pub custom_syntax: Flag,
    pub alias: Option<LitStr>,
    pub description: Option<LitStr>,
    pub holds: Option<Ident>,
    #[darling(rename = "crate")]
    pub crate_path: Option<Path>,
}

impl ArgumentList for Arguments {
    fn examples() -> Vec<&'static str> {
        vec![
            "name = \"acme.tile\"",
            "format = \"`<` params `>`\"",
            "custom_syntax",
            "alias = \"tile\"",
            "description = \"tile of floats\"",
            "holds = ops",
            "crate = path",
        ]
    }
}

/// What a handle type may hold, and the Rust type of one item.
const HELD: [(&str, &str); 3] = [("ops", "Op"), ("values", "Value"), ("params", "Attr")];

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

impl Arguments {
    pub fn check(&self, sort: Sort, ident: &Ident, mistakes: &mut Mistakes) {
        self.name_has_a_dialect(sort, ident, mistakes);
        self.alias_can_be_numbered(mistakes);
        if self.format.is_some() && self.custom_syntax.is_present() {
            let message = "write either a `format` or `custom_syntax`; remove one";
            mistakes.at(self.custom_syntax.span(), message);
        }
    }

    fn name_has_a_dialect(&self, sort: Sort, ident: &Ident, mistakes: &mut Mistakes) {
        let noun = sort.noun();
        let Some(name) = &self.name else {
            let advice = "add `name = \"dialect.mnemonic\"` to the macro's arguments";
            return mistakes.on(ident, format!("the {noun} has no name; {advice}"));
        };
        let text = name.value();
        let starts_with_letter = |part: &str| part.starts_with(|c: char| c.is_ascii_alphabetic());
        let has_mnemonic = text.split_once('.').is_some_and(|(_, rest)| starts_with_letter(rest));
        if !has_mnemonic || !starts_with_letter(&text) || !text.split('.').all(is_word) {
            let rule = "words joined by dots, with no `!` or `#`, such as \"acme.tile\"";
            mistakes.on(name, format!("the {noun}'s name is made of {rule}"));
        }
    }

    fn alias_can_be_numbered(&self, mistakes: &mut Mistakes) {
        let Some(alias) = &self.alias else { return };
        let text = alias.value();
        let is_digit = |c: char| c.is_ascii_digit();
        if !is_word(&text) || text.starts_with(is_digit) || text.ends_with(is_digit) {
            let message = "an alias is one word that neither starts nor ends with a digit, \
                           since the printer numbers it";
            mistakes.on(alias, message);
        }
    }

    /// The Rust type of one item, if this is a type of handles.
    pub fn held_item(&self, sort: Sort, mistakes: &mut Mistakes) -> Option<Ident> {
        let holds = self.holds.as_ref()?;
        if sort == Sort::Attr {
            mistakes.on(holds, "only a type can be that of a handle; write `#[type_def]`");
            return None;
        }
        let Some((_, item)) = HELD.iter().find(|(word, _)| holds == word) else {
            let advice = suggestion(&holds.to_string(), HELD.map(|(word, _)| word));
            let advice = advice.unwrap_or_default();
            mistakes.on(holds, format!("`holds` is `ops`, `values` or `params`{advice}"));
            return None;
        };
        Some(Ident::new(item, holds.span()))
    }
}
