//! Facts about a program that transforms need before they change it.
//!
//! | Module | Answers |
//! |---|---|
//! | [`bounds`] | How large can this index be? Are these two sizes equal? Is this slice in bounds? |
//! | [`alias`] | May these two buffers overlap? |
//! | [`dependence`] | May these two accesses change places? |
//!
//! Each asks ops through [`interfaces`](crate::interfaces) and names none, so an op of any dialect can
//! take part. What cannot be proved is answered on the safe side.

pub mod alias;
pub mod bounds;
pub mod dependence;
