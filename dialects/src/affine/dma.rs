//! Asynchronous copies between buffers.
//!
//! These ops keep their maps among the discardable attributes, as upstream does, and the maps decide
//! how the operands divide.

use transform_ir::prelude::*;

use super::ValueMap;
use super::memory::{cast_source, verify_access};
use super::syntax::{self, Access};

/// How one of the two ops is laid out: accesses, followed by counts.
struct Layout {
    /// The attribute that holds each access's map, and what the op does to that buffer.
    accesses: &'static [(&'static str, Effect)],
    /// How many counts there may be.
    counts: &'static [usize],
}

const START: Layout = Layout {
    accesses: &[("src_map", Effect::Read), ("dst_map", Effect::Write), ("tag_map", Effect::Read)],
    counts: &[1, 3],
};
const WAIT: Layout = Layout { accesses: &[("tag_map", Effect::Read)], counts: &[1] };

/// A buffer, the map of its subscripts, and the map's inputs.
type Subscripted<'ir> = (Value, AffineMap, &'ir [Value]);

impl Layout {
    /// Divides the operands into accesses and counts.
    fn split<'ir>(&self, op: Op, ir: &'ir Ir) -> Option<(Vec<Subscripted<'ir>>, &'ir [Value])> {
        let mut rest = op.operands(ir);
        let access = |(name, _): &(&str, Effect)| {
            let map = op.attr(ir, name)?.as_affine_map()?;
            Some((*rest.split_off_first()?, map, rest.split_off(..map.num_inputs())?))
        };
        Some((self.accesses.iter().map(access).collect::<Option<_>>()?, rest))
    }

    fn parse(&self, p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let mut accesses = Vec::new();
        for _ in self.accesses {
            accesses.push(Access::parse(p)?);
            p.expect(",")?;
        }
        let counts = p.parse_operands()?;
        p.expect(":")?;
        let types = p.parse_type_list()?;
        if types.len() != accesses.len() {
            return Err(p.op_error(format!("needs {} types", accesses.len())));
        }
        for ((access, ty), (name, _)) in accesses.into_iter().zip(types).zip(self.accesses) {
            access.add_to(p, state, ty, name)?;
        }
        state.operands.extend(p.resolve_each(&counts, Type::index())?);
        Ok(())
    }

    fn print(&self, op: Op, p: &mut OpPrinter) {
        let (accesses, counts) = self.split(op, p.ir()).expect("the verifier divided the operands");
        p.write(" ");
        for &(memref, map, inputs) in &accesses {
            syntax::print_access(p, memref, map, inputs);
            p.write(", ");
        }
        p.print_values(counts);
        p.write(" : ");
        p.print_value_types(accesses.iter().map(|access| access.0).collect::<Vec<_>>());
    }

    fn verify(&self, op: Op, ir: &Ir) -> VerifyResult {
        let split = self.split(op, ir).filter(|(_, counts)| self.counts.contains(&counts.len()));
        let (accesses, counts) =
            split.ok_or_else(|| op.error(ir, "has operands that do not fit its maps"))?;
        ensure!(
            counts.iter().all(|count| count.ty(ir).is_index()),
            op,
            ir,
            "needs counts of type 'index'"
        );
        accesses
            .into_iter()
            .try_for_each(|(memref, map, inputs)| verify_access(op, ir, memref, map, inputs))
    }

    fn effects(&self, op: Op, ir: &Ir, add: &mut dyn FnMut(Effect, Option<Value>)) {
        let accesses = self.split(op, ir).into_iter().flat_map(|(accesses, _)| accesses);
        for ((memref, ..), &(_, effect)) in accesses.zip(self.accesses) {
            add(effect, Some(memref));
        }
    }
}

/// One end of an asynchronous copy.
#[op(custom_syntax, no_create)]
#[members(
    /// Starts copying elements from one buffer to another, and signals a tag when done.
    DmaStart(name = "affine.dma_start", layout = START),
    /// Waits for the copy that signals a tag. No effects are declared, so nothing moves across it.
    DmaWait(name = "affine.dma_wait", layout = WAIT),
)]
pub struct Dma {
    /// Each buffer with the inputs of its map, and then the counts.
    #[operand]
    inputs: Vec<AnyType>,
    #[constant]
    layout: Layout,
}

impl Syntax for Dma {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        Self::layout_of(state.name).parse(p, state)
    }

    fn print(&self, p: &mut OpPrinter) {
        self.layout().print(**self, p);
    }
}

impl Verify for Dma {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        self.layout().verify(**self, ir)
    }
}

impl Fold for Dma {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let uncast = |&input: &Value| cast_source(rw, input).unwrap_or(input);
        let inputs: Vec<Value> = self.inputs(rw).iter().map(uncast).collect();
        if inputs == self.inputs(rw) {
            return FoldResult::Unchanged;
        }
        self.set_inputs(rw, &inputs);
        FoldResult::InPlace
    }
}

impl MemoryEffects for DmaStart {
    fn effects(&self, ir: &Ir, add: &mut dyn FnMut(Effect, Option<Value>)) {
        START.effects(**self, ir, add);
    }
}

impl Layout {
    fn accesses_and_counts(&self, op: Op, ir: &Ir) -> (Vec<(Value, ValueMap)>, Vec<Value>) {
        let (accesses, counts) = self.split(op, ir).expect("the verifier divided the operands");
        let access = |(buffer, map, inputs)| (buffer, ValueMap::new(map, inputs));
        (accesses.into_iter().map(access).collect(), counts.to_vec())
    }
}

impl DmaStart {
    /// The source, the destination and the tag with their subscripts; then the number of elements and,
    /// if there is one, the stride with its number of elements.
    pub fn accesses_and_counts(self, ir: &Ir) -> (Vec<(Value, ValueMap)>, Vec<Value>) {
        START.accesses_and_counts(*self, ir)
    }
}

impl DmaWait {
    /// The tag with its subscripts, and the number of elements.
    pub fn accesses_and_counts(self, ir: &Ir) -> (Vec<(Value, ValueMap)>, Vec<Value>) {
        WAIT.accesses_and_counts(*self, ir)
    }
}
