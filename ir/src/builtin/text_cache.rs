//! Where a type or attribute keeps its printed form.

use std::panic::RefUnwindSafe;
use std::sync::OnceLock;

/// The printed form, once it is known.
pub(crate) type TextSlot = OnceLock<Box<str>>;

/// Holds a [`TextSlot`] behind `dyn`. Were the cell in plain sight, Clippy's `mutable_key_type` would
/// warn in every crate that uses a type or attribute as a key, although these hash by address.
pub(super) trait TextCache: Sync + RefUnwindSafe {
    fn slot(&self) -> &TextSlot;
}

impl TextCache for TextSlot {
    fn slot(&self) -> &TextSlot {
        self
    }
}

/// An empty cache that lives as long as the interned value that it is for.
pub(super) fn new_text_cache() -> &'static dyn TextCache {
    Box::leak(Box::new(TextSlot::new()))
}
