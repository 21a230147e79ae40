//! The arguments that only `#[transform_op]` has.

use darling::FromMeta;
use darling::util::Flag;
use proc_macro2::TokenStream;
use syn::{LitStr, Path};

use crate::mistakes::{Mistakes, suggestion};
use crate::model::{self, Arguments, Declaration, Kind, Role};

#[derive(Default, FromMeta)]
#[darling(default)]
pub(super) struct Own {
    payload: Option<Path>,
    describes: Option<Path>,
    pub upstream_only: Flag,
    pub reports_tracking: Flag,
    pub repeated_handles: Flag,
    pub top_level: Flag,
    #[darling(flatten)]
    shared: Arguments,
}

/// The part that the op plays in a script.
pub(super) enum Part {
    Step(Effect),
    Terminator,
    Descriptor(Path),
}

/// The variants are those of the runtime's `PayloadEffect`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    Reads,
    Modifies,
    Derived,
}

const EFFECTS: [(&str, Effect); 3] =
    [("reads", Effect::Reads), ("modifies", Effect::Modifies), ("derived", Effect::Derived)];

/// The shared arguments, if the list could be read, and the others. The name gets its prefix.
pub(super) fn read(tokens: TokenStream, mistakes: &mut Mistakes) -> (Option<Arguments>, Own) {
    let Some(mut own) = model::parse_arguments::<Own>(tokens, mistakes) else {
        return (None, Own::default());
    };
    let mut shared = std::mem::take(&mut own.shared);
    if let Some(name) = shared.name.as_mut().filter(|name| !name.value().starts_with("transform."))
    {
        *name = LitStr::new(&format!("transform.{}", name.value()), name.span());
    }
    (Some(shared), own)
}

impl Own {
    /// After a mistake, the part that causes the fewest further errors.
    pub fn part(&self, op: &Declaration, mistakes: &mut Mistakes) -> Part {
        let part = match (&self.payload, &self.describes) {
            (Some(payload), Some(described)) => {
                mistakes.on(
                    payload,
                    "a descriptor does not run, so it has no `payload`; remove one of the two",
                );
                Part::Descriptor(described.clone())
            }
            (None, Some(described)) => Part::Descriptor(described.clone()),
            (Some(payload), None) => Part::Step(effect(payload, mistakes)),
            (None, None) if op.has_trait("Terminator") => Part::Terminator,
            (None, None) => {
                if !mistakes.any() {
                    let advice =
                        "add `payload = reads` or `payload = modifies` to the macro's arguments";
                    mistakes.on(
                        &op.ident,
                        format!("the op does not say what it does to the payload; {advice}"),
                    );
                }
                Part::Step(Effect::Modifies)
            }
        };
        for field in &op.fields {
            if field.role == Role::Consumes && !matches!(part, Part::Step(_)) {
                mistakes.on(
                    &field.ident,
                    "only an op that runs can consume a handle; write `#[reads]`",
                );
            }
            if field.role == Role::Operand {
                mistakes.on(
                    &field.ident,
                    "say what the op does to this handle: `#[reads]` or `#[consumes]`",
                );
            }
            if field.kind == Kind::Result && matches!(part, Part::Terminator) {
                mistakes.on(&field.ident, "a terminator has no results");
            }
        }
        part
    }
}

fn effect(written: &Path, mistakes: &mut Mistakes) -> Effect {
    let word = written.get_ident().map(ToString::to_string).unwrap_or_default();
    let found = EFFECTS.iter().find(|(name, _)| *name == word);
    found.map(|&(_, effect)| effect).unwrap_or_else(|| {
        let advice = suggestion(&word, EFFECTS.map(|(name, _)| name)).unwrap_or_default();
        mistakes.on(written, format!("`payload` is `reads`, `modifies` or `derived`{advice}"));
        if word.starts_with('r') { Effect::Reads } else { Effect::Modifies }
    })
}
