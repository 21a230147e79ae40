//! The parallel loop over tensors.

use transform_ir::prelude::*;

use crate::destination_style::DestinationStyle;
use crate::interfaces::flow;
use crate::slice::{Slice, split_mixed_list};
use crate::{arith, tensor};

const STATIC_BOUNDS: [AttrKey<DenseI64>; 3] =
    [Forall::STATIC_LOWER_BOUNDS_ATTR, Forall::STATIC_UPPER_BOUNDS_ATTR, Forall::STATIC_STEPS_ATTR];

/// Runs its body once for each point of a box, in any order or all at once.
///
/// Each iteration may write its own part of the shared output tensors, from the terminator.
#[op(
    name = "scf.forall",
    custom_syntax,
    terminator = "scf.forall.in_parallel",
    traits(RecursiveMemoryEffects, AutomaticAllocationScope)
)]
pub struct Forall {
    /// The lower bound of each dimension.
    #[mixed(operands = "dynamic_lower_bounds", constants = "static_lower_bounds")]
    lower_bounds: Vec<OpFoldResult>,
    /// The upper bound of each dimension.
    #[mixed(operands = "dynamic_upper_bounds", constants = "static_upper_bounds")]
    upper_bounds: Vec<OpFoldResult>,
    /// The step of each dimension.
    #[mixed(operands = "dynamic_steps", constants = "static_steps")]
    steps: Vec<OpFoldResult>,
    /// The initial contents of the results.
    #[operand]
    outputs: Vec<RankedTensor>,
    /// Each lower bound, or [`DYNAMIC`].
    #[attr(name = "staticLowerBound")]
    static_lower_bounds: DenseI64,
    /// Each upper bound, or [`DYNAMIC`].
    #[attr(name = "staticUpperBound")]
    static_upper_bounds: DenseI64,
    /// Each step, or [`DYNAMIC`].
    #[attr(name = "staticStep")]
    static_steps: DenseI64,
    /// The hardware dimension that runs each loop.
    #[attr]
    mapping: Option<Vec<Attr>>,
    /// The outputs after all iterations.
    #[result(like = outputs)]
    updated: Vec<AnyType>,
    /// The body.
    #[region]
    body_region: Region,
}

/// Sets the operands and static bounds of a `scf.forall`.
fn add_bounds(state: &mut OpState, bounds: [&[OpFoldResult]; 3], outputs: &[Value]) {
    let split = bounds.map(split_mixed_list);
    for (key, (statics, _)) in STATIC_BOUNDS.into_iter().zip(&split) {
        state.set(key, statics);
    }
    state.set_operand_fields(&[&split[0].1, &split[1].1, &split[2].1, outputs]);
}

/// Changes the lower bounds, upper bounds and steps.
pub(super) fn set_bounds(
    rw: &mut Rewriter,
    op: Forall,
    [lower, upper, steps]: &[Vec<OpFoldResult>; 3],
) {
    op.set_lower_bounds(rw, lower);
    op.set_upper_bounds(rw, upper);
    op.set_steps(rw, steps);
}

/// The number of iterations of each dimension, where it is known.
pub(crate) fn trip_counts(
    [lower, upper, steps]: &[Vec<OpFoldResult>; 3],
    ir: &Ir,
) -> Vec<Option<u64>> {
    let trips = |dim: usize| {
        if lower[dim] == upper[dim] {
            return Some(0);
        }
        let (lower, upper) = (lower[dim].constant_int(ir)?, upper[dim].constant_int(ir)?);
        let step = steps[dim].constant_int(ir).filter(|&step| step > 0)?;
        Some(upper.max(lower).abs_diff(lower).div_ceil(step.unsigned_abs()))
    };
    (0..steps.len()).map(trips).collect()
}

impl Forall {
    /// The `mapping` as one attribute, which is how the builders take it.
    pub fn mapping_attr(self, ir: &Ir) -> Option<Attr> {
        self.mapping(ir).map(|mapping| Attr::array(&mapping))
    }

    /// Creates a loop whose body holds only an empty [`InParallel`].
    ///
    /// `mapping` is an array attribute with one entry for each dimension.
    pub fn build(
        rw: &mut Rewriter,
        lower: &[OpFoldResult],
        upper: &[OpFoldResult],
        steps: &[OpFoldResult],
        outputs: &[Value],
        mapping: Option<Attr>,
    ) -> Self {
        let op = Self::create_unfilled(rw, lower, upper, steps, outputs);
        op.set_mapping(rw, mapping.and_then(Vec::<Attr>::from_attr));
        let types = [vec![Type::index(); upper.len()], op.result_types(rw)].concat();
        let region = op.body_region(rw);
        let body = rw.append_block(region, &types);
        rw.at(InsertPoint::End(body), InParallel::build);
        op
    }

    /// Creates a loop whose body `fill` makes from the induction variables and the shared outputs. It
    /// returns, for each output, the tensor that the iteration writes and where.
    pub fn build_with(
        rw: &mut Rewriter,
        lower: &[OpFoldResult],
        upper: &[OpFoldResult],
        steps: &[OpFoldResult],
        outputs: &[Value],
        fill: impl FnOnce(&mut Rewriter, &[Value], &[Value]) -> Vec<(Value, Slice)>,
    ) -> Self {
        let op = Self::build(rw, lower, upper, steps, outputs, None);
        let arguments = op.body(rw).arguments(rw).to_vec();
        let (counters, shared) = arguments.split_at(upper.len());
        let end = op.terminator(rw);
        let writes = rw.at(InsertPoint::Before(*end), |rw| fill(rw, counters, shared));
        let point = InsertPoint::End(end.body(rw));
        rw.at(point, |rw| {
            for ((part, slice), &output) in writes.iter().zip(shared) {
                tensor::ParallelInsertSlice::build(rw, *part, output, slice);
            }
        });
        op
    }

    /// Creates a loop that counts from zero in steps of one.
    pub fn build_normalized(
        rw: &mut Rewriter,
        upper: &[OpFoldResult],
        outputs: &[Value],
        mapping: Option<Attr>,
    ) -> Self {
        let [lower, steps] = [0, 1].map(|bound| vec![OpFoldResult::index(bound); upper.len()]);
        Self::build(rw, &lower, upper, &steps, outputs, mapping)
    }

    /// The number of induction variables.
    pub fn rank(self, ir: &Ir) -> usize {
        self.static_upper_bounds(ir).len()
    }

    /// Whether every dimension counts from zero in steps of one.
    pub fn is_normalized(self, ir: &Ir) -> bool {
        let all = |bounds: Vec<OpFoldResult>, expected| {
            bounds.iter().all(|bound| bound.constant_int(ir) == Some(expected))
        };
        all(self.lower_bounds(ir), 0) && all(self.steps(ir), 1)
    }

    /// The loop's one block.
    pub fn body(self, ir: &Ir) -> Block {
        flow::entry_block(*self, ir, 0)
    }

    /// The counters, as the body sees them.
    pub fn induction_variables(self, ir: &Ir) -> &[Value] {
        &self.body(ir).arguments(ir)[..self.rank(ir)]
    }

    /// The block arguments that stand for the outputs.
    pub fn iter_args(self, ir: &Ir) -> &[Value] {
        &self.body(ir).arguments(ir)[self.rank(ir)..]
    }

    /// The op that ends the body and writes the outputs.
    pub fn terminator(self, ir: &Ir) -> InParallel {
        InParallel::from_op_unchecked(flow::terminator(self.body(ir), ir))
    }

    /// Replaces the loop with its first iteration, unless that writes an output with an unknown op.
    pub(crate) fn inline_first_iteration(self, rw: &mut Rewriter) -> bool {
        let end = self.terminator(rw);
        let target = |write| {
            let destination = InParallel::destination(write, rw)?;
            Some((write, self.iter_args(rw).iter().position(|&output| output == destination)?))
        };
        let Some(writes) = end.body(rw).ops(rw).map(target).collect::<Option<Vec<_>>>() else {
            return false;
        };
        rw.position_before(self);
        let mut results = self.outputs(rw).to_vec();
        let mut arguments: Vec<_> =
            self.lower_bounds(rw).into_iter().map(|bound| arith::index_value(rw, bound)).collect();
        arguments.extend(&results);
        let body = self.body(rw);
        rw.inline_block(body, InsertPoint::Before(*self), &arguments);
        for (write, output) in writes {
            let write = tensor::ParallelInsertSlice::from_op_unchecked(write);
            let insert =
                tensor::InsertSlice::build(rw, write.source(rw), results[output], &write.slice(rw));
            results[output] = insert.updated(rw);
        }
        rw.erase_op(end);
        rw.replace_op(self, &results);
        true
    }
}

fn parse_bounds(p: &mut OpParser, rank: usize) -> ParseResult<Vec<OpFoldResult>> {
    let (start, bounds) = (p.position(), flow::parse_mixed_tuple(p)?);
    if bounds.len() != rank {
        return Err(
            p.error_at(start, format!("expected {rank} values, one per induction variable"))
        );
    }
    Ok(bounds)
}

impl Syntax for Forall {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let mut arguments = flow::parse_induction_variables(p)?;
        let rank = arguments.len();
        let [mut lower, mut steps] = [0, 1].map(|bound| vec![OpFoldResult::index(bound); rank]);
        let upper;
        if p.eat_keyword("in") {
            upper = parse_bounds(p, rank)?;
        } else {
            p.expect("=")?;
            lower = parse_bounds(p, rank)?;
            p.expect_keyword("to")?;
            upper = parse_bounds(p, rank)?;
            p.expect_keyword("step")?;
            steps = parse_bounds(p, rank)?;
        }
        let shared = flow::parse_carried(p, "shared_outs")?;
        add_bounds(state, [&lower, &upper, &steps], &shared.inits);
        state.result_types.extend(shared.types);
        arguments.extend(shared.arguments);
        let region = p.parse_region(&arguments)?;
        state.regions.push(region);
        p.ensure_terminator(region, InParallel::NAME);
        // The implicit terminator is made without the region that it needs.
        let rw = p.rewriter();
        let end = region.entry(rw).and_then(|body| body.last_op(rw));
        if let Some(end) = end.filter(|end| end.is::<InParallel>(rw) && end.regions(rw).is_empty())
        {
            rw.position_before(end);
            InParallel::build(rw);
            rw.erase_op(end);
        }
        p.parse_attr_dict(state)
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        flow::print_tuple(p, " ", (*self).induction_variables(ir));
        if self.is_normalized(ir) {
            flow::print_mixed_tuple(p, "in", &self.upper_bounds(ir));
        } else {
            flow::print_mixed_tuple(p, "=", &self.lower_bounds(ir));
            flow::print_mixed_tuple(p, "to", &self.upper_bounds(ir));
            flow::print_mixed_tuple(p, "step", &self.steps(ir));
        }
        let outputs = self.outputs(ir);
        flow::print_carried(p, "shared_outs", self.iter_args(ir), outputs);
        p.write(" ");
        p.print_region(self.body_region(ir), false, !outputs.is_empty());
        let [lower, upper, step] = STATIC_BOUNDS.map(AttrKey::name);
        p.print_attr_dict(**self, &[OpState::OPERAND_SEGMENTS, lower, upper, step]);
    }
}

#[attach]
impl DestinationStyle for Forall {
    fn init_range(&self, ir: &Ir) -> std::ops::Range<usize> {
        let count = self.operands(ir).len();
        count - self.outputs(ir).len()..count
    }
}

impl Verify for Forall {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        flow::verify_ends_with::<InParallel>(**self, ir, 0)?;
        let rank = self.rank(ir);
        ensure!(self.static_lower_bounds(ir).len() == rank, self, ir, "needs {rank} lower bounds");
        ensure!(self.static_steps(ir).len() == rank, self, ir, "needs {rank} steps");
        let arguments = self.body(ir).arguments(ir);
        ensure!(
            arguments.get(..rank).is_some_and(|all| all.iter().all(|one| one.ty(ir).is_index())),
            self,
            ir,
            "needs {rank} induction variables of type 'index'"
        );
        flow::verify_carried(**self, ir, self.outputs(ir), self.iter_args(ir))?;
        let mapping = self.mapping(ir).unwrap_or_default();
        if mapping.is_empty() {
            return Ok(());
        }
        let is_mask = |attr: &&Attr| attr.to_string().starts_with("#gpu.mask");
        let masks = mapping.iter().filter(is_mask).count();
        ensure!(masks <= 1, self, ir, "\"mapping\" supports at most one device masking attribute");
        ensure!(
            mapping.len() - masks == rank,
            self,
            ir,
            "mapping attribute size must match op rank"
        );
        Ok(())
    }
}

/// Ends a [`Forall`], and holds the ops that write the iteration's part of each output.
#[op(
    name = "scf.forall.in_parallel",
    custom_syntax,
    traits(Pure, Terminator, GraphRegions, NoTerminator, SingleBlock, NoRegionArguments),
    parent("scf.forall")
)]
pub struct InParallel {
    /// The writes.
    #[region]
    body_region: Region,
}

impl InParallel {
    /// Creates the op with an empty block.
    pub fn build(rw: &mut Rewriter) -> Self {
        Self::create(rw, |_, _| {})
    }

    /// The block of writes.
    pub fn body(self, ir: &Ir) -> Block {
        flow::entry_block(*self, ir, 0)
    }

    /// The output that one of the ops of [`body`](Self::body) writes to.
    pub fn destination(write: Op, ir: &Ir) -> Option<Value> {
        // The loop is verified before the ops in it, so this one may lack its operands.
        write.cast::<tensor::ParallelInsertSlice>(ir)?.operands(ir).get(1).copied()
    }
}

impl Syntax for InParallel {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let region = p.parse_region(&[])?;
        if region.is_empty(p.rewriter()) {
            p.rewriter().append_block(region, &[]);
        }
        state.regions.push(region);
        p.parse_attr_dict(state)
    }

    fn print(&self, p: &mut OpPrinter) {
        p.write(" ");
        p.print_region(self.body_region(p.ir()), false, true);
        p.print_attr_dict(**self, &[]);
    }
}

impl Verify for InParallel {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let outputs =
            self.parent_of_type::<Forall>(ir).map_or(&[][..], |forall| forall.iter_args(ir));
        let writes = flow::verify_one_block(**self, ir, 0)?.ops(ir);
        for write in writes.filter(|write| write.name(ir).is_registered()) {
            let Some(destination) = Self::destination(write, ir) else {
                let error = self.error(ir, "may hold only ops that write to a shared output");
                return Err(error.with_note(write.location(ir), "this one does not"));
            };
            ensure!(
                outputs.contains(&destination),
                write,
                ir,
                "may only insert into an output block argument"
            );
        }
        Ok(())
    }
}
