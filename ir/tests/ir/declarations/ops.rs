//! A dialect in which each op shows a few features of the macro.

use transform_ir::prelude::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, AttrEnum)]
#[attr_enum(storage = "i32")]
pub(super) enum Rounding {
    #[default]
    Nearest,
    TowardZero = 4,
    #[attr_enum(name = "+inf")]
    Up,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, AttrEnum)]
#[attr_enum(dialect = "decl.axis", bare)]
pub(super) enum Axis {
    X,
    Y,
}

attr_flags! {
    #[attr_enum(dialect = "decl.hints", separator = ", ")]
    pub(super) struct Hints {
        const NONE = 0;
        const HOT = 1;
        const SMALL = 2;
        const LEAF = 4;
        const ALL = 7;
    }
}

#[op(
    name = "decl.add",
    format = "$lhs `,` $rhs (`hints` `` $hints^)? (`round` $roundingMode^)? attr-dict `:` type($result)",
    traits(Pure, SameOperandsAndResultType)
)]
pub(super) struct Add {
    #[operand]
    lhs: AnyInteger,
    #[operand]
    rhs: AnyInteger,
    #[attr(default)]
    hints: Hints,
    #[attr(default, optional)]
    rounding_mode: Rounding,
    #[result]
    result: AnyInteger,
}

fn flag_for(ty: Type) -> Option<Type> {
    ty.is_integer().then(Type::i1)
}

#[op(
    name = "decl.compare",
    format = "$lhs `<` $rhs attr-dict `:` type($lhs)",
    same_type(lhs, rhs),
    derived_type(result = rhs => flag_for),
    result_name = "flag"
)]
pub(super) struct Compare {
    #[operand]
    lhs: AnyType,
    #[operand]
    rhs: AnyType,
    #[result]
    result: AnyType,
}

#[op(name = "decl.constant", format = "attr-dict $value", same_type(value, result))]
pub(super) struct Constant {
    #[attr]
    value: TypedAttr,
    #[result]
    result: AnyType,
}

type Indices = Vec<Index>;

#[op(
    name = "decl.copy",
    format = "$source `[` $from `]` `to` `[` $to `]` (`,` $mask^ `:` type($mask))? (`,` $stride^)? attr-dict"
)]
pub(super) struct Transfer {
    #[operand(reads)]
    source: I32,
    #[operand]
    from: Indices,
    #[operand(writes)]
    to: Indices,
    #[operand]
    mask: Option<AnyType>,
    #[attr(range = 1..)]
    stride: Option<i64>,
}

#[op(
    name = "decl.options",
    format = "oilist(`eager` $eager | `label` `=` $label | `sizes` $sizes | `on` `(` $inputs `:` type($inputs) `)`
                     | `axis` $axis | `calls` $callee | `scale` $scale)
              (`fast` $fast^) : (`slow`)? attr-dict"
)]
pub(super) struct Options {
    #[attr]
    eager: bool,
    #[attr(default = "anonymous")]
    label: String,
    #[attr(default, len = ..=3, range = 0..)]
    sizes: DenseI64,
    #[operand]
    inputs: Vec<AnyType>,
    #[attr]
    axis: Option<Axis>,
    #[attr]
    callee: Option<Symbol>,
    #[attr(range = 0..=1)]
    scale: Option<f32>,
    #[attr]
    fast: bool,
    #[attr]
    names: Option<Vec<String>>,
}

#[op(
    name = "decl.slice",
    format = "`` custom<DynamicIndexList>($values, $sizes, $scalable) attr-dict"
)]
pub(super) struct Slice {
    #[operand]
    values: Vec<Index>,
    #[attr]
    sizes: DenseI64,
    #[attr]
    scalable: DenseBool,
}

#[op(
    name = "decl.select",
    format = "$target `[` custom<TransformMatchDims>($list, $inverted, $all) `]`
              (`by` custom<PackedOrDynamicIndexList>($packed, $values, $constants)^)?
              attr-dict `:` custom<SemiFunctionType>(type($target), type($outputs))"
)]
pub(super) struct Select {
    #[operand]
    target: AnyType,
    #[operand]
    values: Vec<Index>,
    #[operand]
    packed: Option<Index>,
    #[attr]
    list: DenseI64,
    #[attr(default, optional)]
    constants: DenseI64,
    #[attr]
    inverted: bool,
    #[attr]
    all: bool,
    #[result]
    outputs: Vec<AnyType>,
}

#[op(
    name = "decl.call",
    format = "`(` operands `)` prop-dict attr-dict `:` functional-type(operands, results)"
)]
pub(super) struct Call {
    #[operand]
    first: AnyType,
    #[operand]
    rest: Vec<AnyType>,
    #[attr]
    depth: Option<u32>,
    #[result]
    status: I1,
    #[result]
    outputs: Vec<AnyType>,
}

#[op(name = "decl.groups", format = "$lists `:` type($lists) attr-dict")]
pub(super) struct Groups {
    #[operand(segments = "lengths")]
    lists: Vec<Vec<AnyType>>,
}

#[op(
    name = "decl.branch",
    format = "attr-dict-with-keyword $body (`else` $fallback^)? (`or` $more^)?",
    terminator = "decl.done"
)]
pub(super) struct Branch {
    #[region(blocks = 1)]
    body: Region,
    #[region]
    fallback: Option<Region>,
    #[region]
    more: Vec<Region>,
}

#[op(
    name = "decl.done",
    format = "attr-dict ($values^ `:` type($values))?",
    traits(Terminator),
    parent("decl.branch")
)]
pub(super) struct Done {
    #[operand]
    values: Vec<AnyType>,
}

#[op(name = "decl.jump", format = "$first `or` `[` $others `]` attr-dict", traits(Terminator))]
pub(super) struct Jump {
    #[successor]
    first: Block,
    #[successor]
    others: Vec<Block>,
}

#[op(name = "decl.pair", format = "$value attr-dict `:` type($value)", infer_types)]
pub(super) struct Pair {
    #[operand]
    value: AnyType,
    #[result]
    result: AnyType,
}

impl InferTypes for Pair {
    fn infer_types(ir: &Ir, state: &OpState) -> Result<Vec<Type>, String> {
        let element = state.operands[0].ty(ir);
        element
            .is_float()
            .then(|| vec![Type::vector(&[2], element)])
            .ok_or_else(|| "needs a float".to_owned())
    }
}

impl Verify for Add {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        ensure!(
            self.rounding_mode(ir) != Rounding::Up || self.hints(ir).is_empty(),
            self,
            ir,
            "cannot hint upwards"
        );
        Ok(())
    }
}

impl Fold for Compare {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        (self.lhs(rw) == self.rhs(rw)).then(|| Attr::bool(false)).into()
    }
}
