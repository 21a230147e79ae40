// A made-up dialect with one of each thing that the importer knows. `demo.rs` is what becomes of it.

include "mlir/Dialect/Arith/IR/ArithBase.td"
include "mlir/Dialect/Transform/IR/TransformDialect.td"
include "mlir/Dialect/Transform/IR/TransformTypes.td"
include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Demo_Dialect : Dialect {
  let name = "demo";
  let cppNamespace = "::demo";
  let summary = "a dialect to try the importer on";
}

def Demo_Order : I32EnumAttr<"Order", "the order of elements", [
  I32EnumAttrCase<"RowMajor", 0, "row_major">, I32EnumAttrCase<"ColumnMajor", 4, "COL">
]> {
  let cppNamespace = "::demo";
  let genSpecializedAttr = 0;
}
def Demo_OrderAttr : EnumAttr<Demo_Dialect, Demo_Order, "order"> {
  let assemblyFormat = "`<` $value `>`";
}

def Demo_Hints : I32BitEnumAttr<"Hints", "what is known of the data", [
  I32BitEnumAttrCaseNone<"none">, I32BitEnumAttrCaseBit<"hot", 0>, I32BitEnumAttrCaseBit<"small", 1>
]> {
  let cppNamespace = "::demo";
}

def Demo_TokenType : TypeDef<Demo_Dialect, "Token"> {
  let mnemonic = "token";
}

def Demo_TileType : TypeDef<Demo_Dialect, "Tile"> {
  let mnemonic = "tile";
  let summary = "tile";
  let description = [{
    A block of elements.

    ```mlir
    !demo.tile<4 x f32>
    ```
  }];
  let parameters = (ins "int64_t":$numRows, "::mlir::FloatType":$elementType);
  let assemblyFormat = "`<` $numRows `x` $elementType `>`";
  let genVerifyDecl = 1;
}

def Demo_LayoutAttr : AttrDef<Demo_Dialect, "Layout"> {
  let mnemonic = "layout";
  let parameters = (ins
    EnumParameter<Demo_Order>:$order,
    DefaultValuedParameter<"unsigned", "1">:$stride,
    OptionalParameter<"::mlir::IntegerAttr">:$bank,
    OptionalArrayRefParameter<"int64_t">:$padding);
  let assemblyFormat = "`<` struct(params) `>`";
}

def Demo_Number : AnyTypeOf<[I32, F32], "number">;
def Demo_Matrix : TensorRankOf<[Demo_Number], [2]>;
def Demo_ShortTile : ConfinedType<Demo_TileType,
  [CPred<"::llvm::cast<::demo::TileType>($_self).getNumRows() < 8">], "short tile">;

class Demo_Op<string mnemonic, list<Trait> traits = []> : Op<Demo_Dialect, mnemonic, traits>;

def Demo_LoadOp : Demo_Op<"load"> {
  let summary = "reads a tile";
  let arguments = (ins
    Arg<AnyMemRef, "where it is", [MemRead]>:$source,
    Variadic<Index>:$indices,
    Optional<Demo_TokenType>:$waitFor,
    DefaultValuedAttr<Demo_OrderAttr, "::demo::Order::RowMajor">:$order,
    OptionalAttr<Demo_LayoutAttr>:$layout,
    DefaultValuedOptionalAttr<Demo_Hints, "Hints::none">:$hints,
    UnitAttr:$volatile);
  let results = (outs Demo_ShortTile:$tile, Demo_TokenType:$done);
  let traits = [AttrSizedOperandSegments];
  let assemblyFormat = [{
    (`volatile` $volatile^)? $source `[` $indices `]` (`after` $waitFor^)? (`as` $layout^)?
    attr-dict `:` type($source) `->` type($tile)
  }];
  let hasVerifier = 1;
}

def Demo_SumOp : Demo_Op<"sum", [Pure, TypesMatchWith<"the result is an element", "tile", "result",
    "::llvm::cast<::demo::TileType>($_self).getElementType()">]> {
  let arguments = (ins Demo_TileType:$tile, OptionalAttr<Arith_FastMathAttr>:$fastmath);
  let results = (outs AnyFloat:$result);
  let assemblyFormat = "$tile attr-dict `:` type($tile)";
}

def Demo_ResizeOp : Demo_Op<"resize", [NoMemoryEffect, AllElementTypesMatch<["in", "out"]>]> {
  let arguments = (ins
    Demo_Matrix:$in,
    ConfinedAttr<DenseI64ArrayAttr, [DenseArrayCount<2>]>:$sizes,
    UI32Attr:$seed,
    ConfinedAttr<DefaultValuedAttr<I64Attr, "2">, [IntMinValue<2>, IntPowerOf2]>:$align);
  let results = (outs Demo_Matrix:$out);
  let assemblyFormat = "$in `to` $sizes `seed` $seed attr-dict `:` functional-type($in, $out)";
}

def Demo_BankType : TypeDef<Demo_Dialect, "Bank"> {
  let mnemonic = "bank";
  let parameters = (ins "uint8_t":$number, DefaultValuedParameter<"uint32_t", "-1">:$mask);
  let assemblyFormat = "`<` params `>`";
}
def Demo_SharedBank : ConfinedType<Demo_BankType,
    [CPred<"::llvm::cast<::demo::BankType>($_self).getNumber() == 200">], "shared bank">,
  BuildableType<"::demo::BankType::get($_builder.getContext(), 200, 7)">;

def Demo_ScaleOp : Demo_Op<"scale", [Pure, MemoryEffects<[MemRead]>]> {
  let arguments = (ins
    DenseF32ArrayAttr:$factors,
    DefaultValuedAttr<DenseI8ArrayAttr, "{1, 0xff}">:$shifts,
    DefaultValuedAttr<I32Attr, "0xf">:$lanes,
    UnitAttr:$set_lanes);
  let results = (outs Demo_SharedBank:$bank);
  let assemblyFormat = "$factors (`shift` $shifts^)? attr-dict";
}

def Demo_YieldOp : Demo_Op<"yield", [Terminator, HasParent<"BlockOp">]> {
  let assemblyFormat = "attr-dict";
}

def Demo_BlockOp : Demo_Op<"block", [SingleBlockImplicitTerminator<"YieldOp">, RecursiveMemoryEffects]> {
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "$body attr-dict";
}

def Demo_HandleType : TypeDef<Transform_Dialect, "DemoHandle", [TransformHandleTypeInterface]> {
  let mnemonic = "demo.handle";
}

def OffloadOp : Op<Transform_Dialect, "demo.offload",
    [FunctionalStyleTransformOpTrait, MemoryEffectsOpInterface, TransformOpInterface, TransformEachOpTrait]> {
  let summary = "moves loops to the device";
  let arguments = (ins Transform_ConcreteOpType<"scf.for">:$target, Optional<TransformParamTypeInterface>:$size);
  let results = (outs TransformHandleTypeInterface:$result);
  let assemblyFormat = "$target (`by` $size^)? attr-dict `:` functional-type(operands, results)";
}

#ifdef NEEDS_CPP

def Demo_PackedType : TypeDef<Demo_Dialect, "Packed"> {
  let mnemonic = "packed";
  let parameters = (ins "int64_t":$bits, "::demo::Codebook":$codes);
  let assemblyFormat = "`<` $bits custom<Codes>($codes, ref($bits)) `>`";
}

def Demo_Aligned : Type<CPred<"::demo::isAligned($_self)">, "aligned type">;

def Demo_PackOp : Demo_Op<"pack", [PredOpTrait<"it fits", CPred<"fits($_op)">>]> {
  let arguments = (ins Demo_Aligned:$value, DefaultValuedAttr<I64Attr, "kWidth">:$width);
  let results = (outs Demo_PackedType:$result);
  let assemblyFormat = "$value custom<Width>($width) attr-dict `:` type($value)";
}

def Demo_Word : Type<CPred<"$_self.isInteger()">, "word">, BuildableType<"::demo::wordOf($_builder)">;

def Demo_PeekOp : Demo_Op<"peek"> {
  let arguments = (ins Demo_Word:$address);
  let assemblyFormat = "$address attr-dict";
}

def Demo_CallOp : Demo_Op<"call"> {
  let hasCustomAssemblyFormat = 1;
}

#endif
