//! Gathers every mistake in a declaration, so that all are reported together.

use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

/// The mistakes found so far.
#[derive(Default)]
pub(crate) struct Mistakes {
    errors: Vec<syn::Error>,
    assertions: TokenStream,
}

impl Mistakes {
    /// Reports a mistake at `span`.
    pub fn at(&mut self, span: Span, message: impl Display) {
        self.errors.push(syn::Error::new(span, message));
    }

    /// Reports a mistake at `tokens`.
    pub fn on(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.errors.push(syn::Error::new_spanned(tokens, message));
    }

    /// Reports a mistake if the constant expression `condition` is true. This is for what depends on
    /// the meaning of a type, which only the compiler knows.
    pub fn when(&mut self, condition: TokenStream, span: Span, message: impl Display) {
        let message = message.to_string();
        self.assertions.extend(quote_spanned! {span=>
            const _: () = if #condition { ::core::panic!("{}", #message) };
        });
    }

    /// The value of `result`, or `None` once its errors have been reported.
    pub fn handle<T>(&mut self, result: Result<T, impl Into<darling::Error>>) -> Option<T> {
        result.map_err(|error| self.errors.extend(syn::Error::from(error.into()))).ok()
    }

    /// Whether a mistake has been reported outright.
    pub fn any(&self) -> bool {
        !self.errors.is_empty()
    }

    /// The first mistake, as a type. The compiler shows an error once however often it is raised, and
    /// complains of nothing that involves such a type.
    pub fn as_type(&self) -> Option<TokenStream> {
        let error = self.errors.first()?.to_compile_error();
        // In the place of a type, a failed macro would count as `()`.
        Some(quote!([(); #error]))
    }
}

/// The errors and assertions, as items. The assertions refer to the op's table, so they go next to it.
impl ToTokens for Mistakes {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.errors.iter().map(syn::Error::to_compile_error));
        tokens.extend(self.assertions.clone());
    }
}

/// "; did you mean `x`?" for the candidate that `word` is most likely a typo of, or nothing.
pub(crate) fn suggestion(
    word: &str,
    candidates: impl IntoIterator<Item = impl AsRef<str>>,
) -> Option<String> {
    let scored = candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(word, candidate.as_ref()), candidate));
    let (score, best) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (score > 0.8).then(|| format!("; did you mean `{}`?", best.as_ref()))
}
