//! Views that lay a new shape over a buffer.

use transform_ir::prelude::*;

use super::allocation::{fold_sizes, verify_dynamic_sizes};
use super::cast::replace_with_cast;
use super::types::{
    Flat, has_identity_layout, shape_of, strided_like, verify_same_space, verify_same_storage,
};
use super::{Alloc, Cast, ExtractStridedMetadata, SubView};
use crate::arith::evaluate::input_of;
use crate::slice::{Slice, all_equal_to, same_indices, static_list};

/// A view of a memref's buffer with the given offset, sizes and strides.
#[op(
    name = "memref.reinterpret_cast",
    format = "$source `to` `offset` `` `:` custom<DynamicIndexList>($offsets, $static_offsets) \
              `` `,` `sizes` `` `:` custom<DynamicIndexList>($sizes, $static_sizes) \
              `` `,` `strides` `` `:` custom<DynamicIndexList>($strides, $static_strides) \
              attr-dict `:` type($source) `to` type($result)",
    traits(Pure),
    result_name = "reinterpret_cast"
)]
pub struct ReinterpretCast {
    #[operand]
    source: AnyRankedOrUnrankedMemRef,
    /// The one offset into the buffer.
    #[mixed(operands = "offsets", constants = "static_offsets")]
    mixed_offsets: Vec<OpFoldResult>,
    /// The number of elements along each dimension.
    #[mixed(operands = "sizes", constants = "static_sizes")]
    mixed_sizes: Vec<OpFoldResult>,
    /// The distance between neighbours along each dimension.
    #[mixed(operands = "strides", constants = "static_strides")]
    mixed_strides: Vec<OpFoldResult>,
    #[result]
    result: StridedMemRef,
}

/// The offset, then the sizes, then the strides.
fn entries(slice: &Slice) -> Vec<OpFoldResult> {
    [&slice.offsets[..], &slice.sizes, &slice.strides].concat()
}

/// The offset, then the sizes, then the strides that a type gives.
fn static_entries(ty: Type) -> Vec<i64> {
    let (strides, offset) = ty.strides_and_offset().unwrap_or_default();
    [&[offset], shape_of(ty), &strides].concat()
}

impl ReinterpretCast {
    /// Creates a view whose type has all that is static in `layout`, which holds one offset.
    pub fn build(rw: &mut Rewriter, source: Value, layout: &Slice) -> Self {
        let offset = static_list(&layout.offsets).first().copied().unwrap_or(0);
        let ty =
            strided_like(source.ty(rw), &layout.shape(), &static_list(&layout.strides), offset);
        Self::create(rw, source, &layout.offsets, &layout.sizes, &layout.strides, ty)
    }
}

impl Verify for ReinterpretCast {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (source, result) = (self.source(ir).ty(ir), self.result(ir).ty(ir));
        let rank = shape_of(result).len();
        Slice::verify_lists(ir, **self, self.static_lists(ir), [1, rank, rank])?;
        verify_same_storage(ir, **self, source, result)?;
        let given = static_list(&entries(&self.slice(ir)));
        for (index, (given, typed)) in given.into_iter().zip(static_entries(result)).enumerate() {
            if typed != DYNAMIC && typed != given {
                let given = if given == DYNAMIC { "dynamic".to_owned() } else { given.to_string() };
                let mismatch = match index {
                    0 => format!("offset = {given} instead of {typed}"),
                    _ if index <= rank => {
                        format!("size = {given} instead of {typed} in dim = {}", index - 1)
                    }
                    _ => {
                        format!("stride = {given} instead of {typed} in dim = {}", index - 1 - rank)
                    }
                };
                return Err(self.error(ir, format_args!("expected result type with {mismatch}")));
            }
        }
        Ok(())
    }
}

impl Fold for ReinterpretCast {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let (source, ty) = (self.source(rw), self.result(rw).ty(rw));
        let unshifted = source
            .defined_by::<SubView>(rw)
            .filter(|view| all_equal_to(rw, &view.slice(rw).offsets, 0));
        let same_buffer = input_of::<Self>(rw, source)
            .or_else(|| input_of::<Cast>(rw, source))
            .or_else(|| unshifted.map(|view| view.source(rw)));
        match same_buffer {
            Some(buffer) => {
                self.set_source(rw, buffer);
                FoldResult::InPlace
            }
            None => (source.ty(rw) == ty && !static_entries(ty).contains(&DYNAMIC))
                .then_some(source)
                .into(),
        }
    }
}

/// The base of a buffer that was taken apart is as good as that buffer. With the same offset, sizes and
/// strides, the view is that buffer.
#[pattern(canonicalizes)]
fn reinterpret_original(view: ReinterpretCast, rw: &mut Rewriter) -> Matched {
    let metadata = view.source(rw).defined_by::<ExtractStridedMetadata>(rw);
    let metadata = metadata.ok_or("its source is no `memref.extract_strided_metadata`")?;
    let original = metadata.source(rw);
    if same_indices(rw, &entries(&view.slice(rw)), &metadata.entries(rw)) {
        return replace_with_cast(rw, view, original);
    }
    view.set_source(rw, original);
    Ok(())
}

/// Moves the constant operands of a view into its attributes and its type.
#[pattern(canonicalizes)]
fn make_layout_static(view: ReinterpretCast, rw: &mut Rewriter) -> Matched {
    let mut layout = view.slice(rw);
    require!(layout.fold_constants(rw), "no offset, size or stride is a constant operand");
    let precise = ReinterpretCast::build(rw, view.source(rw), &layout);
    replace_with_cast(rw, view, precise.result(rw))
}

/// A view of a contiguous memref with the shape that another memref holds.
#[op(
    name = "memref.reshape",
    format = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)",
    result_name = "reshape"
)]
pub struct Reshape {
    #[operand]
    source: AnyRankedOrUnrankedMemRef,
    #[operand(reads)]
    shape: Flat,
    #[result]
    result: AnyRankedOrUnrankedMemRef,
}

fn verify_identity_layouts(ir: &Ir, op: Op, types: [Type; 2]) -> VerifyResult {
    match types.into_iter().find(|&ty| !has_identity_layout(ty)) {
        Some(ty) => Err(op.error(ir, format_args!("expects '{ty}' to have the identity layout"))),
        None => Ok(()),
    }
}

impl Verify for Reshape {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (source, shape, result) =
            (self.source(ir).ty(ir), self.shape(ir).ty(ir), self.result(ir).ty(ir));
        let size = shape.element_type();
        ensure!(
            size.is_signless_integer() || size.is_index(),
            self,
            ir,
            "expects a shape of integers, but got '{shape}'"
        );
        ensure!(
            source.element_type() == result.element_type(),
            self,
            ir,
            "expects the source and the result to have the same element type"
        );
        verify_identity_layouts(ir, **self, [source, result])?;
        let length_matches = result.rank().is_none_or(|rank| shape_of(shape) == [rank as i64]);
        ensure!(
            length_matches,
            self,
            ir,
            "length of shape operand differs from the result's memref rank"
        );
        Ok(())
    }
}

/// A view of a buffer of bytes as contiguous elements of any type.
#[op(
    name = "memref.view",
    format = "$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)",
    traits(Pure),
    result_name = "view"
)]
pub struct View {
    #[operand]
    source: Flat,
    /// Where the view starts.
    #[operand]
    byte_shift: Index,
    /// One size for each dynamic dimension of the result.
    #[operand]
    sizes: Vec<Index>,
    #[result]
    result: AnyMemRef,
}

impl Verify for View {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (source, result) = (self.source(ir).ty(ir), self.result(ir).ty(ir));
        ensure!(
            source.element_type() == Type::integer(8),
            self,
            ir,
            "expects a source of 'i8' elements, but got '{source}'"
        );
        verify_identity_layouts(ir, **self, [source, result])?;
        verify_same_space(ir, **self, source, result)?;
        verify_dynamic_sizes(ir, **self, self.sizes(ir))
    }
}

impl Fold for View {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let (source, ty) = (self.source(rw), self.result(rw).ty(rw));
        let is_whole = source.ty(rw) == ty
            && ty.has_static_shape()
            && self.byte_shift(rw).constant_int(rw) == Some(0);
        is_whole.then_some(source).into()
    }
}

/// Moves the constant sizes of a view into its type.
#[pattern(canonicalizes)]
fn make_view_static(view: View, rw: &mut Rewriter) -> Matched {
    let (ty, sizes) = fold_sizes(rw, view.result(rw).ty(rw), view.sizes(rw))
        .ok_or("no size operand is a constant")?;
    let precise = View::create(rw, view.source(rw), view.byte_shift(rw), &sizes, ty);
    replace_with_cast(rw, view, precise.result(rw))
}

/// Views an allocation itself, in place of a cast of it.
#[pattern(canonicalizes)]
fn view_allocation_before_cast(view: View, rw: &mut Rewriter) -> Matched {
    let source = input_of::<Cast>(rw, view.source(rw)).ok_or("its source is no cast")?;
    require!(source.defined_by::<Alloc>(rw).is_some(), "the cast is not of an allocation");
    require!(has_identity_layout(source.ty(rw)), "the allocation has a layout");
    view.set_source(rw, source);
    Ok(())
}

/// A view with the dimensions in another order.
#[op(name = "memref.transpose", custom_syntax, traits(Pure), result_name = "transpose")]
pub struct Transpose {
    #[operand]
    source: StridedMemRef,
    /// Gives, for each dimension of the result, the dimension of the source.
    #[attr]
    permutation: AffineMap,
    #[result]
    result: StridedMemRef,
}

impl Transpose {
    /// The type of a memref of type `source` after `permutation`, if that is one of its dimensions.
    pub fn infer_type(source: Type, permutation: AffineMap) -> Option<Type> {
        let (strides, offset) = source.strides_and_offset()?;
        if !permutation.is_permutation() || permutation.num_dims() != strides.len() {
            return None;
        }
        let dims = permutation.results().iter().filter_map(|result| result.as_dim());
        let (shape, strides): (Vec<i64>, Vec<i64>) =
            dims.map(|dim| (shape_of(source)[dim], strides[dim])).unzip();
        Some(strided_like(source, &shape, &strides, offset))
    }
}

impl Syntax for Transpose {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let source = p.parse_operand()?;
        state.set(Self::PERMUTATION_ATTR, p.parse_affine_map()?);
        p.parse_attr_dict(state)?;
        let ty = p.parse_colon_type()?;
        state.operands.push(p.resolve(source, ty)?);
        p.expect_keyword("to")?;
        state.result_types.push(p.parse_type()?);
        Ok(())
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        p.write(" ");
        p.print_value(self.source(ir));
        write!(p, " {}", self.permutation(ir));
        p.print_attr_dict(**self, &["permutation"]);
        p.write(" : ");
        p.print_value_types([self.source(ir)]);
        p.write(" to ");
        p.print_value_types([self.result(ir)]);
    }
}

impl Verify for Transpose {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (source, result) = (self.source(ir).ty(ir), self.result(ir).ty(ir));
        let Some(wanted) = Self::infer_type(source, self.permutation(ir)) else {
            return Err(self.error(ir, "expected a permutation map of the same rank as the input"));
        };
        verify_same_storage(ir, **self, source, result)?;
        ensure!(
            static_entries(result) == static_entries(wanted),
            self,
            ir,
            "result type '{result}' is not equivalent to the canonical transposed input type '{wanted}'"
        );
        Ok(())
    }
}

impl Fold for Transpose {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let (source, permutation) = (self.source(rw), self.permutation(rw));
        if permutation.is_identity() && source.ty(rw) == self.result(rw).ty(rw) {
            return source.into();
        }
        let Some(inner) = source.defined_by::<Self>(rw) else { return FoldResult::Unchanged };
        let (original, composed) = (inner.source(rw), permutation.compose(inner.permutation(rw)));
        self.set_permutation(rw, composed);
        self.set_source(rw, original);
        FoldResult::InPlace
    }
}
