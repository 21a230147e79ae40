//! Types, apart from what is particular to the shaped ones.

use super::intern::{Interner, interned, leak, leak_str};
use super::text_cache::{TextCache, TextSlot, new_text_cache};
use super::{Attr, FloatKind, Name};

/// How an integer type reads its top bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `i32`: each op decides.
    Signless,
    /// `si32`
    Signed,
    /// `ui32`
    Unsigned,
}

/// The parts of a [`Type`]. In a shape, [`DYNAMIC`](super::DYNAMIC) stands for `?`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's example shows its fields")]
pub enum TypeKind<'a> {
    /// `index`
    Index,
    /// `i32`, `si8`, `ui64`
    Integer { width: u32, signedness: Signedness },
    /// `f32`, `bf16`
    Float(FloatKind),
    /// `none`
    None,
    /// `complex<f32>`
    Complex(Type),
    /// `tuple<i32, f32>`
    Tuple(&'a [Type]),
    /// `(i32) -> f32`
    Function { inputs: &'a [Type], results: &'a [Type] },
    /// `vector<2x[4]xf32>`, with one `scalable` flag for each dimension.
    Vector { shape: &'a [i64], scalable: &'a [bool], element: Type },
    /// `tensor<?x4xf32, #encoding>`
    Tensor { shape: &'a [i64], element: Type, encoding: Option<Attr> },
    /// `tensor<*xf32>`
    UnrankedTensor { element: Type },
    /// `memref<?x4xf32, #layout, 1>`. The identity layout and memory space 0 are `None`.
    MemRef { shape: &'a [i64], element: Type, layout: Option<Attr>, memory_space: Option<Attr> },
    /// `memref<*xf32, 1>`
    UnrankedMemRef { element: Type, memory_space: Option<Attr> },
    /// A type with a [`DialectDef`](super::DialectDef), named as in `transform.op`.
    Dialect { name: Name, parameters: &'a [Attr] },
    /// `!dialect<text>` with no definition, and without needless blanks. `embedded` holds what aliases in the text stood for,
    /// each with the byte offset where it belongs.
    Opaque { dialect: Name, text: &'a str, embedded: &'a [(usize, Attr)] },
}

impl TypeKind<'_> {
    fn leak(self) -> TypeKind<'static> {
        use TypeKind::*;
        match self {
            Index => Index,
            Integer { width, signedness } => Integer { width, signedness },
            Float(kind) => Float(kind),
            None => None,
            Complex(element) => Complex(element),
            Tuple(types) => Tuple(leak(types)),
            Function { inputs, results } => {
                Function { inputs: leak(inputs), results: leak(results) }
            }
            Vector { shape, scalable, element } => {
                Vector { shape: leak(shape), scalable: leak(scalable), element }
            }
            Tensor { shape, element, encoding } => Tensor { shape: leak(shape), element, encoding },
            UnrankedTensor { element } => UnrankedTensor { element },
            MemRef { shape, element, layout, memory_space } => {
                MemRef { shape: leak(shape), element, layout, memory_space }
            }
            UnrankedMemRef { element, memory_space } => UnrankedMemRef { element, memory_space },
            Dialect { name, parameters } => Dialect { name, parameters: leak(parameters) },
            Opaque { dialect, text, embedded } => {
                Opaque { dialect, text: leak_str(text), embedded: leak(embedded) }
            }
        }
    }
}

struct TypeData {
    kind: TypeKind<'static>,
    text: &'static dyn TextCache,
}

/// An MLIR type. It displays as, and parses from, MLIR's syntax.
///
/// ```
/// use transform_ir::{DYNAMIC, Type};
///
/// let matrix = Type::tensor(&[DYNAMIC, 4], Type::f32());
/// assert_eq!(matrix.to_string(), "tensor<?x4xf32>");
/// assert_eq!("tensor<? x 4 x f32>".parse::<Type>().unwrap(), matrix);
/// ```
#[derive(Clone, Copy)]
pub struct Type(&'static TypeData);
interned!(Type);

/// Declares the types that live in statics, so that naming one costs nothing.
macro_rules! common_types {
    ($($name:ident => { $($kind:tt)+ })+) => {
        impl Type {
            $(
                #[doc = concat!("The type `", stringify!($name), "`.")]
                #[inline]
                pub fn $name() -> Self {
                    static TEXT: TextSlot = TextSlot::new();
                    static DATA: TypeData = TypeData { kind: $($kind)+, text: &TEXT };
                    Self(&DATA)
                }
            )+

            #[inline]
            fn common(kind: &TypeKind) -> Option<Self> {
                match kind {
                    $($($kind)+ => Some(Self::$name()),)+
                    _ => None,
                }
            }
        }
    };
}

common_types! {
    index => { TypeKind::Index }
    none => { TypeKind::None }
    i1 => { TypeKind::Integer { width: 1, signedness: Signedness::Signless } }
    i8 => { TypeKind::Integer { width: 8, signedness: Signedness::Signless } }
    i16 => { TypeKind::Integer { width: 16, signedness: Signedness::Signless } }
    i32 => { TypeKind::Integer { width: 32, signedness: Signedness::Signless } }
    i64 => { TypeKind::Integer { width: 64, signedness: Signedness::Signless } }
    f16 => { TypeKind::Float(FloatKind::F16) }
    bf16 => { TypeKind::Float(FloatKind::BF16) }
    f32 => { TypeKind::Float(FloatKind::F32) }
    f64 => { TypeKind::Float(FloatKind::F64) }
}

impl Type {
    /// Interns the type with these parts.
    pub fn new(mut kind: TypeKind<'_>) -> Self {
        static TYPES: Interner<TypeData> = Interner::new();
        if let Some(common) = Self::common(&kind) {
            return common;
        }
        if let TypeKind::MemRef { layout, .. } = &mut kind {
            layout.take_if(|layout| layout.as_affine_map().is_some_and(|map| map.is_identity()));
        }
        if let TypeKind::MemRef { memory_space, .. }
        | TypeKind::UnrankedMemRef { memory_space, .. } = &mut kind
        {
            memory_space.take_if(|space| space.as_i64() == Some(0));
        }
        let make = || TypeData { kind: kind.leak(), text: new_text_cache() };
        Self(TYPES.intern(kind, |known| known.kind == kind, make))
    }

    /// The signless integer type of this width.
    pub fn integer(width: u32) -> Self {
        Self::new(TypeKind::Integer { width, signedness: Signedness::Signless })
    }

    /// The float type of this format.
    pub fn float(kind: FloatKind) -> Self {
        Self::new(TypeKind::Float(kind))
    }

    /// `complex<element>`
    pub fn complex(element: Type) -> Self {
        Self::new(TypeKind::Complex(element))
    }

    /// `tuple<types>`
    pub fn tuple(types: &[Type]) -> Self {
        Self::new(TypeKind::Tuple(types))
    }

    /// `(inputs) -> (results)`
    pub fn function(inputs: &[Type], results: &[Type]) -> Self {
        Self::new(TypeKind::Function { inputs, results })
    }

    /// The dialect type registered as `name`, such as `transform.op`. Nothing is checked, unlike in
    /// the constructors that [`#[type_def]`](crate::type_def) makes.
    pub fn dialect(name: &str, parameters: &[Attr]) -> Self {
        Self::new(TypeKind::Dialect { name: Name::new(name), parameters })
    }

    /// The parts of this type.
    #[inline]
    pub fn kind(self) -> &'static TypeKind<'static> {
        &self.0.kind
    }

    /// The printed form, once it is known not to depend on aliases.
    #[inline]
    pub(crate) fn cached_text(self) -> &'static TextSlot {
        self.0.text.slot()
    }

    /// Whether this is `index`.
    #[inline]
    pub fn is_index(self) -> bool {
        self == Self::index()
    }

    /// Whether this is an integer type of any signedness. `index` is not one.
    #[inline]
    pub fn is_integer(self) -> bool {
        matches!(self.kind(), TypeKind::Integer { .. })
    }

    /// Whether this is an integer type such as `i32`.
    #[inline]
    pub fn is_signless_integer(self) -> bool {
        self.signedness() == Some(Signedness::Signless)
    }

    /// Whether this is an integer type such as `ui32`.
    #[inline]
    pub fn is_unsigned_integer(self) -> bool {
        self.signedness() == Some(Signedness::Unsigned)
    }

    /// Whether this is a float type.
    #[inline]
    pub fn is_float(self) -> bool {
        self.float_kind().is_some()
    }

    /// Whether this is a complex type.
    pub fn is_complex(self) -> bool {
        matches!(self.kind(), TypeKind::Complex(_))
    }

    /// The type of the two parts of a complex type.
    pub fn complex_element(self) -> Option<Type> {
        match *self.kind() {
            TypeKind::Complex(element) => Some(element),
            _ => None,
        }
    }

    /// Whether this is an integer type or `index`.
    #[inline]
    pub fn is_integer_or_index(self) -> bool {
        self.is_integer() || self.is_index()
    }

    /// Whether this is an integer type, `index` or a float type.
    #[inline]
    pub fn is_scalar_number(self) -> bool {
        self.is_integer_or_index() || self.is_float()
    }

    /// Whether this type belongs to a dialect other than `builtin`.
    pub fn is_from_dialect(self) -> bool {
        matches!(self.kind(), TypeKind::Dialect { .. } | TypeKind::Opaque { .. })
    }

    /// The signedness of an integer type.
    #[inline]
    pub fn signedness(self) -> Option<Signedness> {
        match *self.kind() {
            TypeKind::Integer { signedness, .. } => Some(signedness),
            _ => None,
        }
    }

    /// The format of a float type.
    #[inline]
    pub fn float_kind(self) -> Option<FloatKind> {
        match *self.kind() {
            TypeKind::Float(kind) => Some(kind),
            _ => None,
        }
    }

    /// The width of an integer or float type. `index` has none.
    #[inline]
    pub fn bit_width(self) -> Option<u32> {
        match *self.kind() {
            TypeKind::Integer { width, .. } => Some(width),
            TypeKind::Float(kind) => Some(kind.bit_width()),
            _ => None,
        }
    }

    /// The bits that a constant of this scalar type holds, which for `index` is 64.
    #[inline]
    pub fn storage_width(self) -> u32 {
        self.bit_width().unwrap_or(64)
    }

    /// The inputs and results of a function type.
    pub fn as_function(self) -> Option<(&'static [Type], &'static [Type])> {
        match *self.kind() {
            TypeKind::Function { inputs, results } => Some((inputs, results)),
            _ => None,
        }
    }

    /// The name and parameters of a registered dialect type.
    pub fn as_dialect(self) -> Option<(Name, &'static [Attr])> {
        match *self.kind() {
            TypeKind::Dialect { name, parameters } => Some((name, parameters)),
            _ => None,
        }
    }
}
