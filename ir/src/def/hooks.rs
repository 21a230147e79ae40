//! The traits through which an op adds code to its declaration. Implementing one is enough: the
//! declaration finds it.

use std::marker::PhantomData;
use std::ops::Deref;

use smallvec::{SmallVec, smallvec};

use crate::{
    Attr, Ir, Op, OpName, OpParser, OpPrinter, OpState, ParseResult, Region, Rewriter, Type, Value,
    VerifyResult,
};

/// An [`Op`] known to be of one kind. Only `#[op]` may implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a payload op",
    note = "declare it with `#[op]`"
)]
pub trait OpView: Copy + Deref<Target = Op> + Into<Op> + 'static {
    /// The op's name, as text.
    const NAME: &'static str;

    /// The op's name.
    fn op_name() -> OpName;

    /// Views `op`, which the caller knows to be of this kind.
    fn from_op_unchecked(op: Op) -> Self;
}

/// A type declared with `#[op]` or `#[transform_op]`, which hooks and interfaces are implemented on.
/// Only the macros may implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an op",
    note = "declare it with `#[op]` or `#[transform_op]`"
)]
pub trait FromOp: Sized + 'static {
    /// The name of the ops that this type stands for. Of a family, that of its first member.
    #[doc(hidden)]
    fn declared_name() -> OpName;

    /// Whether this type stands for the ops called `name`.
    #[doc(hidden)]
    fn declares(name: OpName) -> bool {
        name == Self::declared_name()
    }

    /// Reads `op`, which has that name and whose fields meet their constraints.
    #[doc(hidden)]
    fn from_op(ir: &Ir, op: Op) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: OpView> FromOp for T {
    fn declared_name() -> OpName {
        T::op_name()
    }

    fn from_op(_: &Ir, op: Op) -> Self {
        T::from_op_unchecked(op)
    }
}

/// A hand-written parser and printer, for an op declared with `custom_syntax`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is declared with `custom_syntax` but has no parser and printer",
    note = "write `impl Syntax for {Self}`, or give it a `format`"
)]
pub trait Syntax {
    /// Reads what follows the op's name into `state`.
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult;

    /// Prints what follows the op's name, starting with a space.
    fn print(&self, p: &mut OpPrinter);

    /// Whether `parse` could read this op back. If not, it is printed in generic form.
    fn can_print(&self, _ir: &Ir) -> bool {
        true
    }
}

/// Rules beyond the declaration. They run once the declaration's own rules hold, before nested ops
/// are verified.
pub trait Verify {
    /// Reports the first broken rule.
    fn verify(&self, ir: &Ir) -> VerifyResult;
}

/// Rules that may rely on the nested ops being valid.
pub trait VerifyRegions {
    /// Reports the first broken rule.
    fn verify_regions(&self, ir: &Ir) -> VerifyResult;
}

/// Rules about the symbols that an op refers to. They run after all others.
pub trait VerifySymbolUses {
    /// Reports the first broken rule.
    fn verify_symbol_uses(&self, ir: &Ir) -> VerifyResult;
}

/// Computes the result types of an op declared with `infer_types`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is declared with `infer_types` but does not say how",
    note = "write `impl InferTypes for {Self}`"
)]
pub trait InferTypes {
    /// The types of all results, or why there are none. The operands have not been verified yet.
    ///
    /// The answer may depend on the operands' types, the inherent attributes and the regions only.
    fn infer_types(ir: &Ir, state: &OpState) -> Result<Vec<Type>, String>;

    /// Whether the verifier accepts a result of type `actual` where `inferred` was computed.
    fn is_compatible(inferred: Type, actual: Type) -> bool {
        inferred == actual
    }
}

/// Suggests names for the values that an op defines.
pub trait AsmNames {
    /// Calls `name` for each result that has one.
    fn name_results(&self, _ir: &Ir, _name: &mut dyn FnMut(Value, &str)) {}

    /// Calls `name` for each argument of `region` that has one.
    fn name_arguments(&self, _ir: &Ir, _region: Region, _name: &mut dyn FnMut(Value, &str)) {}
}

/// A value, or the constant that it would hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OpFoldResult {
    /// A value of the program.
    Value(Value),
    /// A constant.
    Attr(Attr),
}

impl From<Value> for OpFoldResult {
    fn from(value: Value) -> Self {
        OpFoldResult::Value(value)
    }
}

impl From<Attr> for OpFoldResult {
    fn from(attr: Attr) -> Self {
        OpFoldResult::Attr(attr)
    }
}

/// What folding did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FoldResult {
    /// Nothing.
    Unchanged,
    /// The op was changed and stays.
    InPlace,
    /// These stand for the op's results.
    Replaced(SmallVec<[OpFoldResult; 1]>),
}

impl From<OpFoldResult> for FoldResult {
    fn from(result: OpFoldResult) -> Self {
        FoldResult::Replaced(smallvec![result])
    }
}

impl From<Value> for FoldResult {
    fn from(value: Value) -> Self {
        OpFoldResult::Value(value).into()
    }
}

impl From<Attr> for FoldResult {
    fn from(attr: Attr) -> Self {
        OpFoldResult::Attr(attr).into()
    }
}

impl<T: Into<FoldResult>> From<Option<T>> for FoldResult {
    fn from(result: Option<T>) -> Self {
        result.map_or(FoldResult::Unchanged, Into::into)
    }
}

/// Simplifies an op without creating others.
pub trait Fold {
    /// `constants` has one entry per operand: its value, where that is known.
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult;
}

/// What an op does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Effect {
    /// It reads.
    Read,
    /// It writes.
    Write,
    /// It allocates.
    Allocate,
    /// It frees.
    Free,
}

/// Effects that depend on more than the declaration. They replace those declared on the fields.
pub trait MemoryEffects {
    /// Calls `add` for each effect, with the value that it concerns if there is one.
    fn effects(&self, ir: &Ir, add: &mut dyn FnMut(Effect, Option<Value>));
}

/// For ops that are speculatable only in some cases.
pub trait Speculate {
    /// Whether the op may run where it otherwise would not.
    fn is_speculatable(&self, ir: &Ir) -> bool;
}

type NameSink<'a> = &'a mut dyn FnMut(Value, &str);
type SyntaxHook =
    (fn(&mut OpParser, &mut OpState) -> ParseResult, fn(Op, &mut OpPrinter), fn(&Ir, Op) -> bool);
type VerifyHook = fn(&Ir, Op) -> VerifyResult;
type InferHook = (fn(&Ir, &OpState) -> Result<Vec<Type>, String>, fn(Type, Type) -> bool);
type NamesHook = (fn(&Ir, Op, NameSink), fn(&Ir, Op, Region, NameSink));
type FoldHook = fn(&mut Rewriter, Op, &[Option<Attr>]) -> FoldResult;
type EffectsHook = fn(&Ir, Op, &mut dyn FnMut(Effect, Option<Value>));
type SpeculateHook = fn(&Ir, Op) -> bool;

/// Finds the hooks of `T`. Each inherent constant exists only if `T` implements the hook's trait;
/// otherwise the same path finds the empty constant of [`NoHooks`].
pub struct Probe<T>(PhantomData<T>);

macro_rules! hooks {
    ($($field:ident, $constant:ident: $hook:ty = for $bound:ident $value:expr;)*) => {
        /// The hooks that one op implements.
        #[allow(missing_docs)]
        #[derive(Clone, Copy)]
        pub struct Hooks {
            $(pub $field: Option<$hook>,)*
        }

        impl Hooks {
            /// No hook at all.
            pub const NONE: Hooks = Hooks { $($field: None,)* };

            /// Each of these hooks, or else that of `other`.
            pub const fn or(self, other: Hooks) -> Hooks {
                Hooks { $($field: if self.$field.is_some() { self.$field } else { other.$field },)* }
            }

            /// Whether both have the same kind of hook.
            pub const fn overlap(&self, other: &Hooks) -> bool {
                $((self.$field.is_some() && other.$field.is_some()))||*
            }
        }

        /// What a [`Probe`] falls back on.
        #[allow(missing_docs)]
        pub trait NoHooks {
            $(const $constant: Option<$hook> = None;)*
        }

        $(#[allow(missing_docs)]
        impl<T: FromOp + $bound> Probe<T> {
            pub const $constant: Option<$hook> = Some($value);
        })*
    };
}

impl<T> NoHooks for Probe<T> {}

hooks! {
    syntax, SYNTAX: SyntaxHook = for Syntax (T::parse, |op, p| T::from_op(p.ir(), op).print(p),
        |ir, op| T::from_op(ir, op).can_print(ir));
    verify, VERIFY: VerifyHook = for Verify |ir, op| T::from_op(ir, op).verify(ir);
    verify_regions, VERIFY_REGIONS: VerifyHook = for VerifyRegions |ir, op| T::from_op(ir, op).verify_regions(ir);
    verify_symbol_uses, VERIFY_SYMBOL_USES: VerifyHook =
        for VerifySymbolUses |ir, op| T::from_op(ir, op).verify_symbol_uses(ir);
    infer_types, INFER_TYPES: InferHook = for InferTypes (T::infer_types, T::is_compatible);
    names, NAMES: NamesHook = for AsmNames (
        |ir, op, name| T::from_op(ir, op).name_results(ir, name),
        |ir, op, region, name| T::from_op(ir, op).name_arguments(ir, region, name),
    );
    fold, FOLD: FoldHook = for Fold |rw, op, constants| T::from_op(rw, op).fold(rw, constants);
    effects, EFFECTS: EffectsHook = for MemoryEffects |ir, op, add| T::from_op(ir, op).effects(ir, add);
    speculate, SPECULATE: SpeculateHook = for Speculate |ir, op| T::from_op(ir, op).is_speculatable(ir);
}

impl Hooks {
    /// The hook of an op that must have a hand-written syntax.
    pub const fn required_syntax<T: FromOp + Syntax>() -> Option<SyntaxHook> {
        Probe::<T>::SYNTAX
    }

    /// The hook of an op that must infer its result types.
    pub const fn required_inference<T: FromOp + InferTypes>() -> Option<InferHook> {
        Probe::<T>::INFER_TYPES
    }
}
