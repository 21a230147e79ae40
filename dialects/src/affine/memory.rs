//! Memory accesses with affine subscripts.

use transform_ir::prelude::*;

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
fn cast_source(ir: &Ir, buffer: Value) -> Option<Value> {
    let cast = buffer.defining_op(ir).filter(|op| op.has_trait(ir, Trait::CastLike))?;
    let Viewed::Same(source) = cast.interface::<dyn ViewLike>(ir)?.viewed(ir, buffer) else {
        return None;
    };
    let ty = source.ty(ir);
    (ty.is_ranked_memref() && ty.memory_space() == buffer.ty(ir).memory_space()).then_some(source)
}

/// Simplifies the subscripts, which follow the operand number `memref`, and looks through a cast of that.
fn simplify_access(rw: &mut Rewriter, op: Op, memref: usize, map: AffineMap) -> bool {
    let mut operands = op.operands(rw).to_vec();
    let old = ValueMap { map, operands: operands.split_off(memref + 1) };
    let new = super::loop_bounds::simplify_with_loop_bounds(&old.simplify(rw), rw);
    let source = cast_source(rw, operands[memref]);
    if new == old && source.is_none() {
        return false;
    }
    operands[memref] = source.unwrap_or(operands[memref]);
    operands.extend(new.operands);
    rw.set_operands(op, &operands);
    rw.set_attr(op, "map", Attr::affine_map(new.map));
    true
}

/// Declares a load and the matching store.
macro_rules! accesses {
    ($(#[$load_doc:meta])* $load:ident = $load_name:tt, $(#[$store_doc:meta])* $store:ident = $store_name:tt, $value:ident, is_vector = $is_vector:tt) => {
        $(#[$load_doc])*
        #[op(name = $load_name, custom_syntax)]
        pub struct $load {
            /// The buffer read.
            #[operand(reads)] memref: AnyMemRef,
            /// The inputs of the map.
            #[operand] inputs: Vec<Index>,
            /// Gives the subscripts.
            #[attr] map: AffineMap,
            /// What was read.
            #[result] value: $value,
        }

        $(#[$store_doc])*
        #[op(name = $store_name, custom_syntax)]
        pub struct $store {
            /// What is written.
            #[operand] value: $value,
            /// The buffer written.
            #[operand(writes)] memref: AnyMemRef,
            /// The inputs of the map.
            #[operand] inputs: Vec<Index>,
            /// Gives the subscripts.
            #[attr] map: AffineMap,
        }

        impl Syntax for $load {
            fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
                let access = Access::parse(p)?;
                let (memref, value) = parse_types(p, state, $is_vector)?;
                state.result_types.push(value);
                access.add_to(p, state, memref, "map")
            }

            fn print(&self, p: &mut OpPrinter) {
                p.write(" ");
                self.print_access(p);
            }
        }

        impl Syntax for $store {
            fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
                let value = p.parse_operand()?;
                p.expect(",")?;
                let access = Access::parse(p)?;
                let (memref, value_type) = parse_types(p, state, $is_vector)?;
                state.operands.push(p.resolve(value, value_type)?);
                access.add_to(p, state, memref, "map")
            }

            fn print(&self, p: &mut OpPrinter) {
                p.write(" ");
                p.print_value(self.value(p.ir()));
                p.write(", ");
                self.print_access(p);
            }
        }

        accesses!(@hooks $load, 0, $is_vector);
        accesses!(@hooks $store, 1, $is_vector);
    };
    (@hooks $op:ident, $memref:tt, $is_vector:tt) => {
        impl $op {
            fn print_access(self, p: &mut OpPrinter) {
                let ir = p.ir();
                syntax::print_access(p, self.memref(ir), self.map(ir), self.inputs(ir));
                print_types(p, *self, &[self.memref(ir), self.value(ir)][..=usize::from($is_vector)]);
            }
        }

        impl Verify for $op {
            fn verify(&self, ir: &Ir) -> VerifyResult {
                verify_element(**self, ir, self.memref(ir), self.value(ir), $is_vector)?;
                verify_access(**self, ir, self.memref(ir), self.map(ir), self.inputs(ir))
            }
        }

        impl Canonicalize for $op {
            fn canonicalize(&self, rw: &mut Rewriter) -> bool {
                simplify_access(rw, **self, $memref, self.map(rw))
            }
        }
    };
}

accesses! {
    /// Reads one element of a buffer.
    Load = "affine.load",
    /// Writes one element of a buffer.
    Store = "affine.store",
    AnyType, is_vector = false
}

accesses! {
    /// Reads a block of elements of a buffer, starting at the subscripts.
    VectorLoad = "affine.vector_load",
    /// Writes a block of elements of a buffer, starting at the subscripts.
    VectorStore = "affine.vector_store",
    RankedVector, is_vector = true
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
fn parse_choice(p: &mut OpParser, yes: &str, no: &str) -> ParseResult<Attr> {
    p.expect(",")?;
    let is_yes = p.eat_keyword(yes);
    if !is_yes && !p.eat_keyword(no) {
        return Err(p.error(format!("expected '{yes}' or '{no}'")));
    }
    Ok(Attr::bool(is_yes))
}

impl Syntax for Prefetch {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let access = Access::parse(p)?;
        state.set_attr("isWrite", parse_choice(p, "write", "read")?);
        p.expect(",")?;
        p.expect_keyword("locality")?;
        p.expect("<")?;
        state.set_attr("localityHint", p.parse_attribute_of_type(Type::i32())?);
        p.expect(">")?;
        state.set_attr("isDataCache", parse_choice(p, "data", "instr")?);
        let (memref, _) = parse_types(p, state, false)?;
        access.add_to(p, state, memref, "map")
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

impl Canonicalize for Prefetch {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        simplify_access(rw, **self, 0, self.map(rw))
    }
}
