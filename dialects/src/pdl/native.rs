//! The registries of the constraints and rewrites that are written in Rust.

use transform_ir::__private::inventory;
use transform_ir::prelude::*;

use super::Entity;

pub(super) type Check = fn(&Ir, &[Entity]) -> Option<Vec<Entity>>;
pub(super) type Change = fn(&mut Rewriter, &[Entity]) -> Result<Vec<Entity>, Refusal>;

/// The types that a function takes and returns.
type Signature = (&'static [fn() -> Type], fn() -> Vec<Type>);

/// A function that patterns call by name.
pub struct Native<F> {
    name: &'static str,
    function: F,
    signature: Option<Signature>,
}

/// A function for `pdl.apply_native_constraint`. [`#[pdl::constraint]`](super::constraint) makes one.
pub type NativeConstraint = Native<Check>;

/// A function for `pdl.apply_native_rewrite` and `pdl.rewrite`. [`#[pdl::rewrite]`](super::rewrite)
/// makes one.
pub type NativeRewrite = Native<Change>;

inventory::collect!(NativeConstraint);
inventory::collect!(NativeRewrite);

impl NativeConstraint {
    /// `check` gets the arguments, and returns the results, or `None` to refuse the match.
    pub const fn new(name: &'static str, check: Check) -> Self {
        Self { name, function: check, signature: None }
    }
}

impl NativeRewrite {
    /// `change` gets the arguments, and returns the results, or why the rewrite is to be undone.
    pub const fn new(name: &'static str, change: Change) -> Self {
        Self { name, function: change, signature: None }
    }
}

impl<F: Copy> Native<F> {
    /// Has a pattern rejected unless it calls the function with these types.
    #[doc(hidden)]
    pub const fn typed(
        mut self,
        parameters: &'static [fn() -> Type],
        results: fn() -> Vec<Type>,
    ) -> Self {
        self.signature = Some((parameters, results));
        self
    }

    /// The `role` called `name`, for the operands and results of `caller`.
    pub(super) fn lookup(ir: &Ir, caller: Op, role: &str, name: Name) -> Result<F, Diagnostic>
    where
        Self: inventory::Collect,
    {
        let mut named = inventory::iter::<Self>().filter(|entry| name == entry.name);
        let Some(entry) = named.next() else {
            return Err(
                caller.error(ir, format!("names the {role} '{name}', which is not registered"))
            );
        };
        ensure!(
            named.next().is_none(),
            caller,
            ir,
            "names the {role} '{name}', which is registered twice"
        );
        if let Some((parameters, results)) = entry.signature {
            let parameters: Vec<Type> = parameters.iter().map(|ty| ty()).collect();
            let declared = Type::function(&parameters, &results());
            let used = Type::function(&caller.operand_types(ir), &caller.result_types(ir));
            ensure!(
                used == declared,
                caller,
                ir,
                "calls the {role} '{name}' as '{used}', but it is '{declared}'"
            );
        }
        Ok(entry.function)
    }
}

/// Registers a [`NativeConstraint`](crate::pdl::NativeConstraint) that takes entities of any number and
/// kind. `#[pdl::constraint]` expands to the same, for a function with typed parameters.
///
/// ```
/// transform_dialects::register_pdl_constraint!("all_same", |_, arguments| {
///     arguments.windows(2).all(|pair| pair[0] == pair[1]).then(Vec::new)
/// });
/// ```
#[macro_export]
macro_rules! register_pdl_constraint {
    ($name:expr, $check:expr $(,)?) => {
        $crate::__ir::__private::inventory::submit! { $crate::pdl::NativeConstraint::new($name, $check) }
    };
}
