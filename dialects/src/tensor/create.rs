//! Ops that make a tensor out of scalars, or out of nothing.

use transform_ir::constraints::{AnyType, Index, RankedTensor};
use transform_ir::prelude::*;

use super::{Cast, element_of, replace_with_cast, shape_of};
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
        let element_type = self.tensor(rw).ty(rw).element_type();
        let is_pair = |constant: &Attr| crate::complex::is_pair_of(*constant, element_type);
        let element =
            |&constant: &Option<Attr>| dense_element(constant).or(constant.filter(is_pair));
        let elements: Option<Vec<Attr>> = constants.iter().map(element).collect();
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

const NO_CONSTANT_SIZE: &str = "no size operand is a constant";

/// An empty tensor like that of `empty`, of the given sizes.
fn resized(rw: &mut Rewriter, empty: Empty, sizes: &[OpFoldResult]) -> Value {
    let (shape, dynamic) = split_mixed_list(sizes);
    Empty::create(rw, &dynamic, empty.tensor(rw).ty(rw).with_shape(&shape)).tensor(rw)
}

/// Moves the constant sizes of an empty tensor into its type.
#[pattern(canonicalizes)]
fn make_empty_static(empty: Empty, rw: &mut Rewriter) -> Matched {
    let mut sizes = empty.sizes(rw);
    require!(fold_mixed_list(rw, &mut sizes, |size| size >= 0), "{NO_CONSTANT_SIZE}");
    let tensor = resized(rw, empty, &sizes);
    replace_with_cast(rw, empty, &[tensor]);
    Ok(())
}

/// Moves the constant sizes of a generated tensor into its type.
#[pattern(canonicalizes)]
fn make_generated_static(generate: Generate, rw: &mut Rewriter) -> Matched {
    let tensor = generate.tensor(rw);
    let mut sizes = mixed_list(shape_of(rw, tensor), generate.dynamic_extents(rw));
    require!(fold_mixed_list(rw, &mut sizes, |size| size >= 0), "{NO_CONSTANT_SIZE}");
    let (shape, dynamic) = split_mixed_list(&sizes);
    let precise = Generate::create_unfilled(rw, &dynamic, tensor.ty(rw).with_shape(&shape));
    rw.move_blocks(generate.body(rw), precise.body(rw));
    replace_with_cast(rw, generate, &[precise.tensor(rw)]);
    Ok(())
}

/// A cast that asserts sizes of an empty tensor is an empty tensor of those sizes.
#[pattern(canonicalizes)]
fn cast_into_empty(cast: Cast, rw: &mut Rewriter) -> Matched {
    let empty = cast.source(rw).defined_by::<Empty>(rw).ok_or("its source is no `tensor.empty`")?;
    cast.asserted_type(rw).ok_or("it asserts no size")?;
    let pick = |(size, &known)| if known == DYNAMIC { size } else { OpFoldResult::index(known) };
    let sizes: Vec<_> =
        empty.sizes(rw).into_iter().zip(shape_of(rw, cast.dest(rw))).map(pick).collect();
    let tensor = resized(rw, empty, &sizes);
    rw.replace_op(cast, &[tensor]);
    Ok(())
}
