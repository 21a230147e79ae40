//! Reads and writes of memrefs.

use transform_ir::prelude::*;

use super::types::{shape_of, verify_alignment};
use super::{Cast, fold_casts, source_of_erasing_cast};
use crate::slice::may_have_same_shape;

pub(super) fn element_of(memref: Type) -> Option<Type> {
    memref.is_memref().then(|| memref.element_type())
}

/// Checks that there is one index for each dimension of `memref`.
pub(super) fn verify_indices(ir: &Ir, op: Op, memref: Value, indices: &[Value]) -> VerifyResult {
    let (rank, found) = (shape_of(memref.ty(ir)).len(), indices.len());
    ensure!(rank == found, op, ir, "incorrect number of indices, expected {rank} but got {found}");
    Ok(())
}

/// Parses `%memref[%i, %j]`.
pub(super) fn parse_element(p: &mut OpParser) -> ParseResult<(Operand, Vec<Operand>)> {
    Ok((p.parse_operand()?, p.parse_delimited_operands("[", "]")?))
}

/// Adds what [`parse_element`] read to the operands, now that the memref's type is known.
pub(super) fn resolve_element(
    p: &mut OpParser,
    state: &mut OpState,
    (memref, indices): &(Operand, Vec<Operand>),
    ty: Type,
) -> ParseResult {
    state.operands.push(p.resolve(*memref, ty)?);
    state.operands.extend(p.resolve_each(indices, Type::index())?);
    Ok(())
}

/// Prints ` %memref[%i, %j]`.
pub(super) fn print_element(p: &mut OpPrinter, memref: Value, indices: &[Value]) {
    p.write(" ");
    p.print_value(memref);
    p.write("[");
    p.print_values(indices);
    p.write("]");
}

/// Reads one element.
#[op(
    name = "memref.load",
    format = "$memref `[` $indices `]` attr-dict `:` type($memref)",
    derived_type(result = memref => element_of)
)]
pub struct Load {
    #[operand(reads)]
    memref: AnyMemRef,
    #[operand]
    indices: Vec<Index>,
    /// Hints that the element will not be needed again soon.
    #[attr(default, optional)]
    nontemporal: Bool,
    /// The alignment of the element, in bytes.
    #[attr]
    alignment: Option<i64>,
    #[result]
    result: AnyType,
}

/// Writes one element.
#[op(
    name = "memref.store",
    format = "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)",
    derived_type(value = memref => element_of)
)]
pub struct Store {
    #[operand]
    value: AnyType,
    #[operand(writes)]
    memref: AnyMemRef,
    #[operand]
    indices: Vec<Index>,
    /// Hints that the element will not be needed again soon.
    #[attr(default, optional)]
    nontemporal: Bool,
    /// The alignment of the element, in bytes.
    #[attr]
    alignment: Option<i64>,
}

#[for_ops(Load, Store)]
impl Verify for Self {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_alignment(ir, **self, self.alignment(ir))?;
        verify_indices(ir, **self, self.memref(ir), self.indices(ir))
    }
}

#[for_ops(Load, Store, Prefetch)]
impl Fold for Self {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        fold_casts(rw, [self.memref_use(rw)])
    }
}

/// Copies every element to a memref of the same shape.
#[op(
    name = "memref.copy",
    format = "$source `,` $target attr-dict `:` type($source) `to` type($target)"
)]
pub struct CopyOp {
    #[operand(reads)]
    source: AnyRankedOrUnrankedMemRef,
    #[operand(writes)]
    target: AnyRankedOrUnrankedMemRef,
}

impl Verify for CopyOp {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (source, target) = (self.source(ir).ty(ir), self.target(ir).ty(ir));
        ensure!(
            source.element_type() == target.element_type(),
            self,
            ir,
            "requires the same element type for all operands"
        );
        ensure!(
            may_have_same_shape(source, target),
            self,
            ir,
            "requires the same shape for all operands"
        );
        Ok(())
    }
}

/// A copy of nothing, or of a buffer onto itself, does nothing.
#[pattern(canonicalizes)]
fn erase_idle_copy(copy: CopyOp, rw: &mut Rewriter) -> Matched {
    let (source, target) = (copy.source(rw), copy.target(rw));
    let is_empty = [source, target].iter().any(|side| shape_of(side.ty(rw)).contains(&0));
    require!(is_empty || source == target, "it may change its target");
    rw.erase_op(copy);
    Ok(())
}

/// A copy can do without a cast that asserts no size.
#[pattern(canonicalizes)]
fn copy_before_cast(copy: CopyOp, rw: &mut Rewriter) -> Matched {
    let uncast = |(slot, other): (Use, Value)| {
        let operand = slot.value(rw);
        let source = operand.defined_by::<Cast>(rw)?.source(rw);
        let is_redundant = source.ty(rw).shape() == operand.ty(rw).shape()
            || source_of_erasing_cast(rw, operand).is_some();
        (is_redundant && may_have_same_shape(source.ty(rw), other.ty(rw))).then_some((slot, source))
    };
    let sides = [(copy.source_use(rw), copy.target(rw)), (copy.target_use(rw), copy.source(rw))];
    let (slot, source) =
        sides.into_iter().find_map(uncast).ok_or("neither side is a needless cast")?;
    rw.set_use(slot, source);
    Ok(())
}

/// Asks for an element to be brought into a cache.
#[op(name = "memref.prefetch", custom_syntax)]
pub struct Prefetch {
    #[operand(writes)]
    memref: AnyMemRef,
    #[operand]
    indices: Vec<Index>,
    /// Whether the element is about to be written, not read.
    #[attr(name = "isWrite")]
    is_write: Bool,
    /// How long to keep it, from 0 (not at all) to 3.
    #[attr(name = "localityHint")]
    locality_hint: i32,
    /// Whether it is data, not instructions.
    #[attr(name = "isDataCache")]
    is_data_cache: Bool,
}

/// Parses `, keyword` and tells whether it is the second of `choices`.
fn parse_choice(p: &mut OpParser, what: &str, [no, yes]: [&str; 2]) -> ParseResult<bool> {
    p.expect(",")?;
    let keyword = p.parse_keyword()?;
    if keyword != no && keyword != yes {
        return Err(p.op_error(format_args!("{what} has to be '{no}' or '{yes}'")));
    }
    Ok(keyword == yes)
}

impl Syntax for Prefetch {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let element = parse_element(p)?;
        state.set(Self::IS_WRITE_ATTR, parse_choice(p, "rw specifier", ["read", "write"])?);
        p.expect(",")?;
        p.expect_keyword("locality")?;
        p.expect("<")?;
        state.set_attr(Self::LOCALITY_HINT_ATTR.name(), p.parse_attribute_of_type(Type::i32())?);
        p.expect(">")?;
        state.set(Self::IS_DATA_CACHE_ATTR, parse_choice(p, "cache type", ["instr", "data"])?);
        p.parse_attr_dict(state)?;
        let ty = p.parse_colon_type()?;
        resolve_element(p, state, &element, ty)
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        print_element(p, self.memref(ir), self.indices(ir));
        let access = if self.is_write(ir).0 { "write" } else { "read" };
        let cache = if self.is_data_cache(ir).0 { "data" } else { "instr" };
        write!(p, ", {access}, locality<{}>, {cache}", self.locality_hint(ir));
        p.print_attr_dict(**self, &["isWrite", "localityHint", "isDataCache"]);
        p.write(" : ");
        p.print_value_types([self.memref(ir)]);
    }
}

impl Verify for Prefetch {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let locality = self.locality_hint(ir);
        ensure!(
            (0..=3).contains(&locality),
            self,
            ir,
            "locality must be from 0 to 3, but is {locality}"
        );
        verify_indices(ir, **self, self.memref(ir), self.indices(ir))
    }
}
