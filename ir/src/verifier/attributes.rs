//! Lets a dialect check the attributes with its prefix, on whichever op they stand.

use crate::{Attr, Ir, Name, Op, VerifyResult};

/// The check of one dialect's discardable attributes. It runs after the op and its regions have
/// passed theirs. See [`register_attribute_verifier!`](crate::register_attribute_verifier).
pub struct AttributeVerifier {
    dialect: &'static str,
    verify: fn(&Ir, Op, Name, Attr) -> VerifyResult,
}

inventory::collect!(AttributeVerifier);

impl AttributeVerifier {
    /// Has `verify` check each attribute whose name starts with `dialect` and a dot.
    pub const fn new(
        dialect: &'static str,
        verify: fn(&Ir, Op, Name, Attr) -> VerifyResult,
    ) -> Self {
        Self { dialect, verify }
    }
}

/// Registers an [`AttributeVerifier`] at link time.
#[macro_export]
macro_rules! register_attribute_verifier {
    ($verifier:expr $(,)?) => {
        $crate::__private::inventory::submit! { $verifier }
    };
}

pub(super) fn verify_dialect_attributes(ir: &Ir, op: Op) -> VerifyResult {
    for &(name, value) in op.discardable_attrs(ir).entries() {
        let Some((dialect, _)) = name.split_once('.') else { continue };
        for verifier in
            inventory::iter::<AttributeVerifier>().filter(|verifier| verifier.dialect == dialect)
        {
            (verifier.verify)(ir, op, name, value)?;
        }
    }
    Ok(())
}
