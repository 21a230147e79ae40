//! Attributes: constant data on ops.

use std::sync::atomic::{AtomicU64, Ordering};

use super::intern::{Interner, interned, leak, leak_str};
use super::text_cache::{TextCache, TextSlot, new_text_cache};
use super::{AffineMap, BigInt, Dictionary, IntegerSet, LocationKind, Name, Type};

/// The parts of an [`Attr`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's example shows its fields")]
pub enum AttrKind<'a> {
    /// `unit`
    Unit,
    /// `1 : i32`, `true`. The value is sign-extended unless the type is unsigned, so `true` is -1.
    Integer { ty: Type, value: i64 },
    /// An integer that does not fit an `i64`.
    BigInteger { ty: Type, value: &'a BigInt },
    /// `1.0 : f32`
    Float { ty: Type, bits: u128 },
    /// `"text"`, or `"text" : ty`
    String { text: &'a str, ty: Option<Type> },
    /// A string that is not UTF-8.
    Bytes { bytes: &'a [u8], ty: Option<Type> },
    /// `[1, "a"]`
    Array(&'a [Attr]),
    /// `{a = 1}`
    Dictionary(Dictionary),
    /// `i32`
    Type(Type),
    /// `@outer::@inner`
    SymbolRef(&'a [Name]),
    /// `affine_map<(d0) -> (d0)>`
    AffineMap(AffineMap),
    /// `affine_set<(d0) : (d0 >= 0)>`
    IntegerSet(IntegerSet),
    /// `strided<[4, 1], offset: ?>`
    Strided { offset: i64, strides: &'a [i64] },
    /// `array<i64: 1, 2>`
    I64Array(&'a [i64]),
    /// `array<i32: 1, 2>`
    I32Array(&'a [i32]),
    /// `array<i1: true>`
    BoolArray(&'a [bool]),
    /// `array<f32: 1.0>` of any other element type, as little-endian bytes.
    DenseArray { element: Type, data: &'a [u8] },
    /// `dense<[1, 2]> : tensor<2xi32>`, as whole little-endian bytes for each element.
    /// A splat holds just one element.
    Dense { ty: Type, data: &'a [u8] },
    /// `dense<["a", "b"]> : tensor<2x!dialect.string>`. A splat holds just one element.
    DenseStrings { ty: Type, elements: &'a [Attr] },
    /// `sparse<[[0, 1]], [5]> : tensor<2x2xi32>`, as two dense attributes.
    Sparse { ty: Type, indices: Attr, values: Attr },
    /// `dense_resource<key> : tensor<2xi32>`. The data is in the file's [`Resources`](super::Resources).
    DenseResource { ty: Type, key: Name },
    /// `distinct[0]<referenced>`
    Distinct { id: u64, referenced: Attr },
    /// `loc("a.mlir":1:2)`
    Location(LocationKind<'a>),
    /// An attribute with a [`DialectDef`](super::DialectDef), named as in `arith.fastmath`.
    Dialect { name: Name, parameters: &'a [Attr] },
    /// `#dialect<text> : ty` with no definition. `embedded` holds what aliases in the text stood
    /// for, each with the byte offset where it belongs.
    Opaque { dialect: Name, text: &'a str, embedded: &'a [(usize, Attr)], ty: Option<Type> },
}

impl AttrKind<'_> {
    fn leak(self) -> AttrKind<'static> {
        use AttrKind::*;
        match self {
            Unit => Unit,
            Integer { ty, value } => Integer { ty, value },
            BigInteger { ty, value } => {
                BigInteger { ty, value: Box::leak(Box::new(value.clone())) }
            }
            Float { ty, bits } => Float { ty, bits },
            String { text, ty } => String { text: leak_str(text), ty },
            Bytes { bytes, ty } => Bytes { bytes: leak(bytes), ty },
            Array(elements) => Array(leak(elements)),
            Dictionary(dictionary) => Dictionary(dictionary),
            Type(ty) => Type(ty),
            SymbolRef(path) => SymbolRef(leak(path)),
            AffineMap(map) => AffineMap(map),
            IntegerSet(set) => IntegerSet(set),
            Strided { offset, strides } => Strided { offset, strides: leak(strides) },
            I64Array(values) => I64Array(leak(values)),
            I32Array(values) => I32Array(leak(values)),
            BoolArray(values) => BoolArray(leak(values)),
            DenseArray { element, data } => DenseArray { element, data: leak(data) },
            Dense { ty, data } => Dense { ty, data: leak(data) },
            DenseStrings { ty, elements } => DenseStrings { ty, elements: leak(elements) },
            Sparse { ty, indices, values } => Sparse { ty, indices, values },
            DenseResource { ty, key } => DenseResource { ty, key },
            Distinct { id, referenced } => Distinct { id, referenced },
            Location(kind) => Location(kind.leak()),
            Dialect { name, parameters } => Dialect { name, parameters: leak(parameters) },
            Opaque { dialect, text, embedded, ty } => {
                Opaque { dialect, text: leak_str(text), embedded: leak(embedded), ty }
            }
        }
    }
}

struct AttrData {
    kind: AttrKind<'static>,
    text: &'static dyn TextCache,
}

/// An MLIR attribute. It displays as, and parses from, MLIR's syntax.
///
/// ```
/// use transform_ir::{Attr, Type};
///
/// let sizes = Attr::array(&[Attr::index(4), Attr::float(Type::f32(), 0.5)]);
/// assert_eq!(sizes.to_string(), "[4 : index, 5.000000e-01 : f32]");
/// assert_eq!("255 : i8".parse::<Attr>().unwrap().as_i64(), Some(-1));
/// ```
#[derive(Clone, Copy)]
pub struct Attr(&'static AttrData);
interned!(Attr);

static ATTRS: Interner<AttrData> = Interner::new();
static UNIT_TEXT: TextSlot = TextSlot::new();
static UNIT: AttrData = AttrData { kind: AttrKind::Unit, text: &UNIT_TEXT };

/// Declares the constructor and accessor of each variant that wraps one value.
macro_rules! wrappers {
    ($($variant:ident($given:ty => $stored:ty), $new:ident, $get:ident, $what:literal;)+) => {
        impl Attr {
            $(
                #[doc = concat!("Makes ", $what, ".")]
                pub fn $new(value: $given) -> Self {
                    Self::new(AttrKind::$variant(value))
                }

                #[doc = concat!("The contents, if this is ", $what, ".")]
                #[inline]
                pub fn $get(self) -> Option<$stored> {
                    match *self.kind() {
                        AttrKind::$variant(value) => Some(value),
                        _ => None,
                    }
                }
            )+
        }
    };
}

wrappers! {
    Array(&[Attr] => &'static [Attr]), array, as_array, "an array of attributes";
    Dictionary(Dictionary => Dictionary), dictionary, as_dictionary, "a dictionary attribute";
    Type(Type => Type), of_type, as_type, "a type attribute";
    SymbolRef(&[Name] => &'static [Name]), symbol_path, as_symbol_path, "a symbol reference, flat or nested";
    AffineMap(AffineMap => AffineMap), affine_map, as_affine_map, "an affine map attribute";
    IntegerSet(IntegerSet => IntegerSet), integer_set, as_integer_set, "an integer set attribute";
    I64Array(&[i64] => &'static [i64]), i64_array, as_i64_array, "an `array<i64>`";
    I32Array(&[i32] => &'static [i32]), i32_array, as_i32_array, "an `array<i32>`";
    BoolArray(&[bool] => &'static [bool]), bool_array, as_bool_array, "an `array<i1>`";
}

impl Attr {
    /// Interns an attribute whose parts are already in their one canonical form.
    pub(crate) fn new(kind: AttrKind<'_>) -> Self {
        let make = || AttrData { kind: kind.leak(), text: new_text_cache() };
        Self(ATTRS.intern(kind, |known| known.kind == kind, make))
    }

    /// The same, but the parts are kept as they are, and not copied.
    pub(super) fn sharing(kind: AttrKind<'static>) -> Self {
        let make = || AttrData { kind, text: new_text_cache() };
        Self(ATTRS.intern(kind, |known| known.kind == kind, make))
    }

    /// The attribute, if it is interned already.
    pub(super) fn find(kind: AttrKind<'_>) -> Option<Self> {
        ATTRS.find(kind, |known| known.kind == kind).map(Self)
    }

    /// `unit`
    #[inline]
    pub fn unit() -> Self {
        Self(&UNIT)
    }

    /// A string attribute.
    pub fn string(text: &str) -> Self {
        Self::new(AttrKind::String { text, ty: None })
    }

    /// A string attribute of any bytes, with a type if one is given.
    pub fn bytes(bytes: &[u8], ty: Option<Type>) -> Self {
        let ty = ty.filter(|&ty| ty != Type::none());
        Self::new(match str::from_utf8(bytes) {
            Ok(text) => AttrKind::String { text, ty },
            Err(_) => AttrKind::Bytes { bytes, ty },
        })
    }

    /// `@name`
    pub fn symbol(name: &str) -> Self {
        Self::symbol_path(&[Name::new(name)])
    }

    /// `strided<[strides], offset: offset>`
    pub fn strided(offset: i64, strides: &[i64]) -> Self {
        Self::new(AttrKind::Strided { offset, strides })
    }

    /// An attribute that refers to `referenced` and equals no other.
    pub fn distinct(referenced: Attr) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self::new(AttrKind::Distinct { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), referenced })
    }

    /// The dialect attribute registered as `name`, such as `arith.fastmath`. Nothing is checked,
    /// unlike in the constructors that [`#[attr_def]`](crate::attr_def) makes.
    pub fn dialect(name: &str, parameters: &[Attr]) -> Self {
        Self::new(AttrKind::Dialect { name: Name::new(name), parameters })
    }

    /// The parts of this attribute.
    #[inline]
    pub fn kind(self) -> &'static AttrKind<'static> {
        &self.0.kind
    }

    /// The printed form without the type, once it is known not to depend on aliases.
    #[inline]
    pub(crate) fn cached_text(self) -> &'static TextSlot {
        self.0.text.slot()
    }

    /// The type of a number, an elements attribute, or another attribute written with one.
    #[inline]
    pub fn ty(self) -> Option<Type> {
        match *self.kind() {
            AttrKind::Integer { ty, .. }
            | AttrKind::BigInteger { ty, .. }
            | AttrKind::Float { ty, .. }
            | AttrKind::Dense { ty, .. }
            | AttrKind::DenseStrings { ty, .. }
            | AttrKind::Sparse { ty, .. }
            | AttrKind::DenseResource { ty, .. } => Some(ty),
            AttrKind::String { ty, .. }
            | AttrKind::Bytes { ty, .. }
            | AttrKind::Opaque { ty, .. } => ty,
            AttrKind::Dialect { name, parameters } => super::dialect::self_type(&name, parameters),
            _ => None,
        }
    }

    /// Whether this is `unit`.
    pub fn is_unit(self) -> bool {
        self == Self::unit()
    }

    /// The text of a string attribute that is UTF-8.
    #[inline]
    pub fn as_str(self) -> Option<&'static str> {
        match *self.kind() {
            AttrKind::String { text, .. } => Some(text),
            _ => None,
        }
    }

    /// The bytes of any string attribute.
    pub fn as_bytes(self) -> Option<&'static [u8]> {
        match *self.kind() {
            AttrKind::Bytes { bytes, .. } => Some(bytes),
            _ => self.as_str().map(str::as_bytes),
        }
    }

    /// The number of elements of an `array<..>`.
    pub fn dense_array_len(self) -> Option<usize> {
        match *self.kind() {
            AttrKind::I64Array(values) => Some(values.len()),
            AttrKind::I32Array(values) => Some(values.len()),
            AttrKind::BoolArray(values) => Some(values.len()),
            AttrKind::DenseArray { element, data } => {
                data.len().checked_div(element.storage_width() as usize / 8)
            }
            _ => None,
        }
    }

    /// The name in a flat symbol reference.
    pub fn as_symbol(self) -> Option<Name> {
        match self.as_symbol_path()? {
            &[name] => Some(name),
            _ => None,
        }
    }

    /// The name and parameters of a registered dialect attribute.
    #[inline]
    pub fn as_dialect(self) -> Option<(Name, &'static [Attr])> {
        match *self.kind() {
            AttrKind::Dialect { name, parameters } => Some((name, parameters)),
            _ => None,
        }
    }

    /// Whether this attribute belongs to a dialect other than `builtin`.
    pub fn is_from_dialect(self) -> bool {
        matches!(self.kind(), AttrKind::Dialect { .. } | AttrKind::Opaque { .. })
    }
}

impl From<Dictionary> for Attr {
    fn from(dictionary: Dictionary) -> Self {
        Self::dictionary(dictionary)
    }
}

impl From<Type> for Attr {
    fn from(ty: Type) -> Self {
        Self::of_type(ty)
    }
}

impl From<AffineMap> for Attr {
    fn from(map: AffineMap) -> Self {
        Self::affine_map(map)
    }
}
