//! An example of a crate that declares its own transform ops.
