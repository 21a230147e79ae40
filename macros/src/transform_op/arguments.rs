//! The arguments that only `#[transform_op]` has.

use darling::FromMeta;
use darling::util::Flag;
use proc_macro2::TokenStream;
use syn::{LitStr, Path, parse_quote};

use crate::mistakes::{Mistakes, suggestion};
use crate::model::{self, ArgumentList, Arguments, Declaration, Kind, Role, Written};

#[derive(Default, FromMeta)]
#[darling(default)]
pub(super) struct Own {
    payload: Option<Path>,
    describes: Option<Path>,
    pub patterns: Option<Written>,
    pub conversion_patterns: Option<Written>,
    pub upstream_only: Flag,
    pub reports_tracking: Flag,
    pub repeated_handles: Flag,
    pub top_level: Flag,
    #[darling(flatten)]
    shared: Arguments,
}

impl ArgumentList for Own {
    fn examples() -> Vec<&'static str> {
        let own = [
            "payload = reads",
            "describes = Patterns",
            "patterns = MyPatterns",
            "conversion_patterns = MyConversion",
            "upstream_only",
            "reports_tracking",
            "repeated_handles",
            "top_level",
        ];
        [Arguments::examples(), own.to_vec()].concat()
    }
}

/// What to write for the traits and interfaces of ODS's transform ops.
const ODS_TRAITS: [(&str, &str); 14] = [
    ("TransformOpInterface", "implement `Apply`"),
    ("TransformEachOpTrait", "implement `ApplyToEach`"),
    ("MatchOpInterface", "say `payload = reads`"),
    ("SingleOpMatcher", "implement `Match`"),
    ("SingleValueMatcher", "implement `Match`"),
    ("MemoryEffectsOpInterface", "mark each handle `#[reads]`, `#[consumes]` or `#[produces]`"),
    ("FunctionalStyleTransformOpTrait", "say `payload = modifies`, with `#[consumes]` operands"),
    ("NavigationTransformOpTrait", "say `payload = reads`, with `#[reads]` operands"),
    ("ParamProducerTransformOpTrait", "say `payload = reads`, with `Param` results"),
    ("PossibleTopLevelTransformOpTrait", "add the argument `top_level`"),
    ("ReportTrackingListenerFailuresOpTrait", "add the argument `reports_tracking`"),
    ("PatternDescriptorOpInterface", "say `describes = Patterns`"),
    ("ConversionPatternDescriptorOpInterface", "say `describes = ConversionPatterns`"),
    ("TypeConverterBuilderOpInterface", "say `describes = TypeConverterBuilder`"),
];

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
    for (argument, described) in [
        (&own.patterns, parse_quote!(__rt::Patterns)),
        (&own.conversion_patterns, parse_quote!(__rt::ConversionPatterns)),
    ] {
        if let Some(Written(patterns)) = argument
            && own.describes.replace(described).is_some()
        {
            let advice = "keep one of `describes`, `patterns` and `conversion_patterns`";
            mistakes.on(patterns, format!("an op describes one thing; {advice}"));
        }
    }
    if let Some(name) = shared.name.as_mut().filter(|name| !name.value().starts_with("transform."))
    {
        *name = LitStr::new(&format!("transform.{}", name.value()), name.span());
    }
    for list in &mut shared.traits {
        list.0.retain(|written| {
            let from_ods = ODS_TRAITS.iter().find(|(name, _)| written == name);
            if let Some((name, advice)) = from_ods {
                mistakes
                    .on(written, format!("`{name}` is not a trait here; remove it and {advice}"));
            }
            from_ods.is_none()
        });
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
        let is_pure = |name: &&syn::Ident| *name == "Pure" || *name == "NoMemoryEffect";
        if let (Part::Step(_), Some(pure)) = (&part, op.arguments.traits().find(is_pure)) {
            let reason = "would let a clean-up erase the step from its script";
            mistakes.on(pure, format!("`{pure}` {reason}; remove it"));
        }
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
