//! Properties that an op declares by name.

/// A property shared by many ops, listed in `traits(..)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Trait {
    /// Both [`NoMemoryEffect`](Self::NoMemoryEffect) and [`AlwaysSpeculatable`](Self::AlwaysSpeculatable).
    Pure,
    /// The op touches no memory.
    NoMemoryEffect,
    /// The op may run where it otherwise would not.
    AlwaysSpeculatable,
    /// The op has the effects of the ops in its regions.
    RecursiveMemoryEffects,
    /// The op is speculatable if the ops in its regions are.
    RecursivelySpeculatable,
    /// The op is undefined for some operands, but always ends. It may run earlier if it is certain to
    /// be reached, and anywhere if its [`Speculate`](crate::Speculate) hook proves the operands fit.
    SpeculatableIfReached,
    /// What the op gives depends on the ops around it, so equal ops in two blocks may differ.
    ReadsEnclosingOp,
    /// The ops in its regions are models to copy from, so they stay even if they are unused.
    HoldsModels,
    /// The op ends its block.
    Terminator,
    /// The op hands its operands to its parent.
    ReturnLike,
    /// The op has no operand and folds to an attribute.
    ConstantLike,
    /// The order of the operands does not matter.
    Commutative,
    /// Applying the op twice is the same as applying it once.
    Idempotent,
    /// Applying the op twice gives back the operand.
    Involution,
    /// On vectors and tensors, the op works on each element alone.
    Elementwise,
    /// All operands and results have one type.
    SameOperandsAndResultType,
    /// All operands have one type.
    SameTypeOperands,
    /// All operands and results have compatible shapes.
    SameOperandsAndResultShape,
    /// All operands and results have one element type.
    SameOperandsAndResultElementType,
    /// The regions use no value from outside.
    IsolatedFromAbove,
    /// Each region has at most one block.
    SingleBlock,
    /// The blocks of the regions need no terminator.
    NoTerminator,
    /// The regions take no arguments.
    NoRegionArguments,
    /// Inside the regions, a value may be used before its definition.
    GraphRegions,
    /// The op defines the symbol in its `sym_name` attribute.
    Symbol,
    /// The op holds symbols.
    SymbolTable,
    /// The op has a `function_type` attribute that describes its first region.
    FunctionLike,
    /// The op only changes the type of its operands.
    CastLike,
    /// Values defined directly inside the op are valid affine symbols.
    AffineScope,
    /// Stack allocations inside the op end with it.
    AutomaticAllocationScope,
    /// The op records `operandSegmentSizes` even if it could do without.
    AttrSizedOperandSegments,
    /// The op records `resultSegmentSizes` even if it could do without.
    AttrSizedResultSegments,
    /// All variadic operands are equally long, so no sizes are recorded.
    SameVariadicOperandSize,
    /// All variadic results are equally long, so no sizes are recorded.
    SameVariadicResultSize,
    /// The results are printed as numbers although the op has several result fields.
    UnnamedResults,
}

impl Trait {
    const fn bit(self) -> u64 {
        1 << self as u32
    }
}

/// The traits of one op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TraitSet(u64);

impl TraitSet {
    /// The given traits and those that they imply.
    pub const fn new(mut traits: &[Trait]) -> Self {
        let mut bits = 0;
        while let [first, rest @ ..] = traits {
            bits |= first.bit();
            traits = rest;
        }
        let parts_of_pure = Trait::NoMemoryEffect.bit() | Trait::AlwaysSpeculatable.bit();
        if bits & Trait::Pure.bit() != 0 || bits & parts_of_pure == parts_of_pure {
            bits |= Trait::Pure.bit() | parts_of_pure;
        }
        TraitSet(bits)
    }

    /// Whether `wanted` is among them.
    #[inline]
    pub const fn contains(self, wanted: Trait) -> bool {
        self.0 & wanted.bit() != 0
    }
}
