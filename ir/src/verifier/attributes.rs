//! Lets a dialect check the attributes with its prefix, on whichever op they stand.

use crate::{Attr, Ir, Name, Op, Trait, VerifyResult};

/// The check of one dialect's discardable attributes. It runs after the op and its regions have
/// passed theirs. See [`register_attribute_verifier!`](crate::register_attribute_verifier).
pub struct AttributeVerifier {
    dialect: &'static str,
    verify: Check,
    verify_argument: Option<Check>,
}

type Check = fn(&Ir, Op, Name, Attr) -> VerifyResult;

inventory::collect!(AttributeVerifier);

impl AttributeVerifier {
    /// Has `verify` check each attribute whose name starts with `dialect` and a dot.
    pub const fn new(dialect: &'static str, verify: Check) -> Self {
        Self { dialect, verify, verify_argument: None }
    }

    /// Has `verify` check those on the arguments of a function too. It is given the function.
    pub const fn with_arguments(self, verify: Check) -> Self {
        Self { verify_argument: Some(verify), ..self }
    }
}

/// Registers an [`AttributeVerifier`] at link time.
#[macro_export]
macro_rules! register_attribute_verifier {
    ($verifier:expr $(,)?) => {
        $crate::__private::inventory::submit! { $verifier }
    };
}

fn verifiers_of(name: Name) -> impl Iterator<Item = &'static AttributeVerifier> {
    let dialect = name.as_str().split_once('.').map(|(dialect, _)| dialect);
    inventory::iter::<AttributeVerifier>().filter(move |it| Some(it.dialect) == dialect)
}

pub(super) fn verify_dialect_attributes(ir: &Ir, op: Op) -> VerifyResult {
    for &(name, value) in op.discardable_attrs(ir).entries() {
        verifiers_of(name).try_for_each(|verifier| (verifier.verify)(ir, op, name, value))?;
    }
    if !op.has_trait(ir, Trait::FunctionLike) {
        return Ok(());
    }
    let arguments = op.attr(ir, "arg_attrs").and_then(Attr::as_array).unwrap_or_default();
    for (name, value) in arguments.iter().filter_map(|attrs| attrs.as_dictionary()).flatten() {
        let mut checks = verifiers_of(name).filter_map(|verifier| verifier.verify_argument);
        checks.try_for_each(|check| check(ir, op, name, value))?;
    }
    Ok(())
}
