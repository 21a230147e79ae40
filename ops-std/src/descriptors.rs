//! Shorthands for descriptor ops that only the fallback runs.

/// Declares descriptor ops that have no fields.
macro_rules! descriptors {
    ($described:ident: $($(#[doc = $doc:literal])* $op:ident = $name:literal;)*) => {$(
        $(#[doc = $doc])*
        #[transform_op(name = $name, upstream_only, describes = $described)]
        struct $op;
    )*};
}
