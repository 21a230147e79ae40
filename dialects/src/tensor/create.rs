//! Ops that make a tensor out of scalars, or out of nothing.

use transform_ir::constraints::{AnyType, Index, RankedTensor};
use transform_ir::prelude::*;

use super::{Cast, element_of, refines, replace_with_cast, shape_of};
use crate::slice::{count_dynamic, fold_mixed_list, mixed_list, split_mixed_list};

/// A tensor that has a shape and no defined contents.
#[op(
    name = "tensor.empty",
    format = "`(` $dynamicSizes `)` attr-dict `:` type($tensor)",
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
pub struct Empty {
    #[operand]
    dynamic_sizes: Vec<Index>,
    #[result]
    tensor: RankedTensor,
}

type_constraint!(pub StaticTensor, "statically shaped tensor of any type values", |ty| ty.is_tensor()
    && ty.has_static_shape());

/// A tensor of the operands, in row-major order.
#[op(
    name = "tensor.from_elements",
    format = "$elements attr-dict `:` type($tensor)",
    derived_type(elements = tensor => element_of),
    traits(Pure),
    result_name = "from_elements"
)]
pub struct FromElements {
    #[operand]
    elements: Vec<AnyType>,
    #[result]
    tensor: StaticTensor,
}

/// A tensor whose elements all equal the operand.
#[op(
    name = "tensor.splat",
    format = "$input (`[` $dynamicSizes^ `]`)? attr-dict `:` type($aggregate)",
    derived_type(input = aggregate => element_of),
    traits(NoMemoryEffect, SpeculatableIfReached),
    result_name = "splat"
)]
pub struct Splat {
    #[operand]
    input: AnyType,
    #[operand]
    dynamic_sizes: Vec<Index>,
    #[result]
    aggregate: RankedTensor,
}

/// A tensor whose body computes each element from its indices.
#[op(
    name = "tensor.generate",
    format = "$dynamicExtents $body attr-dict `:` type($tensor)",
    terminator = "tensor.yield",
    traits(RecursiveMemoryEffects),
    result_name = "generated"
)]
pub struct Generate {
    #[operand]
    dynamic_extents: Vec<Index>,
    #[result]
    tensor: RankedTensor,
    #[region(arguments = element_indices)]
    body: Region,
}

/// Gives the element that the body of a `tensor.generate` or `tensor.pad` computes.
#[op(
    name = "tensor.yield",
    format = "$value attr-dict `:` type($value)",
    traits(Pure, ReturnLike, Terminator),
    parent("tensor.generate", "tensor.pad")
)]
pub struct Yield {
    #[operand]
    value: AnyType,
}

impl Empty {
    /// An empty tensor of the given sizes.
    pub fn build(rw: &mut Rewriter, sizes: &[OpFoldResult], element: Type) -> Self {
        let (shape, dynamic) = split_mixed_list(sizes);
        Self::create(rw, &dynamic, Type::tensor(&shape, element))
    }

    /// The size along each dimension.
    pub fn sizes(self, ir: &Ir) -> Vec<OpFoldResult> {
        mixed_list(shape_of(ir, self.tensor(ir)), self.dynamic_sizes(ir))
    }
}

impl Generate {
    /// A tensor of the given sizes whose elements all equal `element`.
    pub fn build_uniform(rw: &mut Rewriter, sizes: &[OpFoldResult], element: Value) -> Self {
        let (shape, dynamic) = split_mixed_list(sizes);
        let ty = Type::tensor(&shape, element.ty(rw));
        Self::create(rw, &dynamic, ty, |_, _| vec![element])
    }
}

/// The arguments of a body that computes one element of the result of `op`.
pub(super) fn element_indices(op: impl Into<Op>, ir: &Ir) -> Vec<Type> {
    vec![Type::index(); shape_of(ir, op.into().result(ir, 0)).len()]
}

fn verify_dynamic_sizes(ir: &Ir, op: Op, sizes: &[Value]) -> VerifyResult {
    let (has, expected) = (sizes.len(), count_dynamic(shape_of(ir, op.result(ir, 0))));
    ensure!(
        has == expected,
        op,
        ir,
        "incorrect number of dynamic sizes, has {has}, expected {expected}"
    );
    Ok(())
}

/// Checks that the region of `op` maps the indices of its result to an element.
pub(super) fn verify_element_body(ir: &Ir, op: Op) -> VerifyResult {
    let result = op.result(ir, 0);
    let Some(body) = op.region(ir, 0).entry(ir) else {
        return Err(op.error(ir, "expects a body with one block"));
    };
    let (rank, arguments) = (shape_of(ir, result).len(), body.arguments(ir));
    ensure!(arguments.len() == rank, op, ir, "expected the block to have {rank} arguments");
    if let Some(position) = arguments.iter().position(|argument| !argument.ty(ir).is_index()) {
        return Err(
            op.error(ir, format!("expected block argument {} to be an index", position + 1))
        );
    }
    let yielded = body.last_op(ir).and_then(|end| end.cast::<Yield>(ir)).map(|end| end.value(ir));
    let fits = yielded.is_some_and(|value| value.ty(ir) == result.ty(ir).element_type());
    ensure!(fits, op, ir, "expected yield type to match shape element type");
    Ok(())
}

impl Verify for Empty {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_dynamic_sizes(ir, **self, self.dynamic_sizes(ir))
    }
}

impl Verify for Splat {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_dynamic_sizes(ir, **self, self.dynamic_sizes(ir))
    }
}

impl Verify for Generate {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_dynamic_sizes(ir, **self, self.dynamic_extents(ir))
    }
}

impl VerifyRegions for Generate {
    fn verify_regions(&self, ir: &Ir) -> VerifyResult {
        verify_element_body(ir, **self)
    }
}

impl Verify for FromElements {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (count, ty) = (self.elements(ir).len(), self.tensor(ir).ty(ir));
        let fills = ty.num_elements() == Some(count as i64);
        ensure!(fills, self, ir, "has {count} operands, not one for each element of '{ty}'");
        Ok(())
    }
}

/// `constant`, if it can be an element of a dense attribute.
fn dense_element(constant: Option<Attr>) -> Option<Attr> {
    constant.filter(|it| matches!(it.kind(), AttrKind::Integer { .. } | AttrKind::Float { .. }))
}

impl Fold for FromElements {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let elements: Option<Vec<Attr>> = constants.iter().copied().map(dense_element).collect();
        elements.map(|elements| Attr::dense(self.tensor(rw).ty(rw), &elements)).into()
    }
}

impl Fold for Splat {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let ty = self.aggregate(rw).ty(rw);
        let element = dense_element(constants[0]).filter(|_| ty.has_static_shape());
        element.map(|element| Attr::splat(ty, element)).into()
    }
}

/// An op like `op`, whose operands are its dynamic sizes, but of the given sizes.
fn resized(rw: &mut Rewriter, op: Op, sizes: &[OpFoldResult]) -> Value {
    let (shape, dynamic) = split_mixed_list(sizes);
    let ty = op.result(rw, 0).ty(rw).with_shape(&shape);
    let mut state = OpState::new(op.name(rw), rw.location()).operands(dynamic).results([ty]);
    for region in op.regions(rw) {
        let moved = rw.create_region();
        rw.move_blocks(region, moved);
        state.regions.push(moved);
    }
    rw.create(state).result(rw, 0)
}

fn make_constant_sizes_static(rw: &mut Rewriter, op: Op) -> bool {
    let mut sizes = mixed_list(shape_of(rw, op.result(rw, 0)), op.operands(rw));
    if !fold_mixed_list(rw, &mut sizes, |size| size >= 0) {
        return false;
    }
    let tensor = resized(rw, op, &sizes);
    replace_with_cast(rw, op, &[tensor]);
    true
}

impl Canonicalize for Empty {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        make_constant_sizes_static(rw, **self)
    }
}

impl Canonicalize for Generate {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        make_constant_sizes_static(rw, **self)
    }
}

/// Replaces a cast that asserts sizes of an empty tensor with an empty tensor of those sizes.
pub(super) fn absorb_cast(rw: &mut Rewriter, cast: Cast) -> Option<()> {
    let empty = cast.source(rw).defined_by::<Empty>(rw)?;
    let ty = Some(cast.dest(rw).ty(rw)).filter(|&ty| refines(ty, empty.tensor(rw).ty(rw)))?;
    let pick = |(size, &known)| if known == DYNAMIC { size } else { OpFoldResult::index(known) };
    let sizes: Vec<OpFoldResult> = empty.sizes(rw).into_iter().zip(ty.shape()?).map(pick).collect();
    let tensor = resized(rw, *empty, &sizes);
    rw.replace_op(*cast, &[tensor]);
    Some(())
}
