//! The expansions rely on no name in the user's scope, and raise no warning.

#![deny(warnings, missing_docs, unused_qualifications, unreachable_pub)]
#![forbid(unsafe_code)]

/// No prelude at all, not even the standard one.
#[no_implicit_prelude]
pub mod bare {
    use ::transform_runtime as runtime;

    /// A way to round.
    #[derive(::std::clone::Clone, ::std::marker::Copy, runtime::ir::AttrEnum)]
    #[attr_enum(dialect = "ui.rounding", crate = runtime::ir)]
    pub enum Rounding {
        /// Down.
        Floor,
    }

    /// A handle.
    #[runtime::ir::type_def(name = "transform.ui.bare", holds = ops, crate = runtime)]
    pub struct BareHandle;

    /// A shape.
    #[runtime::ir::attr_def(
        name = "ui.shape",
        format = "`<` custom<runtime::ir::DimensionList>($sizes) (`,` $rounding^)? `>`",
        crate = runtime::ir
    )]
    pub struct Shape {
        #[param(default = [1], len = 1..)]
        sizes: ::std::vec::Vec<i64>,
        rounding: ::std::option::Option<Rounding>,
    }

    /// Does nothing.
    #[runtime::transform_op(
        name = "ui.bare",
        payload = reads,
        crate = runtime,
        format = "$target (`round` $rounding^)? custom<runtime::ir::DynamicIndexList>($sizes, $constants)
                  attr-dict `:` functional-type(operands, results)"
    )]
    pub struct Bare {
        #[reads]
        target: runtime::OpHandle,
        #[attr]
        rounding: ::std::option::Option<Rounding>,
        #[mixed(operands = "sizes", constants = "constants")]
        sizes: runtime::Sizes,
    }

    impl runtime::Apply for Bare {
        fn apply(&self, _: &runtime::ir::Ir) -> runtime::Outcome {
            runtime::require!(self.rounding.is_none(), "cannot round");
            runtime::Outcome::Ok(())
        }
    }
}

/// The dependency under another name, and standard names taken by the user's own items.
#[allow(dead_code, non_camel_case_types)]
pub mod shadowed {
    use ::transform_runtime as renamed;
    use renamed::ir::constraints::AnyType;

    mod transform_runtime {}
    mod transform_ir {}
    mod core {}
    mod std {}
    struct Option;
    struct Result;
    struct Vec;
    struct Box;
    struct String;
    struct Some;
    struct None;
    struct Ok;
    struct Op;

    renamed::ir::attr_flags! {
        /// Hints.
        #[attr_enum(crate = renamed::ir)]
        pub struct Hints {
            /// The code is hot.
            const HOT = 1;
        }
    }

    /// Has fields named like the macros' own variables.
    #[renamed::ir::op(name = "ui.shadowed", crate = renamed::ir)]
    pub struct Payload {
        #[operand]
        rw: AnyType,
        #[operand]
        builder: AnyType,
        #[attr]
        ir: Hints,
        #[result]
        value: AnyType,
    }

    /// Has fields named like the expansion's own items.
    #[renamed::ir::type_def(name = "ui.shadowed", crate = renamed::ir)]
    pub struct ShadowedType {
        params: Hints,
        #[param(default)]
        table: bool,
        r#type: renamed::ir::Type,
    }

    /// Something to attach.
    #[renamed::ir::op_interface(crate = renamed::ir)]
    pub trait Marked {}

    #[renamed::ir::attach(crate = renamed::ir)]
    impl Marked for Payload {}

    /// Does nothing.
    #[renamed::transform_op(name = "ui.shadowed", payload = reads, crate = renamed)]
    pub struct Shadowed {
        #[reads]
        op: ::std::vec::Vec<renamed::OpHandle>,
        #[attr]
        ir: ::std::option::Option<i64>,
    }

    impl renamed::Apply for Shadowed {
        fn apply(&self, _: &renamed::ir::Ir) -> renamed::Outcome {
            renamed::Outcome::Ok(())
        }
    }
}

/// Aliases, raw identifiers, `#[cfg]` and `macro_rules!`.
pub mod ordinary_rust {
    use transform_runtime::prelude::*;

    type Anchor = Option<OpHandle>;
    type Count = Option<i64>;

    /// Counts nothing.
    #[cfg(all())]
    #[transform_op(
        name = "ui.aliased",
        payload = reads,
        format = "(`in` $in^ `:` type($in))? (`x` $count^)? `as` $type attr-dict"
    )]
    pub struct Aliased {
        #[reads]
        r#in: Anchor,
        #[attr]
        count: Count,
        #[attr]
        r#type: Type,
    }

    impl Apply for Aliased {
        fn apply(&self, _: &Ir) -> Outcome {
            require!(self.r#in.is_some() && self.r#type.is_index(), "no count: {:?}", self.count);
            Ok(())
        }
    }

    #[transform_op(name = "ui.configured_out", payload = reads, format = "not a format")]
    #[cfg(any())]
    struct ConfiguredOut {}

    /// Has a line break as ODS writes it, and derives what the macro would.
    #[op(name = "ui.two_lines", format = "`first` `\n` `second` attr-dict")]
    #[derive(Clone, Copy, Debug)]
    pub struct TwoLines;

    macro_rules! family {
        ($($op:ident $name:literal $field:ident: $ty:ty = $default:expr;)*) => {$(
            #[doc = concat!("The op `", $name, "`.")]
            #[transform_op(name = $name, payload = reads, upstream_only)]
            pub struct $op {
                #[attr(default = $default)]
                $field: $ty,
            }
        )*};
    }

    family! {
        Sized "ui.sized" size: i64 = 4;
        Named "ui.named" label: String = "none";
    }
}

fn main() {
    use transform_runtime::prelude::*;

    let script = r#"
        transform.ui.aliased x 2 as index
        transform.ui.sized {size = 4}
        transform.ui.named {label = "mine"}"#;
    let rw = &mut Rewriter::new();
    let module = parse_source(rw, script, "script.mlir", Default::default()).unwrap();
    let expected = "module {\n  transform.ui.aliased x 2 as index\n  transform.ui.sized\n  \
                    transform.ui.named {label = \"mine\"}\n}\n";
    assert_eq!(print_op(rw, module, Default::default()), expected);
    let module = parse_source(rw, "ui.two_lines first second", "op.mlir", Default::default());
    assert!(print_op(rw, module.unwrap(), Default::default()).contains(" first\n "));
    assert!(OpName::lookup("transform.ui.configured_out").is_none());
    assert!(OpName::get("ui.shadowed").implements::<dyn shadowed::Marked>());
}
