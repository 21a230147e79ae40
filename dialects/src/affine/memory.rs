//! Memory accesses with affine subscripts.

use transform_ir::prelude::*;

use super::apply::IS_SIMPLE;
use super::loop_bounds::simplify_with_loop_bounds;
use super::syntax::{self, Access};
use super::{ValueMap, validity};
use crate::interfaces::{ViewLike, Viewed};

type_constraint!(pub RankedVector, "vector of any type values with at least one dimension", |ty| ty.is_vector()
    && ty.rank() != Some(0));

/// Reads `attr-dict : memref-type`, then `, vector-type` for a vector access. Returns the memref's
/// type and that of the value moved.
fn parse_types(
    p: &mut OpParser,
    state: &mut OpState,
    is_vector: bool,
) -> ParseResult<(Type, Type)> {
    p.parse_attr_dict(state)?;
    let memref = p.parse_colon_type()?;
    if !is_vector {
        return Ok((memref, memref.element_type()));
    }
    p.expect(",")?;
    Ok((memref, p.parse_type()?))
}

fn print_types(p: &mut OpPrinter, op: Op, values: &[Value]) {
    p.print_attr_dict(op, &["map", "isWrite", "localityHint", "isDataCache"]);
    p.write(" : ");
    p.print_value_types(values);
}

/// Checks that there is one valid subscript for each dimension of the memref.
pub(super) fn verify_access(
    op: Op,
    ir: &Ir,
    memref: Value,
    map: AffineMap,
    inputs: &[Value],
) -> VerifyResult {
    let (ty, count) = (memref.ty(ir), map.results().len());
    ensure!(
        ty.is_ranked_memref() && ty.rank() == Some(count),
        op,
        ir,
        "has {count} subscripts for '{ty}'"
    );
    validity::verify_operands(op, ir, map, inputs)
}

fn verify_element(op: Op, ir: &Ir, memref: Value, value: Value, is_vector: bool) -> VerifyResult {
    let (expected, ty) = (memref.ty(ir).element_type(), value.ty(ir));
    let element = if is_vector { ty.element_type() } else { ty };
    ensure!(element == expected, op, ir, "moves '{element}', but the memref holds '{expected}'");
    Ok(())
}

/// The ranked buffer of which `buffer` only changes the type, in the same memory space.
pub(super) fn cast_source(ir: &Ir, buffer: Value) -> Option<Value> {
    let cast = buffer.defining_op(ir).filter(|op| op.has_trait(ir, Trait::CastLike))?;
    let Viewed::Same(source) = cast.interface::<dyn ViewLike>(ir)?.viewed(ir, buffer) else {
        return None;
    };
    let ty = source.ty(ir);
    (ty.is_ranked_memref() && ty.memory_space() == buffer.ty(ir).memory_space()).then_some(source)
}

/// Reads one element of a buffer.
#[op(name = "affine.load", custom_syntax)]
pub struct Load {
    /// The buffer read.
    #[operand(reads)]
    memref: AnyMemRef,
    /// The inputs of the map.
    #[operand]
    inputs: Vec<Index>,
    /// Gives the subscripts.
    #[attr]
    map: AffineMap,
    /// What was read.
    #[result]
    value: AnyType,
}

/// Writes one element of a buffer.
#[op(name = "affine.store", custom_syntax)]
pub struct Store {
    /// What is written.
    #[operand]
    value: AnyType,
    /// The buffer written.
    #[operand(writes)]
    memref: AnyMemRef,
    /// The inputs of the map.
    #[operand]
    inputs: Vec<Index>,
    /// Gives the subscripts.
    #[attr]
    map: AffineMap,
}

/// Reads a block of elements of a buffer, starting at the subscripts.
#[op(name = "affine.vector_load", custom_syntax)]
pub struct VectorLoad {
    /// The buffer read.
    #[operand(reads)]
    memref: AnyMemRef,
    /// The inputs of the map.
    #[operand]
    inputs: Vec<Index>,
    /// Gives the subscripts.
    #[attr]
    map: AffineMap,
    /// What was read.
    #[result]
    value: RankedVector,
}

/// Writes a block of elements of a buffer, starting at the subscripts.
#[op(name = "affine.vector_store", custom_syntax)]
pub struct VectorStore {
    /// What is written.
    #[operand]
    value: RankedVector,
    /// The buffer written.
    #[operand(writes)]
    memref: AnyMemRef,
    /// The inputs of the map.
    #[operand]
    inputs: Vec<Index>,
    /// Gives the subscripts.
    #[attr]
    map: AffineMap,
}

/// Whether the op called `name` moves a block of elements.
fn moves_vector(name: OpName) -> bool {
    name == VectorLoad::op_name() || name == VectorStore::op_name()
}

#[for_ops(Load, VectorLoad)]
impl Syntax for Self {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let access = Access::parse(p)?;
        let (memref, value) = parse_types(p, state, moves_vector(Self::op_name()))?;
        state.result_types.push(value);
        access.add_to(p, state, memref, Self::MAP_ATTR.name())
    }

    fn print(&self, p: &mut OpPrinter) {
        p.write(" ");
        self.print_access(p);
    }
}

#[for_ops(Store, VectorStore)]
impl Syntax for Self {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let value = p.parse_operand()?;
        p.expect(",")?;
        let access = Access::parse(p)?;
        let (memref, value_type) = parse_types(p, state, moves_vector(Self::op_name()))?;
        state.operands.push(p.resolve(value, value_type)?);
        access.add_to(p, state, memref, Self::MAP_ATTR.name())
    }

    fn print(&self, p: &mut OpPrinter) {
        p.write(" ");
        p.print_value(self.value(p.ir()));
        p.write(", ");
        self.print_access(p);
    }
}

#[for_ops(Load, Store, VectorLoad, VectorStore)]
impl Self {
    fn print_access(self, p: &mut OpPrinter) {
        let ir = p.ir();
        syntax::print_access(p, self.memref(ir), self.map(ir), self.inputs(ir));
        let typed = [self.memref(ir), self.value(ir)];
        print_types(p, *self, if moves_vector(Self::op_name()) { &typed } else { &typed[..1] });
    }
}

#[for_ops(Load, Store, VectorLoad, VectorStore)]
impl Verify for Self {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_element(**self, ir, self.memref(ir), self.value(ir), moves_vector(Self::op_name()))?;
        verify_access(**self, ir, self.memref(ir), self.map(ir), self.inputs(ir))
    }
}

#[for_ops(Load, Store, Prefetch)]
impl Fold for Self {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let Some(source) = cast_source(rw, self.memref(rw)) else { return FoldResult::Unchanged };
        self.set_memref(rw, source);
        FoldResult::InPlace
    }
}

/// An op with affine subscripts.
trait Subscripted: Copy {
    fn subscripts(self, ir: &Ir) -> ValueMap;
    fn set_subscripts(self, rw: &mut Rewriter, subscripts: &ValueMap);
}

#[for_ops(Load, Store, VectorLoad, VectorStore, Prefetch)]
impl Subscripted for Self {
    fn subscripts(self, ir: &Ir) -> ValueMap {
        ValueMap::new(self.map(ir), self.inputs(ir))
    }

    fn set_subscripts(self, rw: &mut Rewriter, subscripts: &ValueMap) {
        self.set_map(rw, subscripts.map);
        self.set_inputs(rw, &subscripts.operands);
    }
}

/// Writes constants, and the ops that compute its inputs, into the map of an access, and simplifies that.
#[pattern(canonicalizes, on(Load, Store, VectorLoad, VectorStore, Prefetch))]
fn simplify_subscripts<T: Subscripted>(access: T, rw: &mut Rewriter) -> Matched {
    let old = access.subscripts(rw);
    let new = simplify_with_loop_bounds(&old.simplify(rw), rw);
    require!(new != old, "{IS_SIMPLE}");
    access.set_subscripts(rw, &new);
    Ok(())
}

/// Hints that an element of a buffer will soon be needed.
#[op(name = "affine.prefetch", custom_syntax)]
pub struct Prefetch {
    /// The buffer.
    #[operand]
    memref: AnyMemRef,
    /// The inputs of the map.
    #[operand]
    inputs: Vec<Index>,
    /// Whether the element will be written rather than read.
    #[attr(name = "isWrite")]
    is_write: Bool,
    /// How long to keep it in the cache, from 0 to 3.
    #[attr(name = "localityHint")]
    locality_hint: i32,
    /// Whether it is data rather than code.
    #[attr(name = "isDataCache")]
    is_data_cache: Bool,
    /// Gives the subscripts.
    #[attr]
    map: AffineMap,
}

/// Reads `, yes` or `, no`.
fn parse_choice(p: &mut OpParser, yes: &str, no: &str) -> ParseResult<bool> {
    p.expect(",")?;
    let is_yes = p.eat_keyword(yes);
    if !is_yes && !p.eat_keyword(no) {
        return Err(p.error(format!("expected '{yes}' or '{no}'")));
    }
    Ok(is_yes)
}

impl Syntax for Prefetch {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let access = Access::parse(p)?;
        state.set(Self::IS_WRITE_ATTR, parse_choice(p, "write", "read")?);
        p.expect(",")?;
        p.expect_keyword("locality")?;
        p.expect("<")?;
        state.set_attr(Self::LOCALITY_HINT_ATTR.name(), p.parse_attribute_of_type(Type::i32())?);
        p.expect(">")?;
        state.set(Self::IS_DATA_CACHE_ATTR, parse_choice(p, "data", "instr")?);
        let (memref, _) = parse_types(p, state, false)?;
        access.add_to(p, state, memref, Self::MAP_ATTR.name())
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        p.write(" ");
        syntax::print_access(p, self.memref(ir), self.map(ir), self.inputs(ir));
        let access = if self.is_write(ir).0 { "write" } else { "read" };
        let cache = if self.is_data_cache(ir).0 { "data" } else { "instr" };
        write!(p, ", {access}, locality<{}>, {cache}", self.locality_hint(ir));
        print_types(p, **self, &[self.memref(ir)]);
    }
}

impl Verify for Prefetch {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        ensure!(
            (0..=3).contains(&self.locality_hint(ir)),
            self,
            ir,
            "needs a locality from 0 to 3"
        );
        verify_access(**self, ir, self.memref(ir), self.map(ir), self.inputs(ir))
    }
}
