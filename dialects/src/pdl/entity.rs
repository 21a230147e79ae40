//! What the values of a pattern stand for, and the Rust types in which native functions see that.

use transform_ir::prelude::*;

use super::Kind;

/// What a value of a pattern is bound to in a match.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entity {
    /// For `!pdl.attribute`.
    Attr(Attr),
    /// For `!pdl.operation`.
    Op(Op),
    /// For `!pdl.type`.
    Type(Type),
    /// For `!pdl.range<type>`.
    Types(Vec<Type>),
    /// For `!pdl.value`.
    Value(Value),
    /// For `!pdl.range<value>`.
    Values(Vec<Value>),
}

impl Entity {
    /// The type of the values of a pattern that can stand for it.
    pub(super) fn ty(&self) -> Type {
        match self {
            Entity::Attr(_) => Kind::Attribute.single(),
            Entity::Op(_) => Kind::Operation.single(),
            Entity::Type(_) => Kind::Type.single(),
            Entity::Types(_) => Kind::Type.range(),
            Entity::Value(_) => Kind::Value.single(),
            Entity::Values(_) => Kind::Value.range(),
        }
    }

    /// The values that it is, if it is any.
    pub(super) fn values(&self) -> &[Value] {
        match self {
            Entity::Value(value) => std::slice::from_ref(value),
            Entity::Values(values) => values,
            _ => &[],
        }
    }

    /// The types that it is, if it is any.
    pub(super) fn types(&self) -> &[Type] {
        match self {
            Entity::Type(ty) => std::slice::from_ref(ty),
            Entity::Types(types) => types,
            _ => &[],
        }
    }

    pub(super) fn is_erased(&self, ir: &Ir) -> bool {
        match self {
            Entity::Op(op) => op.is_erased(ir),
            other => other.values().iter().any(|value| value.is_erased(ir)),
        }
    }
}

/// The Rust type of an argument or a result of a native function.
#[diagnostic::on_unimplemented(
    message = "a PDL pattern has no values of type `{Self}`",
    note = "use `Attr`, `Op`, `Type`, `Value`, `Vec<Type>` or `Vec<Value>`"
)]
pub trait Typed: Sized {
    /// Its type in a pattern.
    fn ty() -> Type;

    /// Reads an entity that is known to have that type.
    fn of(entity: &Entity) -> Self;

    /// The same as an entity.
    fn entity(self) -> Entity;
}

macro_rules! typed {
    ($($rust:ty = $variant:ident: $ty:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Typed for $rust {
            fn ty() -> Type {
                $ty
            }

            fn of(entity: &Entity) -> Self {
                let Entity::$variant(contents) = entity else {
                    panic!("a native function that takes '{}' was given '{}'", $ty, entity.ty())
                };
                contents.to_owned()
            }

            fn entity(self) -> Entity {
                Entity::$variant(self)
            }
        }
    )*};
}

typed! {
    Attr = Attr: Kind::Attribute.single();
    Op = Op: Kind::Operation.single();
    Type = Type: Kind::Type.single();
    Vec<Type> = Types: Kind::Type.range();
    Value = Value: Kind::Value.single();
    Vec<Value> = Values: Kind::Value.range();
}

/// The results of a native function: none, one, or a tuple of two or three.
pub trait Results {
    /// Their types in a pattern.
    fn types() -> Vec<Type>;

    /// The same as entities.
    fn entities(self) -> Vec<Entity>;
}

impl Results for () {
    fn types() -> Vec<Type> {
        Vec::new()
    }

    fn entities(self) -> Vec<Entity> {
        Vec::new()
    }
}

impl<A: Typed> Results for A {
    fn types() -> Vec<Type> {
        vec![A::ty()]
    }

    fn entities(self) -> Vec<Entity> {
        vec![self.entity()]
    }
}

impl<A: Typed, B: Typed> Results for (A, B) {
    fn types() -> Vec<Type> {
        vec![A::ty(), B::ty()]
    }

    fn entities(self) -> Vec<Entity> {
        vec![self.0.entity(), self.1.entity()]
    }
}

impl<A: Typed, B: Typed, C: Typed> Results for (A, B, C) {
    fn types() -> Vec<Type> {
        vec![A::ty(), B::ty(), C::ty()]
    }

    fn entities(self) -> Vec<Entity> {
        vec![self.0.entity(), self.1.entity(), self.2.entity()]
    }
}

/// What a native constraint returns.
#[diagnostic::on_unimplemented(
    message = "a PDL constraint cannot return `{Self}`",
    note = "return `bool`, or an `Option` of an `Attr`, `Type`, `Value`, `Vec<Type>`, `Vec<Value>` or a tuple of those"
)]
pub trait Checked {
    /// The types of its results in a pattern.
    fn types() -> Vec<Type>;

    /// Its results, if the match may go on.
    fn entities(self) -> Option<Vec<Entity>>;
}

#[diagnostic::do_not_recommend]
impl Checked for bool {
    fn types() -> Vec<Type> {
        Vec::new()
    }

    fn entities(self) -> Option<Vec<Entity>> {
        self.then(Vec::new)
    }
}

#[diagnostic::do_not_recommend]
impl<R: Results> Checked for Option<R> {
    fn types() -> Vec<Type> {
        R::types()
    }

    fn entities(self) -> Option<Vec<Entity>> {
        self.map(R::entities)
    }
}

/// What a native rewrite returns.
#[diagnostic::on_unimplemented(
    message = "a PDL rewrite cannot return `{Self}`",
    note = "return `Matched`, or `Result<T, Refusal>` where `T` is an `Attr`, `Op`, `Type`, `Value`, `Vec<Type>`, `Vec<Value>` or a tuple of those"
)]
pub trait Rewritten {
    /// The types of its results in a pattern.
    fn types() -> Vec<Type>;

    /// Its results, or why the whole rewrite is to be undone.
    fn entities(self) -> Result<Vec<Entity>, Refusal>;
}

#[diagnostic::do_not_recommend]
impl<R: Results> Rewritten for Result<R, Refusal> {
    fn types() -> Vec<Type> {
        R::types()
    }

    fn entities(self) -> Result<Vec<Entity>, Refusal> {
        self.map(R::entities)
    }
}
