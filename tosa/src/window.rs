//! The ops that move a window over images, whose dimensions are the batch, the sides and the channel.

use transform_ir::prelude::*;

use crate::rules::{Rules, Size};
use crate::syntax::WithModes;
use crate::{NanMode, ResizeMode, ShapeType, Tensor, ZeroPoint};

/// How a window moves. Each list has an entry for each side, and `padding` two.
struct Window<'a> {
    extents: Vec<Size>,
    padding: &'a [i64],
    strides: &'a [i64],
    dilations: &'a [i64],
}

impl Window<'_> {
    /// Checks that the window ends flush with the padded `input`, and that `output` has an element for
    /// each place where it stops.
    fn verify(&self, rules: Rules, input: Value, output: Value) -> VerifyResult {
        let Rules { ir, op } = rules;
        let sides = self.extents.len();
        for (name, list, length, least) in [
            ("pad", self.padding, 2 * sides, 0),
            ("stride", self.strides, sides, 1),
            ("dilation", self.dilations, sides, 1),
        ] {
            let fits = list.len() == length && list.iter().all(|&entry| entry >= least);
            ensure!(fits, op, ir, "expects '{name}' to be {length} numbers of at least {least}");
        }
        let mut expected = vec![None; sides + 2];
        for (side, &extent) in self.extents.iter().enumerate() {
            let (Some(size), Some(extent)) = (rules.size(input, side + 1), extent) else {
                continue;
            };
            let [before, after] = [0, 1].map(|end| i128::from(self.padding[2 * side + end]));
            let span = (extent - 1) * i128::from(self.dilations[side]) + 1;
            let (way, stride) = (before + size + after - span, i128::from(self.strides[side]));
            ensure!(
                way % stride == 0,
                op,
                ir,
                "has to move its window by {way} along dimension {}, which stride {stride} does not divide",
                side + 1
            );
            expected[side + 1] = Some(way / stride + 1);
        }
        rules.shape(output, &expected)
    }
}

/// Sums the products of weights with each window of an image, and adds a bias.
#[op(
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
#[members(
    /// Convolves images of two sides. The weights are indexed by output channel, sides and input channel.
    Conv2D(name = "tosa.conv2d", sides = 1..3),
    /// Convolves volumes. The weights are indexed by output channel, sides and input channel.
    Conv3D(name = "tosa.conv3d", sides = 1..4),
    /// Convolves each channel of an image alone. The weights are indexed by sides, channel and copy.
    DepthwiseConv2D(name = "tosa.depthwise_conv2d", sides = 0..2),
)]
pub struct Convolution {
    #[operand]
    input: Tensor,
    #[operand]
    weight: Tensor,
    /// One number, or one for each output channel.
    #[operand]
    bias: Tensor,
    #[operand]
    input_zp: ZeroPoint,
    #[operand]
    weight_zp: ZeroPoint,
    /// For each side, how much goes before the image and how much after.
    #[attr]
    pad: DenseI64,
    /// How far the window moves in a step.
    #[attr]
    stride: DenseI64,
    /// How far apart the elements of a window are.
    #[attr]
    dilation: DenseI64,
    /// The type of the sums.
    #[attr]
    acc_type: Type,
    /// Whether the rounding error of an element has to be small next to its own terms.
    #[attr(default = Bool(false), optional)]
    local_bound: Bool,
    #[result]
    output: Tensor,
    /// The dimensions of the weights that are the sides of the window.
    #[constant]
    sides: std::ops::Range<usize>,
}

impl Verify for Convolution {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        verify_convolution(rules, self.sides().len(), self.acc_type(ir))?;
        let window = Window {
            extents: self.sides().clone().map(|dim| rules.size(self.weight(ir), dim)).collect(),
            padding: self.pad(ir),
            strides: self.stride(ir),
            dilations: self.dilation(ir),
        };
        window.verify(rules, self.input(ir), self.output(ir))
    }
}

/// The rules that all convolutions have for their five operands and their result.
fn verify_convolution(rules: Rules, sides: usize, accumulator: Type) -> VerifyResult {
    let Rules { ir, op } = rules;
    let [input, weight, bias, input_zp, weight_zp] = std::array::from_fn(|at| op.operand(ir, at));
    let output = op.result(ir, 0);
    let image = "_".repeat(sides + 2);
    rules.layouts(&[(input, &image), (weight, &image), (bias, "_"), (output, &image)])?;
    if let (Some(biases), Some(channels)) = (rules.size(bias, 0), rules.size(output, sides + 1)) {
        let fits = biases == channels || biases == 1;
        ensure!(fits, op, ir, "expects a bias of 1 or {channels} elements, got {biases}");
    }

    let is_float = |tensor| rules.stored(tensor).is_float();
    ensure!(
        is_float(input) == is_float(weight),
        op,
        ir,
        "expects both input and weight to be float, or neither"
    );
    if [input, weight].into_iter().any(|it| is_byte_float(rules.stored(it))) {
        rules.same_storage(&[input, weight])?;
    }
    if is_float(bias) && is_float(output) {
        rules.same_storage(&[bias, output])?;
    }
    rules.zero_point(input, input_zp)?;
    rules.zero_point(weight, weight_zp)?;

    let element = rules.stored(input);
    let is_wide_enough = match element.bit_width() {
        Some(8) if element.is_integer() => accumulator == Type::i32(),
        Some(16) if element.is_integer() => accumulator == Type::integer(48),
        _ => !is_byte_float(element) || accumulator.is_float(),
    };
    verify_accumulator(rules, element, accumulator, is_wide_enough)
}

fn is_byte_float(ty: Type) -> bool {
    matches!(ty.float_kind(), Some(FloatKind::F8E4M3FN | FloatKind::F8E5M2))
}

/// Checks that `element`s may be summed in `accumulator`, if the op's own rule `allows` it.
fn verify_accumulator(
    rules: Rules,
    element: Type,
    accumulator: Type,
    allows: bool,
) -> VerifyResult {
    let all = [Type::f32(), Type::f16(), Type::i32(), Type::integer(48)];
    let candidates = match element.float_kind() {
        Some(FloatKind::F32 | FloatKind::BF16) => &all[..1],
        Some(FloatKind::F16) => &all[..2],
        _ => &all,
    };
    let fits = allows && candidates.contains(&accumulator);
    ensure!(fits, rules.op, rules.ir, "cannot sum elements of type '{element}' in '{accumulator}'");
    Ok(())
}

/// Adds each element of an image, times the weights, into a window of a larger one.
#[op(
    name = "tosa.transpose_conv2d",
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
pub struct TransposeConv2D {
    #[operand]
    input: Tensor,
    /// Indexed by output channel, sides and input channel.
    #[operand]
    weight: Tensor,
    /// One number, or one for each output channel.
    #[operand]
    bias: Tensor,
    #[operand]
    input_zp: ZeroPoint,
    #[operand]
    weight_zp: ZeroPoint,
    /// For each side, how much goes before the result and how much after. A negative amount cuts it.
    #[attr(len = 4..=4)]
    out_pad: DenseI64,
    /// How far the window moves in a step.
    #[attr(len = 2..=2, range = 1..)]
    stride: DenseI64,
    /// The type of the sums.
    #[attr]
    acc_type: Type,
    /// Whether the rounding error of an element has to be small next to its own terms.
    #[attr(default = Bool(false), optional)]
    local_bound: Bool,
    #[result]
    output: Tensor,
}

impl Verify for TransposeConv2D {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        verify_convolution(rules, 2, self.acc_type(ir))?;
        let mut expected = [None; 4];
        for side in 0..2 {
            let Some(extent) = rules.size(self.weight(ir), side + 1) else { continue };
            let [before, after] = [0, 1].map(|end| i128::from(self.out_pad(ir)[2 * side + end]));
            let keeps_part = before.min(after) > -extent;
            ensure!(
                keeps_part,
                self,
                ir,
                "expects 'out_pad' to cut less than a window of {extent}"
            );
            let stride = i128::from(self.stride(ir)[side]);
            let size = rules.size(self.input(ir), side + 1);
            expected[side + 1] = size.map(|size| (size - 1) * stride + before + after + extent);
        }
        rules.shape(self.output(ir), &expected)
    }
}

/// Makes one element of each window of an image, channel by channel.
#[op(
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
#[members(
    /// The mean of each window of an image. Padding does not count.
    AvgPool2D(name = "tosa.avg_pool2d") {
        #[operand]
        input_zp: ZeroPoint,
        #[operand]
        output_zp: ZeroPoint,
        /// The type of the sums.
        #[attr]
        acc_type: Type,
    },
    /// The greatest element of each window of an image.
    MaxPool2D(
        name = "tosa.max_pool2d",
        format = "operands `` custom<WithModes>(attr-dict) `:` functional-type(operands, results)"
    ) {
        /// What to do with NaN.
        #[attr(default)]
        nan_mode: NanMode,
    },
)]
pub struct Pooling {
    #[operand]
    input: Tensor,
    /// The sides of the window.
    #[attr(len = 2..=2, range = 1..)]
    kernel: DenseI64,
    /// How far it moves in a step.
    #[attr]
    stride: DenseI64,
    /// For each side, how much goes before the image and how much after.
    #[attr]
    pad: DenseI64,
    #[result]
    output: Tensor,
}

impl Verify for Pooling {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        let (input, output) = (self.input(ir), self.output(ir));
        rules.layouts(&[(input, "____"), (output, "____")])?;
        let (kernel, padding) = (self.kernel(ir), self.pad(ir));
        let extents = kernel.iter().map(|&extent| Some(extent.into())).collect();
        Window { extents, padding, strides: self.stride(ir), dilations: &[1, 1] }
            .verify(rules, input, output)?;
        let meets_image = padding.iter().enumerate().all(|(at, &amount)| amount < kernel[at / 2]);
        ensure!(meets_image, self, ir, "expects its padding to be less than its window");

        let Some(average) = self.cast::<AvgPool2D>(ir) else {
            return rules.same_storage(&[input, output]);
        };
        rules.zero_point(input, average.input_zp(ir))?;
        rules.zero_point(output, average.output_zp(ir))?;
        let (element, accumulator) = (rules.stored(input), average.acc_type(ir));
        let is_wide_enough = !element.is_integer() || accumulator == Type::i32();
        verify_accumulator(rules, element, accumulator, is_wide_enough)
    }
}

/// Samples an image on another grid.
#[op(
    name = "tosa.resize",
    format = "operands `` custom<WithModes>(attr-dict) `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
pub struct Resize {
    #[operand]
    input: Tensor,
    /// For each side, the numerator and the denominator of the factor by which it grows.
    #[operand]
    scale: ShapeType,
    /// For each side, where the first sample lies, in parts of the numerator.
    #[operand]
    offset: ShapeType,
    /// For each side, how far the last sample lies past the image, likewise.
    #[operand]
    border: ShapeType,
    /// How a sample is made.
    #[attr]
    mode: ResizeMode,
    #[result]
    output: Tensor,
}

impl Verify for Resize {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        let (input, output) = (self.input(ir), self.output(ir));
        rules.layouts(&[(input, "____"), (output, "____")])?;
        let scale = rules.entries(self.scale(ir), Some(4))?;
        let offset = rules.entries(self.offset(ir), Some(2))?;
        let border = rules.entries(self.border(ir), Some(2))?;
        let is_positive = scale.iter().flatten().all(|&factor| factor > 0);
        ensure!(is_positive, self, ir, "expects all scale values to be > 0");

        let mut expected = [None; 4];
        for side in 0..2 {
            // A side of one pixel is repeated to any size.
            let size = rules.size(input, side + 1).filter(|&size| size != 1);
            let way = || Some((size? - 1) * scale[2 * side]? - offset[side]? + border[side]?);
            let (Some(way), Some(step)) = (way(), scale[2 * side + 1]) else { continue };
            ensure!(
                way % step == 0,
                self,
                ir,
                "cannot cover a distance of {way} in steps of {step}"
            );
            expected[side + 1] = Some(way / step + 1);
        }
        rules.shape(output, &expected)
    }
}
