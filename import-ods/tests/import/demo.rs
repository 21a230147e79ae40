//! A dialect to try the importer on.

use transform_ops_std::dialects::arith;
use transform_runtime::prelude::*;

/// The order of elements.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attr_enum(dialect = "demo.order")]
pub enum Order {
    /// `row_major`.
    RowMajor,
    /// `COL`.
    #[attr_enum(name = "COL")]
    ColumnMajor = 4,
}

attr_flags! {
    /// What is known of the data.
    #[attr_enum(storage = "i32")]
    pub struct Hints {
        /// `none`.
        const NONE = 0;
        /// `hot`.
        const HOT = 1;
        /// `small`.
        const SMALL = 2;
    }
}

#[type_def(name = "demo.token")]
pub struct TokenType;

// TODO: implement `Verify`, as the C++ verifier does.
/// Tile.
///
/// A block of elements.
///
/// ```mlir
/// !demo.tile<4 x f32>
/// ```
#[type_def(
    name = "demo.tile",
    format = "`<` $numRows `x` $elementType `>`",
    description = "tile"
)]
pub struct TileType {
    #[param(name = "numRows")]
    num_rows: i64,
    #[param(name = "elementType", constraint = AnyFloatType)]
    element_type: Type,
}

#[type_def(name = "demo.bank", format = "`<` params `>`")]
pub struct BankType {
    number: u8,
    #[param(default = 4294967295)]
    mask: u32,
}

// TODO: implement `CheckPayload<Op>`, as checkPayload does.
#[type_def(name = "transform.demo.handle", holds = ops)]
pub struct DemoHandleType;

#[attr_def(name = "demo.layout", format = "`<` struct(params) `>`")]
pub struct LayoutAttr {
    order: Order,
    #[param(default = 1)]
    stride: u32,
    bank: Option<Attr>,
    #[param(default)]
    padding: Vec<i64>,
}

impl Verify for LayoutAttr {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let op = **self;
        ensure!(
            self.bank().into_iter().all(|item| item.is_integer()),
            op,
            ir,
            "parameter 'bank' must be IntegerAttr"
        );
        Ok(())
    }
}

type_constraint!(pub AnyFloatType, "FloatType", |ty| ty.is_float());

type_constraint!(pub DemoShortTile: TileType, "short tile", |ty| {
    ty.is::<TileType>() && ty.cast().map(TileType::num_rows).is_some_and(|n| n < 8)
});

type_constraint!(pub DemoNumber, "number", |ty| ty == Type::integer(32) || ty == Type::f32());

type_constraint!(pub DemoMatrix, "2D tensor of number values", |ty| {
    ty.is_ranked_tensor() && ty.rank() == Some(2) && DemoNumber::accepts(ty.element_type())
});

/// 32-bit unsigned integer attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UI32Attr(pub Attr);

impl AttrValue for UI32Attr {
    const FIRST_BYTE: u8 = b'0';

    fn describe() -> String {
        "32-bit unsigned integer attribute".into()
    }

    fn from_attr(attr: Attr) -> Option<Self> {
        let is_valid = attr.is_integer()
            && attr.ty().is_some_and(|it| it.is_unsigned_integer() && it.bit_width() == Some(32));
        is_valid.then_some(Self(attr))
    }

    fn to_attr(&self) -> Attr {
        self.0
    }

    fn is_next(p: &mut Parser) -> bool {
        p.at_number()
    }

    fn parse(p: &mut Parser) -> ParseResult<Attr> {
        let ty = Type::new(TypeKind::Integer { width: 32, signedness: Signedness::Unsigned });
        p.parse_attribute_of_type(ty)
    }

    fn print(p: &mut Printer, attr: Attr) {
        p.print_attribute_without_type(attr);
    }
}

/// Accepts: whose value is a power of two > 0.
fn is_int_power_of2(attr: Attr) -> bool {
    attr.as_i64().is_some_and(|it| it.count_ones() == 1)
}

/// Accepts: shared bank.
pub enum DemoSharedBank {}

impl TypeConstraint for DemoSharedBank {
    const DESCRIPTION: &'static str = "shared bank";
    const FIXED: Option<fn() -> Type> = Some(|| *BankType::new(200, 7));

    fn accepts(ty: Type) -> bool {
        ty.is::<BankType>() && ty.cast().map(BankType::number) == Some(200)
    }
}

type_constraint!(
    pub TransformIrHandleToScfFor: types::OperationType, "Transform IR handle to scf.for operations",
    |ty| {
        ty.is::<types::OperationType>() && Some("scf.for") == types::op_name(ty)
    }
);

// TODO: implement `Verify`, as the C++ verifier does.
/// Reads a tile.
#[op(
    name = "demo.load",
    format = "(`volatile` $volatile^)? $source `[` $indices `]` (`after` $waitFor^)? (`as`
              $layout^)? attr-dict `:` type($source) `->` type($tile)",
    traits(AttrSizedOperandSegments)
)]
pub struct Load {
    /// Where it is.
    #[operand(reads)]
    source: AnyMemRef,
    #[operand]
    indices: Vec<Index>,
    #[operand(name = "waitFor")]
    wait_for: Option<TokenType>,
    #[attr(default = Order::RowMajor)]
    order: Order,
    #[attr]
    layout: Option<LayoutAttr>,
    #[attr(default = Hints::NONE, optional)]
    hints: Hints,
    #[attr]
    volatile: bool,
    #[result]
    tile: DemoShortTile,
    #[result(fixed)]
    done: TokenType,
}

#[op(
    name = "demo.sum",
    format = "$tile attr-dict `:` type($tile)",
    traits(Pure),
    derived_type(result = tile => |ty| ty.cast().map(TileType::element_type))
)]
pub struct Sum {
    #[operand]
    tile: TileType,
    #[attr]
    fastmath: Option<arith::FastMath>,
    #[result]
    result: AnyFloat,
}

#[op(
    name = "demo.resize",
    format = "$in `to` $sizes `seed` $seed attr-dict `:` functional-type($in, $out)",
    traits(NoMemoryEffect)
)]
pub struct Resize {
    #[operand]
    r#in: DemoMatrix,
    #[attr(len = 2)]
    sizes: DenseI64,
    #[attr]
    seed: UI32Attr,
    #[attr(range = 2.., default = 2)]
    align: i64,
    #[result]
    out: DemoMatrix,
}

impl Verify for Resize {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let op = **self;
        ensure!(
            op.attr(ir, "align").is_none_or(is_int_power_of2),
            op,
            ir,
            "attribute 'align' failed to satisfy constraint: whose value is a power of two > 0"
        );
        ensure!(
            self.out(ir).ty(ir).element_type() == self.r#in(ir).ty(ir).element_type(),
            op,
            ir,
            "failed to verify that all of {{in, out}} have same element type"
        );
        Ok(())
    }
}

#[op(
    name = "demo.scale",
    format = "$factors (`shift` $shifts^)? attr-dict",
    traits(AlwaysSpeculatable),
    effects(Read)
)]
pub struct Scale {
    #[attr]
    factors: DenseArray<f32>,
    #[attr(default = [1, -1])]
    shifts: DenseArray<i8>,
    #[attr(default = 0xf)]
    lanes: i32,
    #[attr]
    set_lanes: bool,
    #[result]
    bank: DemoSharedBank,
}

#[op(name = "demo.yield", format = "attr-dict", traits(Terminator), parent("demo.block"))]
pub struct Yield {}

#[op(
    name = "demo.block",
    format = "$body attr-dict",
    traits(RecursiveMemoryEffects),
    terminator = "demo.yield"
)]
pub struct BlockOp {
    #[region(blocks = 1)]
    body: Region,
}

// TODO: implement `ApplyToEach`, and remove `upstream_only`.
/// Moves loops to the device.
#[transform_op(
    name = "demo.offload",
    payload = modifies,
    upstream_only,
    format = "$target (`by` $size^)? attr-dict `:` functional-type(operands, results)"
)]
pub struct Offload {
    #[consumes(constraint = TransformIrHandleToScfFor)]
    target: OpHandle,
    #[consumes]
    size: Option<Param>,
    #[produces]
    result: OpHandle,
}
