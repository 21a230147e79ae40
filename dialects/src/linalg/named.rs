//! The structured ops whose name fixes their maps and body.

use transform_ir::prelude::*;

use super::ElementwiseKind as Kind;
use super::formula::Formula;
use super::scalar::Body;
use super::structured::operand_shape;
use super::{Family, StructuredOp, TypeFn, syntax};

/// A structured op whose name fixes its maps and body.
#[op(
    custom_syntax,
    traits(RecursiveMemoryEffects, RecursivelySpeculatable, SpeculatableIfReached, SingleBlock)
)]
#[members(
    /// Copies the input to the output, converting its elements.
    CopyOp(name = "linalg.copy", computes = Body::Convert) {
        /// How to convert; as signed by default.
        #[attr]
        cast: Option<TypeFn>,
    },
    /// Sets every element of the output to one scalar.
    Fill(name = "linalg.fill", computes = Body::Forward, promise = Family::Fill),
    /// Raises `e` to each element.
    Exp(name = "linalg.exp", computes = Body::Apply(Kind::Exp)),
    /// The natural logarithm of each element.
    Log(name = "linalg.log", computes = Body::Apply(Kind::Log)),
    /// The absolute value of each element.
    Abs(name = "linalg.abs", computes = Body::Apply(Kind::Abs)),
    /// Rounds each element up.
    Ceil(name = "linalg.ceil", computes = Body::Apply(Kind::Ceil)),
    /// Rounds each element down.
    Floor(name = "linalg.floor", computes = Body::Apply(Kind::Floor)),
    /// Negates each element.
    Negf(name = "linalg.negf", computes = Body::Apply(Kind::Negf)),
    /// Divides one by each element.
    Reciprocal(name = "linalg.reciprocal", computes = Body::Apply(Kind::Reciprocal)),
    /// Rounds each element to the nearest integer.
    Round(name = "linalg.round", computes = Body::Apply(Kind::Round)),
    /// The square root of each element.
    Sqrt(name = "linalg.sqrt", computes = Body::Apply(Kind::Sqrt)),
    /// One over the square root of each element.
    Rsqrt(name = "linalg.rsqrt", computes = Body::Apply(Kind::Rsqrt)),
    /// Squares each element.
    Square(name = "linalg.square", computes = Body::Apply(Kind::Square)),
    /// The hyperbolic tangent of each element.
    Tanh(name = "linalg.tanh", computes = Body::Apply(Kind::Tanh)),
    /// The error function of each element.
    Erf(name = "linalg.erf", computes = Body::Apply(Kind::Erf)),
    /// Adds element by element.
    Add(name = "linalg.add", computes = Body::Apply(Kind::Add)),
    /// Subtracts element by element.
    Sub(name = "linalg.sub", computes = Body::Apply(Kind::Sub)),
    /// Multiplies element by element.
    Mul(name = "linalg.mul", computes = Body::Apply(Kind::Mul)),
    /// Divides element by element, reading integers as signed.
    Div(name = "linalg.div", computes = Body::Apply(Kind::Div)),
    /// Divides unsigned integers element by element.
    DivUnsigned(name = "linalg.div_unsigned", computes = Body::Apply(Kind::DivUnsigned)),
    /// The larger of each pair of elements, reading integers as signed.
    Max(name = "linalg.max", computes = Body::Apply(Kind::MaxSigned)),
    /// The smaller of each pair of elements, reading integers as signed.
    Min(name = "linalg.min", computes = Body::Apply(Kind::MinSigned)),
    /// Raises each element of the first input to that of the second.
    Powf(name = "linalg.powf", computes = Body::Apply(Kind::Powf)),
    /// Takes each element from the second input where the first is true, else from the third.
    Select(name = "linalg.select", computes = Body::Apply(Kind::Select)),
    /// Adds the inner product of two vectors to a scalar.
    Dot(name = "linalg.dot", computes = Body::MultiplyAdd, promise = Family::Contraction,
        formula = Some(Formula::new("k: k, k,"))),
    /// Adds the product of a matrix and a vector to a vector.
    Matvec(name = "linalg.matvec", computes = Body::MultiplyAdd, promise = Family::Contraction,
        formula = Some(Formula::new("m k: m k, k, m"))),
    /// Adds the product of a vector and a matrix to a vector.
    Vecmat(name = "linalg.vecmat", computes = Body::MultiplyAdd, promise = Family::Contraction,
        formula = Some(Formula::new("n k: k, k n, n"))),
    /// A [`Matvec`] for each index of a leading dimension.
    BatchMatvec(name = "linalg.batch_matvec", computes = Body::MultiplyAdd, promise = Family::Contraction,
        formula = Some(Formula::new("b m k: b m k, b k, b m"))),
    /// A [`Vecmat`] for each index of a leading dimension.
    BatchVecmat(name = "linalg.batch_vecmat", computes = Body::MultiplyAdd, promise = Family::Contraction,
        formula = Some(Formula::new("b n k: b k, b k n, b n"))),
    /// Multiplies matrices of tiles, of which the second is transposed on both levels.
    Mmt4D(name = "linalg.mmt4d", computes = Body::MultiplyAdd, promise = Family::Contraction,
        formula = Some(Formula::new("m n k m0 n0 k0: m k m0 k0, n k n0 k0, m n m0 n0"))),
    /// An [`Mmt4D`] for each index of a leading dimension.
    BatchMmt4D(name = "linalg.batch_mmt4d", computes = Body::MultiplyAdd, promise = Family::Contraction,
        formula = Some(Formula::new("b m n k m0 n0 k0: b m k m0 k0, b n k n0 k0, b m n m0 n0"))),
    /// Multiplies two matrices after subtracting a scalar zero point from each.
    QuantizedMatmul(name = "linalg.quantized_matmul", computes = Body::QuantizedMultiplyAdd,
        formula = Some(Formula::new("m n k: m k, k n, , , m n"))),
    /// A [`QuantizedMatmul`] for each index of a leading dimension.
    QuantizedBatchMatmul(name = "linalg.quantized_batch_matmul", computes = Body::QuantizedMultiplyAdd,
        formula = Some(Formula::new("b m n k: b m k, b k n, , , b m n"))),
    /// Convolves one channel in one dimension.
    Conv1D(name = "linalg.conv_1d", computes = Body::MultiplyAdd, promise = Family::Convolution,
        formula = Some(Formula::new("w kw: w+kw, kw, w"))),
    /// Convolves one channel in two dimensions.
    Conv2D(name = "linalg.conv_2d", computes = Body::MultiplyAdd, promise = Family::Convolution,
        formula = Some(Formula::new("h w kh kw: h+kh w+kw, kh kw, h w"))),
    /// Convolves one channel in three dimensions.
    Conv3D(name = "linalg.conv_3d", computes = Body::MultiplyAdd, promise = Family::Convolution,
        formula = Some(Formula::new("d h w kd kh kw: d+kd h+kh w+kw, kd kh kw, d h w"))),
    /// Fills a matrix with pseudo-random numbers, given a minimum, a maximum and a seed.
    FillRng2D(name = "linalg.fill_rng_2d", computes = Body::Random,
        formula = Some(Formula::new("m n: , , , m n"))),
)]
pub struct NamedOp {
    /// The operands that are only read.
    #[operand]
    inputs: Vec<AnyType>,
    /// The operand that is updated.
    #[operand]
    outputs: Vec<AnyShaped>,
    /// The new contents of the output, if it is a tensor.
    #[result]
    result_tensors: Vec<RankedTensor>,
    /// What the name implies. The custom syntax leaves it out.
    #[region]
    body: Region,
    #[constant]
    computes: Body,
    #[constant(default = Family::Other)]
    promise: Family,
    /// Gives the maps, unless the op works element by element.
    #[constant(default = None)]
    formula: Option<Formula>,
}

impl Syntax for NamedOp {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        syntax::parse_named(p, state, *Self::computes_of(state.name))
    }

    fn print(&self, p: &mut OpPrinter) {
        syntax::print_named(p, **self, self.num_inputs(p.ir()));
    }
}

#[for_ops(NamedOp::*)]
impl Self {
    /// Creates the op with its body, and with a result if `init` is a tensor.
    ///
    /// # Errors
    /// If the number of inputs or their element types do not suit the op.
    pub fn build(rw: &mut Rewriter, inputs: &[Value], init: Value) -> Result<Self, String> {
        NamedOp::build(rw, Self::op_name(), inputs, init).map(|op| Self::from_op_unchecked(*op))
    }
}

impl NamedOp {
    /// Creates the member called `name`, as its own `build` does.
    pub fn build(
        rw: &mut Rewriter,
        name: OpName,
        inputs: &[Value],
        init: Value,
    ) -> Result<Self, String> {
        let state = OpState::new(name, rw.location());
        let op = syntax::build_named(rw, state, inputs, init, *Self::computes_of(name))?;
        Ok(op.cast(rw).expect("the op has the name of a member"))
    }
}

/// The identity for each operand, except that scalars are used at every point.
fn pointwise_maps(ir: &Ir, op: Op) -> Vec<AffineMap> {
    let rank = |operand: &Value| operand_shape(operand.ty(ir)).len();
    let loops = op.operands(ir).last().map_or(0, rank);
    let identity = AffineMap::identity(loops);
    let map = |operand| match rank(operand) {
        0 => AffineMap::new(loops, 0, &[]),
        _ => identity,
    };
    op.operands(ir).iter().map(map).collect()
}

#[attach]
impl StructuredOp for NamedOp {
    fn num_inputs(&self, ir: &Ir) -> usize {
        self.inputs(ir).len()
    }

    fn access_maps(&self, ir: &Ir) -> Vec<AffineMap> {
        let mut maps = match self.formula() {
            Some(formula) => formula.maps().to_vec(),
            None => pointwise_maps(ir, **self),
        };
        // The verifier then notices a wrong number of operands.
        maps.resize_with(self.computes().num_operands(), || AffineMap::identity(0));
        maps
    }

    fn family(&self) -> Family {
        *self.promise()
    }
}

impl Fill {
    /// The scalar that is written everywhere.
    pub fn scalar(self, ir: &Ir) -> Value {
        self.inputs(ir)[0]
    }

    /// What is overwritten.
    pub fn init(self, ir: &Ir) -> Value {
        self.outputs(ir)[0]
    }
}

impl Verify for Fill {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let ([value], [output]) = (self.inputs(ir), self.outputs(ir)) else {
            return Err(self.error(ir, "expects one input and one output"));
        };
        let (found, expected) = (value.ty(ir), output.ty(ir).element_type());
        ensure!(
            !found.is_tensor() && !found.is_memref(),
            self,
            ir,
            "expected op with scalar input"
        );
        ensure!(
            found == expected,
            self,
            ir,
            "expected fill value type ('{found}') to match output element type ('{expected}')"
        );
        Ok(())
    }
}
