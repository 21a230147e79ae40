//! MLIR's C++ API, and what each part of it is in Rust. In a template, `@` is the receiver and `#` the
//! argument. A test may be several, joined by ` && ` or by ` || `.

use transform_runtime::ir::FloatKind;

use super::Kind;

/// The test for `isa<class>` of a builtin type.
pub(super) fn type_class(class: &str) -> Option<String> {
    let test = match class {
        "Type" => "",
        "IntegerType" => "@.is_integer()",
        "IndexType" => "@.is_index()",
        "FloatType" => "@.is_float()",
        "NoneType" => "@ == Type::none()",
        "ComplexType" => "@.is_complex()",
        "TupleType" => "matches!(@.kind(), TypeKind::Tuple(_))",
        "FunctionType" => "@.as_function().is_some()",
        "ShapedType" => "@.is_shaped()",
        "TensorType" => "@.is_tensor()",
        "RankedTensorType" => "@.is_ranked_tensor()",
        "UnrankedTensorType" => "@.is_tensor() && @.rank().is_none()",
        "BaseMemRefType" => "@.is_memref()",
        "MemRefType" => "@.is_ranked_memref()",
        "UnrankedMemRefType" => "@.is_memref() && @.rank().is_none()",
        "VectorType" => "@.is_vector()",
        "FixedVectorType" => "@.is_vector() && !@.is_scalable()",
        "ScalableVectorType" => "@.is_scalable()",
        _ => return float_type(class).map(|ty| format!("@ == {ty}")),
    };
    Some(test.to_owned())
}

/// The type that is the only one of its class, as `Float8E5M2Type` is, or that `isF16` asks for.
pub(super) fn float_type(name: &str) -> Option<String> {
    let name = name.trim_end_matches("Type").replace("FloatTF", "TF").replace("Float", "F");
    let kind = FloatKind::ALL.iter().find(|kind| kind.name().eq_ignore_ascii_case(&name))?;
    Some(match kind {
        FloatKind::F16 | FloatKind::BF16 | FloatKind::F32 | FloatKind::F64 => {
            format!("Type::{}()", kind.name())
        }
        _ => format!("Type::float(FloatKind::{kind:?})"),
    })
}

/// The test for `isa<class>` of a builtin attribute.
pub(super) fn attribute_class(class: &str) -> Option<&'static str> {
    Some(match class {
        "Attribute" => "",
        "UnitAttr" => "@.is_unit()",
        "BoolAttr" => "@.as_bool().is_some()",
        "IntegerAttr" => "@.is_integer()",
        "FloatAttr" => "@.as_float_bits().is_some()",
        "StringAttr" => "@.as_bytes().is_some()",
        "TypeAttr" => "@.as_type().is_some()",
        "TypedAttr" => "@.ty().is_some()",
        "ArrayAttr" => "@.as_array().is_some()",
        "DictionaryAttr" => "@.as_dictionary().is_some()",
        "SymbolRefAttr" => "@.as_symbol_path().is_some()",
        "FlatSymbolRefAttr" => "@.as_symbol().is_some()",
        "AffineMapAttr" => "@.as_affine_map().is_some()",
        "IntegerSetAttr" => "@.as_integer_set().is_some()",
        "LocationAttr" => "matches!(@.kind(), AttrKind::Location(_))",
        "DenseI64ArrayAttr" => "@.as_i64_array().is_some()",
        "DenseI32ArrayAttr" => "@.as_i32_array().is_some()",
        "DenseBoolArrayAttr" => "@.as_bool_array().is_some()",
        "ElementsAttr" => "@.is_elements()",
        "DenseElementsAttr" => {
            "matches!(@.kind(), AttrKind::Dense { .. } | AttrKind::DenseStrings { .. })"
        }
        "DenseIntElementsAttr" => {
            "matches!(@.kind(), AttrKind::Dense { ty, .. } if ty.element_type().is_integer_or_index())"
        }
        "DenseFPElementsAttr" => {
            "matches!(@.kind(), AttrKind::Dense { ty, .. } if ty.element_type().is_float())"
        }
        _ => return None,
    })
}

/// A method that returns `bool`.
pub(super) fn test(receiver: Kind, method: &str, arguments: usize) -> Option<String> {
    let test = match (receiver, method, arguments) {
        (Kind::Type, "isIndex", 0) => "@.is_index()",
        (Kind::Type, "isInteger", 0) => "@.is_integer()",
        (Kind::Type, "isInteger", 1) => "@.is_integer() && @.bit_width() == Some(#)",
        (Kind::Type, "isSignlessInteger" | "isSignless", 0) => "@.is_signless_integer()",
        (Kind::Type, "isSignlessInteger", 1) => "@ == Type::integer(#)",
        (Kind::Type, "isSignedInteger", 0) => "@.signedness() == Some(Signedness::Signed)",
        (Kind::Type, "isSignedInteger", 1) => {
            "@.signedness() == Some(Signedness::Signed) && @.bit_width() == Some(#)"
        }
        (Kind::Type, "isUnsignedInteger", 0) => "@.is_unsigned_integer()",
        (Kind::Type, "isUnsignedInteger", 1) => {
            "@.is_unsigned_integer() && @.bit_width() == Some(#)"
        }
        (Kind::Type, "isIntOrIndex", 0) => "@.is_integer_or_index()",
        (Kind::Type, "isIntOrFloat", 0) => "@.is_integer() || @.is_float()",
        (Kind::Type, "isIntOrIndexOrFloat", 0) => "@.is_scalar_number()",
        (Kind::Type, "isSignlessIntOrIndex", 0) => "@.is_signless_integer() || @.is_index()",
        (Kind::Type, "isSignlessIntOrFloat", 0) => "@.is_signless_integer() || @.is_float()",
        (Kind::Type, "isSignlessIntOrIndexOrFloat", 0) => {
            "@.is_signless_integer() || @.is_index() || @.is_float()"
        }
        (Kind::Type, "hasRank", 0) => "@.rank().is_some()",
        (Kind::Type, "hasStaticShape", 0) => "@.has_static_shape()",
        (Kind::Type, "isScalable", 0) => "@.is_scalable()",
        (Kind::Type, "isStrided", 0) => "@.strides_and_offset().is_some()",
        (Kind::Type, _, 0) => {
            return Some(format!("@ == {}", float_type(method.strip_prefix("is")?)?));
        }
        (Kind::Flags, "back", 0) => "@.last() == Some(&true)",
        (Kind::Number("i64"), "isNegative", 0) => "@ < 0",
        (Kind::Number("i64"), "isNonNegative", 0) => "@ >= 0",
        (Kind::Number("i64"), "isStrictlyPositive", 0) => "@ > 0",
        (Kind::Number("i64"), "isPowerOf2", 0) => "@.count_ones() == 1",
        (Kind::Numbers | Kind::Types | Kind::Attrs | Kind::Other("str"), "empty", 0) => {
            "@.is_empty()"
        }
        _ => return None,
    };
    Some(test.to_owned())
}

/// A method that returns something else: its template, its kind, and whether it is an `Option`.
/// `class` is what the receiver has been cast to.
pub(super) fn getter(
    receiver: Kind,
    class: &str,
    method: &str,
) -> Option<(&'static str, Kind, bool)> {
    const COUNT: Kind = Kind::Number("usize");
    const INTEGER: Kind = Kind::Number("i64");
    Some(match (receiver, class, method) {
        (Kind::Value, _, "getType") => ("@", Kind::Type, false),
        (Kind::Type, "ComplexType", "getElementType") => ("@.complex_element()", Kind::Type, true),
        (Kind::Type, _, "getElementType") => ("@.element_type()", Kind::Type, false),
        (Kind::Type, _, "getRank") => ("@.rank()", COUNT, true),
        (Kind::Type, _, "getShape") => ("@.shape()", Kind::Numbers, true),
        (Kind::Type, _, "getNumElements") => ("@.num_elements()", INTEGER, true),
        (Kind::Type, _, "getWidth" | "getIntOrFloatBitWidth") => {
            ("@.bit_width()", Kind::Number("u32"), true)
        }
        (Kind::Type, _, "getElementTypeBitWidth") => {
            ("@.element_type().bit_width()", Kind::Number("u32"), true)
        }
        (Kind::Type, _, "getScalableDims") => ("@.scalable_dims()", Kind::Flags, false),
        (Kind::Type, _, "getTypeID") => {
            ("std::mem::discriminant(@.kind())", Kind::Other("class"), false)
        }
        (Kind::Type, "FunctionType", "getInputs") => {
            ("@.as_function().map(|it| it.0)", Kind::Types, true)
        }
        (Kind::Type, "FunctionType", "getResults") => {
            ("@.as_function().map(|it| it.1)", Kind::Types, true)
        }
        (Kind::Type, "OperationType", "getOperationName") => {
            ("types::op_name(@)", Kind::Other("str"), true)
        }
        (Kind::Attr, _, "getType") => ("@.ty()", Kind::Type, true),
        (Kind::Attr, "TypeAttr", "getValue") => ("@.as_type()", Kind::Type, true),
        (Kind::Attr, "IntegerAttr", "getValue" | "getInt") => ("@.as_i64()", INTEGER, true),
        (Kind::Attr, "StringAttr", "getValue") => ("@.as_str()", Kind::Other("str"), true),
        (Kind::Attr, "ArrayAttr", "getValue") => ("@.as_array()", Kind::Attrs, true),
        (Kind::Attr, "ArrayAttr", "size") => ("@.as_array().map(<[_]>::len)", COUNT, true),
        (Kind::Attr, "DenseI64ArrayAttr", "asArrayRef") => {
            ("@.as_i64_array()", Kind::Numbers, true)
        }
        (Kind::Attr, "DenseArrayAttr" | "DenseI64ArrayAttr" | "DenseI32ArrayAttr", "size") => {
            ("@.dense_array_len()", COUNT, true)
        }
        (Kind::Numbers, _, "front") => ("@.first().copied()", INTEGER, true),
        (Kind::Numbers, _, "back") => ("@.last().copied()", INTEGER, true),
        (Kind::Flags, _, "drop_back") => {
            ("@.split_last().map_or(&[][..], |it| it.1)", Kind::Flags, false)
        }
        (Kind::Number("i64"), _, "getSExtValue") => ("@", INTEGER, false),
        (Kind::Numbers | Kind::Types | Kind::Attrs, _, "size") => ("@.len()", COUNT, false),
        _ => return None,
    })
}

/// A call that makes a builtin type: `$_builder.getI32Type()`, or `IntegerType::get(context, 1)` given as
/// `IntegerType`. `#` stands for all its arguments but the context.
pub(super) fn constructor(name: &str, arguments: &[Kind]) -> Option<String> {
    use Kind::{Literal, Numbers, Type};
    let name = name.strip_prefix("get").unwrap_or(name);
    let template = match (name, arguments) {
        ("IndexType", []) => "Type::index()",
        ("NoneType", []) => "Type::none()",
        ("IntegerType", [Literal]) => "Type::integer(#)",
        ("ComplexType", [Type]) => "Type::complex(#)",
        ("VectorType", [Numbers, Type]) => "Type::vector(#)",
        ("RankedTensorType", [Numbers, Type]) => "Type::tensor(#)",
        ("MemRefType", [Numbers, Type]) => "Type::memref(#)",
        (_, []) => {
            let width =
                name.strip_prefix('I').and_then(|it| it.strip_suffix("Type")?.parse::<u32>().ok());
            return width
                .map(|width| format!("Type::integer({width})"))
                .or_else(|| float_type(name));
        }
        _ => return None,
    };
    Some(template.to_owned())
}

/// The types of MLIR's `quant` dialect have no records, and are kept as text here.
pub(super) const QUANTIZED_WIDTH: &str = r#"fn NAME(ty: Type) -> Option<u32> {
    let TypeKind::Opaque { dialect, text, .. } = ty.kind() else { return None };
    // The text starts as `uniform<i8:f32` does.
    let storage = text.split_once('<')?.1.trim_start_matches([' ', 's', 'u', 'i']);
    let digits = storage.split(|letter: char| !letter.is_ascii_digit()).next()?;
    digits.parse().ok().filter(|_| *dialect == "quant")
}"#;
