//! Constraints written in Rust, and the entities that they are given.

use transform_ir::prelude::*;

/// What a value of a pattern is bound to in a match.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entity {
    /// For `!pdl.attribute`.
    Attr(Attr),
    /// For `!pdl.operation`.
    Op(Op),
    /// For `!pdl.type`.
    Type(Type),
    /// For `!pdl.range<type>`.
    Types(Vec<Type>),
    /// For `!pdl.value`.
    Value(Value),
    /// For `!pdl.range<value>`.
    Values(Vec<Value>),
}

pub(super) type Check = fn(&Ir, &[Entity]) -> Option<Vec<Entity>>;

/// A function for `pdl.apply_native_constraint`. See [`register_pdl_constraint!`](crate::register_pdl_constraint).
pub struct NativeConstraint {
    name: &'static str,
    check: Check,
}

transform_ir::__private::inventory::collect!(NativeConstraint);

impl NativeConstraint {
    /// `check` gets the arguments, and returns the results, or `None` to refuse the match.
    pub const fn new(name: &'static str, check: Check) -> Self {
        Self { name, check }
    }

    pub(super) fn lookup(name: &str) -> Option<Check> {
        transform_ir::__private::inventory::iter::<Self>()
            .find(|entry| entry.name == name)
            .map(|entry| entry.check)
    }
}

/// Registers a [`NativeConstraint`](crate::pdl::NativeConstraint) at link time.
///
/// ```
/// use transform_dialects::pdl::Entity;
///
/// transform_dialects::register_pdl_constraint!("has_one_use", |ir, arguments| match arguments {
///     [Entity::Value(value)] if value.has_one_use(ir) => Some(Vec::new()),
///     _ => None,
/// });
/// ```
#[macro_export]
macro_rules! register_pdl_constraint {
    ($name:expr, $check:expr $(,)?) => {
        $crate::__ir::__private::inventory::submit! { $crate::pdl::NativeConstraint::new($name, $check) }
    };
}
