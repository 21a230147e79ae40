//! The Transform dialect's own ops and its extensions, which act on payload of any dialect.

pub(crate) mod annotate;
pub(crate) mod apply_pass;
pub(crate) mod control;
pub(crate) mod debug;
pub(crate) mod dialect_attributes;
pub(crate) mod handles;
pub(crate) mod navigation;
pub(crate) mod params;
pub(crate) mod passes;
pub(crate) mod pdl;
pub(crate) mod positions;
pub(crate) mod rewriting;
pub(crate) mod select;
pub(crate) mod tune;
