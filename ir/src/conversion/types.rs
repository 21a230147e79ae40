//! How types change in a conversion, and how values cross between old and new types.

use smallvec::{SmallVec, smallvec};

use crate::{Block, Ir, Op, Refusal, Rewriter, Type, UnrealizedConversionCast, Value, refusal};

/// What one type becomes: nearly always one type.
pub(super) type Parts = SmallVec<[Type; 2]>;

type Conversion = Box<dyn Fn(Type) -> Option<Parts>>;
type Materialization = Box<dyn Fn(&mut Rewriter, &[Value], &[Type]) -> Option<Vec<Value>>>;

/// The side of a conversion for which a value is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    /// An op that was not converted needs the old type.
    Source,
    /// A converted op needs the new types.
    Target,
}

/// Maps each type to one type, to several or to none. Of the rules, and of the ways to cross between
/// old and new types, the one added last is asked first.
///
/// ```
/// use transform_ir::Type;
/// use transform_ir::conversion::TypeConverter;
///
/// let mut converter = TypeConverter::new();
/// converter.add_conversion(Some).add_expansion(|ty| (ty == Type::i64()).then(|| vec![Type::i32(); 2]));
/// assert_eq!(converter.convert_all(&[Type::i64(), Type::f32()]).unwrap(), [Type::i32(), Type::i32(), Type::f32()]);
/// ```
#[derive(Default)]
pub struct TypeConverter {
    conversions: Vec<Conversion>,
    converts_function_types: bool,
    materializations: Vec<(Side, Materialization)>,
}

impl TypeConverter {
    /// A converter that can convert nothing. Start with `add_conversion(Some)` to keep most types.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a rule, which returns `None` for the types that it leaves to earlier rules.
    pub fn add_conversion(
        &mut self,
        convert: impl Fn(Type) -> Option<Type> + 'static,
    ) -> &mut Self {
        self.conversions.push(Box::new(move |ty| Some(smallvec![convert(ty)?])));
        self
    }

    /// Adds a rule that turns a type into any number of types. With none, its values vanish.
    pub fn add_expansion(
        &mut self,
        expand: impl Fn(Type) -> Option<Vec<Type>> + 'static,
    ) -> &mut Self {
        self.conversions.push(Box::new(move |ty| expand(ty).map(Parts::from_vec)));
        self
    }

    /// Converts the type of a function value by converting its arguments and results, ahead of any rule.
    pub fn convert_function_types(&mut self) -> &mut Self {
        self.converts_function_types = true;
        self
    }

    /// Adds a way to turn a converted value back into its old type, for a user that stays unconverted.
    pub fn add_source_materialization(
        &mut self,
        build: impl Fn(&mut Rewriter, Value, Type) -> Option<Value> + 'static,
    ) -> &mut Self {
        self.add_packing(move |rw, values, ty| match *values {
            [value] => build(rw, value, ty),
            _ => None,
        })
    }

    /// Adds a way to turn an unconverted value into its new type, for a user that was converted.
    pub fn add_target_materialization(
        &mut self,
        build: impl Fn(&mut Rewriter, Value, Type) -> Option<Value> + 'static,
    ) -> &mut Self {
        self.add_unpacking(move |rw, value, types| match *types {
            [ty] => Some(vec![build(rw, value, ty)?]),
            _ => None,
        })
    }

    /// Like [`add_source_materialization`](Self::add_source_materialization), from any number of values.
    pub fn add_packing(
        &mut self,
        build: impl Fn(&mut Rewriter, &[Value], Type) -> Option<Value> + 'static,
    ) -> &mut Self {
        let build: Materialization =
            Box::new(move |rw, values, types| Some(vec![build(rw, values, *types.first()?)?]));
        self.materializations.push((Side::Source, build));
        self
    }

    /// Like [`add_target_materialization`](Self::add_target_materialization), to any number of values.
    pub fn add_unpacking(
        &mut self,
        build: impl Fn(&mut Rewriter, Value, &[Type]) -> Option<Vec<Value>> + 'static,
    ) -> &mut Self {
        let build: Materialization =
            Box::new(move |rw, values, types| build(rw, *values.first()?, types));
        self.materializations.push((Side::Target, build));
        self
    }

    /// Crosses in both directions with `builtin.unrealized_conversion_cast`, for a later conversion to
    /// cancel.
    pub fn add_unrealized_casts(&mut self) -> &mut Self {
        let cast = |rw: &mut Rewriter, values: &[Value], types: &[Type]| {
            Some(UnrealizedConversionCast::create(rw, values, types).results(rw).to_vec())
        };
        self.materializations.push((Side::Source, Box::new(cast)));
        self.materializations.push((Side::Target, Box::new(cast)));
        self
    }

    pub(super) fn parts(&self, ty: Type) -> Option<Parts> {
        if let Some((inputs, results)) = ty.as_function().filter(|_| self.converts_function_types) {
            return Some(smallvec![Type::function(
                &self.convert_all(inputs)?,
                &self.convert_all(results)?
            )]);
        }
        self.conversions.iter().rev().find_map(|convert| convert(ty))
    }

    /// What `ty` becomes, if that is one type.
    pub fn convert(&self, ty: Type) -> Option<Type> {
        match self.parts(ty)?[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// What `types` become, end to end, if all can be converted.
    pub fn convert_all(&self, types: &[Type]) -> Option<Vec<Type>> {
        let mut converted = Vec::with_capacity(types.len());
        for &ty in types {
            converted.extend(self.parts(ty)?);
        }
        Some(converted)
    }

    /// Whether all of `types` stay as they are.
    pub fn keeps(&self, types: &[Type]) -> bool {
        types.iter().all(|&ty| self.convert(ty) == Some(ty))
    }

    /// Whether the types of the operands and results of `op` stay as they are.
    pub fn keeps_types_of(&self, ir: &Ir, op: Op) -> bool {
        self.keeps(&op.operand_types(ir)) && self.keeps(&op.result_types(ir))
    }

    /// Whether the types of the arguments of `block` stay as they are.
    pub fn keeps_signature_of(&self, ir: &Ir, block: Block) -> bool {
        self.keeps(&block.argument_types(ir))
    }

    /// `value` as one of type `ty`, by the first source materialization that knows how.
    pub fn materialize_source(&self, rw: &mut Rewriter, value: Value, ty: Type) -> Option<Value> {
        self.materialize(rw, Side::Source, &[value], &[ty])?.pop()
    }

    /// `value` as one of type `ty`, by the first target materialization that knows how.
    pub fn materialize_target(&self, rw: &mut Rewriter, value: Value, ty: Type) -> Option<Value> {
        self.materialize(rw, Side::Target, &[value], &[ty])?.pop()
    }

    /// Values of `types` that stand for `values`. A way that declines leaves nothing behind.
    pub(super) fn materialize(
        &self,
        rw: &mut Rewriter,
        side: Side,
        values: &[Value],
        types: &[Type],
    ) -> Option<Vec<Value>> {
        let mut ways = self.materializations.iter().rev().filter(|entry| entry.0 == side);
        ways.find_map(|(_, build)| rw.try_or_rollback(|rw| build(rw, values, types).ok_or(())).ok())
    }
}

/// Why a pattern cannot go on with a value of type `ty`.
pub(super) fn unconvertible(ty: Type) -> Refusal {
    refusal!("the type converter has no rule for '{ty}'")
}
