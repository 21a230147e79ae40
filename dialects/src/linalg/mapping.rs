//! Applying a function to each element, or folding elements with one.

use transform_ir::constraints::AnyTensor;
use transform_ir::prelude::*;

use super::layout::{TensorOrMemRef, without_dims};
use super::scalar::{Body, add_body};
use super::structured::{operand_shape, scalar_types};
use super::verify::verify_arguments;
use super::{ElementwiseKind, IteratorType, StructuredOp, syntax};
use crate::arith::{self, FastMath};
use crate::tensor::shape_of;

/// Applies the function `kind` to each element. Maps may transpose or broadcast the inputs.
#[op(
    name = "linalg.elementwise",
    custom_syntax,
    traits(RecursiveMemoryEffects, RecursivelySpeculatable, SpeculatableIfReached, SingleBlock)
)]
pub struct Elementwise {
    /// The operands that are only read.
    #[operand]
    inputs: Vec<AnyType>,
    /// The operand that is updated.
    #[operand]
    outputs: Vec<AnyShaped>,
    /// The function.
    #[attr]
    kind: ElementwiseKind,
    /// For each operand, the map from the loop counters to the element that is accessed.
    #[attr]
    indexing_maps: Option<Vec<AffineMap>>,
    /// The new contents of the output, if it is a tensor.
    #[result]
    result_tensors: Vec<RankedTensor>,
    /// What `kind` implies. The custom syntax leaves it out.
    #[region]
    body: Region,
}

/// Applies its body to each element of operands of one shape.
#[op(
    name = "linalg.map",
    result_name = "mapped",
    custom_syntax,
    terminator = "linalg.yield",
    traits(RecursiveMemoryEffects, RecursivelySpeculatable, SpeculatableIfReached)
)]
pub struct Map {
    #[operand]
    inputs: Vec<TensorOrMemRef>,
    #[operand]
    init: TensorOrMemRef,
    #[result(like = init)]
    mapped: Vec<AnyTensor>,
    #[region(arguments = scalar_types)]
    body: Region,
}

/// Folds each input along `dimensions` into its init, with its body.
#[op(
    name = "linalg.reduce",
    result_name = "reduced",
    custom_syntax,
    terminator = "linalg.yield",
    traits(
        RecursiveMemoryEffects,
        RecursivelySpeculatable,
        SpeculatableIfReached,
        SameVariadicOperandSize
    )
)]
pub struct Reduce {
    #[operand]
    inputs: Vec<TensorOrMemRef>,
    /// One for each input.
    #[operand]
    inits: Vec<TensorOrMemRef>,
    #[attr]
    dimensions: DenseI64,
    #[result(like = inits)]
    reduced: Vec<AnyTensor>,
    #[region(arguments = scalar_types)]
    body: Region,
}

fn output_rank(ir: &Ir, operands: &[Value]) -> usize {
    operands.last().map_or(0, |output| operand_shape(output.ty(ir)).len())
}

fn identity_maps(ir: &Ir, operands: &[Value]) -> Vec<AffineMap> {
    vec![AffineMap::identity(output_rank(ir, operands)); operands.len()]
}

impl Elementwise {
    /// Creates the op with its body, on operands of one shape.
    ///
    /// # Errors
    /// If the number of inputs or their element types do not suit `kind`.
    pub fn build(
        rw: &mut Rewriter,
        kind: ElementwiseKind,
        inputs: &[Value],
        init: Value,
    ) -> Result<Self, String> {
        let maps = identity_maps(rw, &[inputs, &[init]].concat());
        Self::build_with(rw, kind, inputs, init, &maps)
    }

    /// Like [`build`](Self::build), with an indexing map for each operand.
    pub fn build_with(
        rw: &mut Rewriter,
        kind: ElementwiseKind,
        inputs: &[Value],
        init: Value,
        maps: &[AffineMap],
    ) -> Result<Self, String> {
        let mut state = OpState::new(Self::op_name(), rw.location());
        state.set(Self::KIND_ATTR, kind);
        state.set(Self::INDEXING_MAPS_ATTR, maps);
        syntax::build_named(rw, state, inputs, init, Body::Apply(kind)).map(Self::from_op_unchecked)
    }
}

#[attach]
impl StructuredOp for Elementwise {
    fn num_inputs(&self, ir: &Ir) -> usize {
        self.inputs(ir).len()
    }

    fn access_maps(&self, ir: &Ir) -> Vec<AffineMap> {
        self.indexing_maps(ir).unwrap_or_else(|| identity_maps(ir, self.operands(ir)))
    }

    fn loop_kinds(&self, ir: &Ir) -> Vec<IteratorType> {
        vec![IteratorType::Parallel; output_rank(ir, self.operands(ir))]
    }
}

impl Syntax for Elementwise {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        p.expect_keyword("kind")?;
        p.expect("=")?;
        let (start, attr) = (p.position(), p.parse_attribute()?);
        let kind = ElementwiseKind::from_attr(attr)
            .ok_or_else(|| p.error_at(start, "expected ElementwiseKind attribute"))?;
        state.set(Self::KIND_ATTR, kind);
        syntax::parse_indexing_maps(p, state)?;
        syntax::parse_named(p, state, Body::Apply(kind))?;
        if !state.has(Self::INDEXING_MAPS_ATTR) {
            let maps = identity_maps(p.rewriter(), &state.operands);
            state.set(Self::INDEXING_MAPS_ATTR, maps);
        }
        Ok(())
    }

    fn print(&self, p: &mut OpPrinter) {
        let (ir, maps) = (p.ir(), self.access_maps(p.ir()));
        p.write(" kind=");
        p.print_attribute(self.kind(ir).to_attr());
        if maps != identity_maps(ir, self.operands(ir)) {
            syntax::print_indexing_maps(p, &maps);
        }
        syntax::print_named(p, **self, self.num_inputs(ir));
    }
}

/// The syntax of `map` and `reduce`, whose body may be given as the name of its one op.
struct FunctionSyntax {
    /// The attribute that follows the operands.
    dims: Option<&'static str>,
    /// Whether the named op takes the init, before the inputs.
    takes_init: bool,
}

const MAP_SYNTAX: FunctionSyntax = FunctionSyntax { dims: None, takes_init: false };
const REDUCE_SYNTAX: FunctionSyntax = FunctionSyntax { dims: Some("dimensions"), takes_init: true };

impl FunctionSyntax {
    fn function_operands(&self, scalars: &[Value]) -> Option<Vec<Value>> {
        let (init, inputs) = scalars.split_last()?;
        Some(self.takes_init.then_some(init).into_iter().chain(inputs).copied().collect())
    }

    fn parse(&self, p: &mut OpParser, state: &mut OpState) -> ParseResult {
        if !p.eat("{") {
            syntax::parse_with_dims(p, state, self.dims)?;
            let arguments = if p.at("(") {
                p.parse_list("(", ")", |p| p.parse_argument())?
            } else {
                Vec::new()
            };
            state.regions.push(p.parse_region(&arguments)?);
            return Ok(());
        }
        let mut function = OpState::new(p.parse_keyword()?, state.location);
        p.parse_attr_dict(&mut function)?;
        p.expect("}")?;
        syntax::parse_with_dims(p, state, self.dims)?;
        let built = add_body(p.rewriter(), state, |rw, scalars| {
            let operands = self.function_operands(scalars).ok_or("expected 1 or more operands")?;
            let ty = scalars[scalars.len() - 1].ty(rw);
            Ok(rw.create(function.operands(operands).results([ty])).result(rw, 0))
        });
        built.map_err(|problem| p.op_error(problem))
    }

    /// The one op of the body, if its name and attributes say all about the body.
    fn function(&self, ir: &Ir, body: Block) -> Option<Op> {
        let (function, end) = (body.first_op(ir)?, body.last_op(ir)?);
        let is_all = function.next(ir) == Some(end)
            && function.regions(ir).is_empty()
            && function.name(ir).is_registered()
            && end.operands(ir).len() == 1
            && function.results(ir).eq(end.operands(ir).iter().copied())
            && !function.operands(ir).is_empty()
            && function.operands(ir) == self.function_operands(body.arguments(ir))?;
        is_all.then_some(function)
    }

    /// `dims` is the value of the attribute that follows the operands.
    fn print(&self, p: &mut OpPrinter, op: Op, num_inputs: usize, dims: &[i64]) {
        let dims = self.dims.map(|name| (name, dims));
        let ir = p.ir();
        let Some(body) = op.region(ir, 0).entry(ir) else { return };
        if let Some(function) = self.function(ir, body) {
            write!(p, " {{ {}", function.name(ir));
            let flags = arith::AddF::FASTMATH_ATTR.name();
            let is_exact = function.attr(ir, flags) == Some(FastMath::default().to_attr());
            let elided = is_exact.then_some(flags);
            p.print_attr_dict(function, elided.as_slice());
            p.write(" }");
            return syntax::print_with_dims(p, op, num_inputs, dims);
        }
        syntax::print_with_dims(p, op, num_inputs, dims);
        p.indent();
        p.newline();
        p.write("(");
        p.print_list(body.arguments(ir), |p, &argument| p.print_argument(argument));
        p.write(") ");
        p.print_region(op.region(ir, 0), false, true);
        p.dedent();
    }
}

impl Syntax for Map {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        MAP_SYNTAX.parse(p, state)
    }

    fn print(&self, p: &mut OpPrinter) {
        MAP_SYNTAX.print(p, **self, self.num_inputs(p.ir()), &[]);
    }
}

impl Syntax for Reduce {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        REDUCE_SYNTAX.parse(p, state)
    }

    fn print(&self, p: &mut OpPrinter) {
        REDUCE_SYNTAX.print(p, **self, self.num_inputs(p.ir()), self.dimensions(p.ir()));
    }
}

#[for_ops(Map, Reduce)]
impl AsmNames for Self {
    fn name_arguments(&self, ir: &Ir, region: Region, name: &mut dyn FnMut(Value, &str)) {
        syntax::name_scalars(ir, region, self.num_inputs(ir), "init", name);
    }
}

#[attach]
impl StructuredOp for Map {
    fn num_inputs(&self, ir: &Ir) -> usize {
        self.operands(ir).len().saturating_sub(1)
    }

    fn access_maps(&self, ir: &Ir) -> Vec<AffineMap> {
        identity_maps(ir, self.operands(ir))
    }
}

impl Verify for Map {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_arguments(ir, **self, &self.operand_types(ir))?;
        let expected = shape_of(ir, self.init(ir));
        let fits = self.inputs(ir).iter().all(|&input| shape_of(ir, input) == expected);
        ensure!(
            fits,
            self,
            ir,
            "expected the shape of each input to match the shape of the output"
        );
        Ok(())
    }
}

#[attach]
impl StructuredOp for Reduce {
    fn num_inputs(&self, ir: &Ir) -> usize {
        self.operands(ir).len() / 2
    }

    fn access_maps(&self, ir: &Ir) -> Vec<AffineMap> {
        let rank = self.operands(ir).first().map_or(0, |&input| shape_of(ir, input).len());
        let mut maps = vec![AffineMap::identity(rank); self.num_inputs(ir)];
        maps.resize(self.operands(ir).len(), without_dims(rank, self.dimensions(ir)));
        maps
    }
}

impl Verify for Reduce {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (inputs, inits) = self.operands(ir).split_at(self.num_inputs(ir));
        let is_paired = !inputs.is_empty() && inputs.len() == inits.len();
        ensure!(is_paired, self, ir, "expects one or more inputs, and an init for each");
        let (shape, dims) = (shape_of(ir, inputs[0]), self.dimensions(ir));
        let is_sorted = dims.is_sorted_by(|a, b| a < b);
        ensure!(is_sorted, self, ir, "attribute 'dimensions' should be in increasing order");
        let rank = shape.len() as i64;
        let exist = dims.iter().all(|dim| (0..rank).contains(dim));
        ensure!(
            exist,
            self,
            ir,
            "dimensions for reduction should be in the range [0, {}]",
            rank - 1
        );
        let alike = inputs.iter().all(|&input| shape_of(ir, input) == shape);
        ensure!(alike, self, ir, "expects all inputs to have the same shapes");
        let kept = (0..).zip(shape).filter(|(dim, _)| !dims.contains(dim)).map(|(_, &size)| size);
        let kept: Vec<i64> = kept.collect();
        let fit = inits.iter().all(|&init| shape_of(ir, init) == kept);
        ensure!(fit, self, ir, "expects inits of the shape that the inputs have after reduction");
        verify_arguments(ir, **self, &self.operand_types(ir))
    }
}
