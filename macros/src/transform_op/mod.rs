//! `#[transform_op]`: a struct whose fields the interpreter fills before it calls the op's code.

mod arguments;
mod builder;
mod fields;

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ItemStruct;
use syn::spanned::Spanned;

use self::arguments::{Effect, Own, Part};
use self::fields::Mixed;
use crate::family::{Constant, Family};
use crate::mistakes::Mistakes;
use crate::model::{self, Declaration, Field, Flavor, Kind, Role};
use crate::table::{self, Additions};

pub(crate) fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    match model::parse_struct(item) {
        Ok(item) if Family::is_declared_by(&item) => expand_family(Family::read(arguments, item)),
        Ok(item) => expand_one(arguments, item).0,
        Err(fallback) => fallback,
    }
}

/// Each member is an op of its own, with a private method for each constant. The family's name is
/// no type: it only lists the members for `#[for_ops]`.
fn expand_family(family: Family) -> TokenStream {
    let mut code = family.mistakes.to_token_stream();
    for (position, member) in family.members.iter().enumerate() {
        let (op, ir) = expand_one(member.arguments.clone(), member.item.clone());
        let member = &member.item.ident;
        let constants = family.constants.iter().map(|Constant { ident, ty, attrs, values }| {
            let value = &values[position];
            quote! {
                #(#attrs)*
                fn #ident(&self) -> &'static #ty {
                    static VALUE: #ty = #value;
                    &VALUE
                }
            }
        });
        code.extend(quote!(#op impl #member { #(#constants)* }));
        if position == 0 {
            code.extend(family.repeater(&ir));
        }
    }
    code
}

/// The code for one op, and the path by which it names the IR crate.
fn expand_one(arguments: TokenStream, mut written: ItemStruct) -> (TokenStream, TokenStream) {
    let mut mistakes = Mistakes::default();
    let (shared, own) = arguments::read(arguments, &mut mistakes);
    fields::wrap_bare_interfaces(&mut written, &mut mistakes);
    let (lowered, mixed) = fields::lower(&written, &mut mistakes);
    let declaration = Declaration::new(Flavor::Transform, shared, lowered, &mut mistakes);
    let part = own.part(&declaration, &mut mistakes);
    let unknown = mistakes.as_type();
    let op =
        TransformOp { written: &written, declaration: &declaration, own, part, mixed, unknown };

    let runtime = declaration.arguments.crate_path.as_ref();
    let runtime = runtime.map_or_else(|| quote!(transform_runtime), ToTokens::to_token_stream);
    let items = [
        op.checked_handles(),
        op.decoding(),
        op.running(),
        op.per_target(),
        op.builder(),
        op.patterns(),
        op.registry_entry(&mut mistakes),
    ];
    let additions = Additions {
        extension: Some(quote!(&__TRANSFORM)),
        // A script op is never dead code, even if it only reads.
        effects: vec![format_ident!("Read"), format_ident!("Write")],
        hooks: op.shared_rules(),
        given_to_create: op.given_to_create(),
        items: quote! {
            use #runtime::expansion::{self as __rt, NoBehaviours as _};
            #(#items)*
        },
        ..Additions::default()
    };
    let ir = quote!(#runtime::ir);
    let table = table::generate(&declaration, &ir, additions, mistakes);
    let ItemStruct { attrs, vis, ident, .. } = &written;
    let fields = fields::without_markers(&written);
    let code = quote! {
        #(#attrs)*
        #vis struct #ident {
            #(#[allow(dead_code)] #fields,)*
            __op: #ir::Op,
        }
        #table
    };
    (code, ir)
}

struct TransformOp<'a> {
    written: &'a ItemStruct,
    declaration: &'a Declaration,
    own: Own,
    part: Part,
    mixed: Vec<Mixed>,
    /// After a mistake, what stands for the types in the signature of the op's method.
    unknown: Option<TokenStream>,
}

impl TransformOp<'_> {
    /// Whether the declaration is free of mistakes, so that the model has every field.
    fn is_sound(&self) -> bool {
        self.unknown.is_none()
    }

    /// `ty`, unless a mistake leaves it in doubt.
    fn if_sound(&self, ty: TokenStream) -> TokenStream {
        self.unknown.clone().unwrap_or(ty)
    }

    /// The fields of the model that are also fields of the struct.
    fn plain_fields(&self) -> impl Iterator<Item = &Field> {
        let is_written = |field: &&Field| {
            self.written.fields.iter().any(|written| written.ident.as_ref() == Some(&field.ident))
        };
        self.declaration.fields.iter().filter(is_written)
    }

    fn handles(&self, kind: Kind) -> Vec<&Field> {
        self.plain_fields().filter(|field| field.kind == kind).collect()
    }

    /// An alias for the type of each handle field. That of a wrong type is an error that the compiler
    /// has reported already, so it says nothing more about it, not even in the op's own methods.
    fn checked_handles(&self) -> TokenStream {
        let is_handle =
            |field: &&Field| matches!(field.role, Role::Reads | Role::Consumes | Role::Produces);
        let alias = |field: &Field| {
            let (name, ty) = (field.checked_handle(), &field.ty);
            quote! {
                #[allow(non_camel_case_types)]
                type #name = <[(); __rt::check_field::<#ty>()] as __rt::Checked<#ty>>::Field;
            }
        };
        self.declaration.fields.iter().filter(is_handle).map(alias).collect()
    }

    fn decoding(&self) -> TokenStream {
        let ident = &self.declaration.ident;
        let plain = self.plain_fields().map(|field| {
            let (Field { ident, index, .. }, as_trait) = (field, field.as_trait());
            let value = match field.kind {
                Kind::Operand => quote!(#as_trait::declared(__ir, __rt::operand_values(__NAME, __ir, __op, #index))),
                Kind::Result => quote!(#as_trait::declared(__ir, __NAME.result_group(__ir, __op, #index))),
                Kind::Attribute => quote!(#as_trait::field(__NAME, __ir, __op, #index)),
                Kind::Region | Kind::Successor => quote!(#as_trait::field(__ir, __op, #index)),
            };
            quote!(#ident: #value)
        });
        let mixed = self.mixed.iter().map(|mixed| mixed.initializer(self.declaration));
        let value = match self.is_sound() {
            true => quote!(Self { #(#plain,)* #(#mixed,)* __op }),
            false => quote!(::core::unreachable!()),
        };
        quote! {
            impl __rt::FromOp for #ident {
                fn declared_name() -> __rt::OpName {
                    __NAME
                }

                fn from_op(__ir: &__rt::Ir, __op: __rt::Op) -> Self {
                    #value
                }
            }

            impl ::core::ops::Deref for #ident {
                type Target = __rt::Op;

                fn deref(&self) -> &__rt::Op {
                    &self.__op
                }
            }
        }
    }

    /// The type that the op returns for its results, a pattern that takes it apart, and the code
    /// that stores the parts. `element` is `List` or `Item`.
    fn returned(&self, element: &str, store: &str) -> (TokenStream, TokenStream, TokenStream) {
        let (element, store) = (format_ident!("{element}"), format_ident!("{store}"));
        let results = self.handles(Kind::Result);
        let types = results.iter().map(|field| {
            let (span, field) = (field.ty.span(), field.as_trait());
            quote_spanned!(span=> #field::Each<<#field::Handle as __rt::Handle>::#element>)
        });
        let names: Vec<_> =
            (0..results.len()).map(|index| format_ident!("__result{index}")).collect();
        let stores = results.iter().zip(&names).map(|(field, name)| {
            let (ident, as_trait) = (&field.ident, field.as_trait());
            quote!(#as_trait::#store(&self.#ident, #name, __outputs);)
        });
        (self.if_sound(quote!((#(#types),*))), quote!((#(#names),*)), quote!(#(#stores)*))
    }

    fn running(&self) -> TokenStream {
        let (ident, name) = (&self.declaration.ident, self.declaration.name());
        let access = self.if_sound(match self.part {
            Part::Step(Effect::Modifies | Effect::Derived) => quote!(__rt::Modifies),
            _ => quote!(__rt::Reads),
        });
        let operands = self.handles(Kind::Operand);
        let loads = operands.iter().enumerate().map(|(position, field)| {
            let (ident, as_trait) = (&field.ident, field.as_trait());
            let load = quote!(#as_trait::load(&mut self.#ident, __state));
            if position == 0 { quote!(__first(#load)?;) } else { quote!(#load?;) }
        });
        let sizes = self.mixed.iter().map(|mixed| &mixed.ident);
        let (results, pattern, stores) = self.returned("List", "store_lists");
        quote! {
            impl __rt::TransformOp for #ident {
                const NAME: &'static ::core::primitive::str = #name;
                type Results = #results;
                type Access = #access;

                fn load_handles(&mut self, __state: &__rt::TransformState<'_>, __first: fn(__rt::Outcome) -> __rt::Outcome) -> __rt::Outcome {
                    #(#loads)*
                    __rt::Outcome::Ok(())
                }

                fn for_each_sizes(&mut self, __visit: &mut dyn ::core::ops::FnMut(&mut __rt::Sizes)) {
                    #(__visit(&mut self.#sizes);)*
                }

                fn store(&self, #pattern: Self::Results, __outputs: &mut __rt::Outputs) {
                    #stores
                }
            }
        }
    }

    /// Every op that runs gets this, so that one with no operand has one error, not several.
    fn per_target(&self) -> TokenStream {
        if !self.has_behaviour() {
            return TokenStream::new();
        }
        let (field, value) = match self.handles(Kind::Operand).first() {
            Some(first @ Field { ident, .. }) => (first.as_trait(), quote!(&self.#ident)),
            None => (
                quote!(<__rt::Vec<__rt::OpHandle> as __rt::HandleField>),
                quote!(const { &__rt::Vec::new() }),
            ),
        };
        let ident = &self.declaration.ident;
        let operand = self.if_sound(quote_spanned!(field.span()=> #field::Handle));
        let (items, pattern, stores) = self.returned("Item", "store_items");
        let others = self.handles(Kind::Operand).into_iter().skip(1);
        let (others, traits): (Vec<_>, Vec<_>) =
            others.map(|field| (&field.ident, field.as_trait())).unzip();
        let begin_turn = (!others.is_empty()).then(|| {
            quote! {
                fn begin_turn(&mut self, __turn: __rt::Turn) {
                    #(#traits::begin_turn(&mut self.#others, __turn);)*
                }
            }
        });
        quote! {
            impl __rt::PerTarget for #ident {
                type Operand = #operand;
                type Items = #items;

                fn targets(&self) -> &[Self::Operand] {
                    #field::handles(#value)
                }

                #begin_turn

                fn store_items(&self, #pattern: Self::Items, __outputs: &mut __rt::Outputs) {
                    #stores
                }
            }
        }
    }

    fn has_behaviour(&self) -> bool {
        matches!(self.part, Part::Step(_)) && !self.own.upstream_only.is_present()
    }

    /// Wraps the op's own verifiers in those that its arguments ask for.
    fn shared_rules(&self) -> TokenStream {
        let ident = &self.declaration.ident;
        let top_level = self.own.top_level.is_present().then(|| {
            quote!(verify: __ir::Some(|ir, op| __rt::verify_top_level_step(ir, op, __ir::Probe::<#ident>::VERIFY)),)
        });
        let derived = matches!(self.part, Part::Step(Effect::Derived)).then(|| {
            quote! {
                verify_regions:
                    __ir::Some(|ir, op| __rt::verify_derived_step(ir, op, __ir::Probe::<#ident>::VERIFY_REGIONS)),
            }
        });
        quote!(#top_level #derived)
    }

    fn registry_entry(&self, mistakes: &mut Mistakes) -> TokenStream {
        let (ident, name, own) = (&self.declaration.ident, self.declaration.name(), &self.own);
        let (role, payload) = match &self.part {
            Part::Step(effect) => (quote!(Step), format_ident!("{effect:?}")),
            Part::Terminator => (quote!(Terminator), format_ident!("Reads")),
            Part::Descriptor(_) => (quote!(Descriptor), format_ident!("Reads")),
        };
        let consumed = self.declaration.fields.iter().filter(|field| field.role == Role::Consumes);
        let (consumed_names, consumed_indices): (Vec<_>, Vec<_>) =
            consumed.map(|field| (&field.name, field.index)).unzip();
        let derive_effects = match matches!(self.part, Part::Step(Effect::Derived)) {
            true => quote_spanned!(ident.span()=> __rt::derived_effects::<#ident>()),
            false => {
                let message = "`DeriveEffects` would never be asked; say `payload = derived`";
                let is_derived = quote!(__rt::Behaviours::<#ident>::DERIVES_EFFECTS);
                if self.is_sound() {
                    mistakes.when(is_derived, ident.span(), message);
                }
                quote!(__rt::None)
            }
        };
        let [upstream_only, reports_tracking, repeated_handles, top_level] =
            [own.upstream_only, own.reports_tracking, own.repeated_handles, own.top_level]
                .map(|flag| flag.is_present());
        let (instantiate, descriptor) = (self.behaviour(mistakes), self.descriptor());
        let size_lists = self.mixed.iter().map(|mixed| mixed.parts(self.declaration));
        quote! {
            static __TRANSFORM: __rt::TransformOpDef = __rt::TransformOpDef {
                name: #name,
                role: __rt::OpRole::#role,
                payload: __rt::PayloadEffect::#payload,
                consumed_fields: &[#(#consumed_names),*],
                consumed_groups: &[#(#consumed_indices),*],
                size_lists: &[#(#size_lists),*],
                upstream_only: #upstream_only,
                reports_tracking: #reports_tracking,
                repeated_handles: #repeated_handles,
                top_level: #top_level,
                derive_effects: #derive_effects,
                instantiate: #instantiate,
                descriptor: #descriptor,
                payload_op_names: __rt::Behaviours::<#ident>::PAYLOAD_OP_NAMES,
            };
        }
    }

    fn behaviour(&self, mistakes: &mut Mistakes) -> TokenStream {
        if !self.is_sound() {
            return quote!(__rt::None);
        }
        let ident = &self.declaration.ident;
        let probe = quote!(__rt::Behaviours::<#ident>);
        let candidates =
            quote!([#probe::APPLY, #probe::APPLY_TO_EACH, #probe::MATCH, #probe::INTERPRET]);
        let count = quote!(__rt::Behaviours::count(#candidates));
        if !self.has_behaviour() {
            let reason = match self.part {
                Part::Step(_) => "is `upstream_only`",
                Part::Terminator => "is a terminator",
                Part::Descriptor(_) => "is a descriptor",
            };
            let message = format!("`{ident}` {reason}, so its method would never run; remove one");
            mistakes.when(quote!(#count > 0), ident.span(), message);
            return quote!(__rt::None);
        }
        let traits = "`Apply`, `ApplyToEach`, `Match` and `Interpret`";
        let message =
            format!("`{ident}` does not say what it does; implement one of {traits} for it");
        mistakes.when(quote!(#count == 0), ident.span(), message);
        let message = format!("`{ident}` implements more than one of {traits}; keep one");
        mistakes.when(quote!(#count > 1), ident.span(), message);
        if self.handles(Kind::Operand).is_empty() {
            let message = format!(
                "`ApplyToEach` and `Match` take their targets from a `#[reads]` or `#[consumes]` field; \
                 add one, or implement `Apply` for `{ident}`"
            );
            mistakes.when(
                quote!(#probe::APPLY_TO_EACH.is_some() || #probe::MATCH.is_some()),
                ident.span(),
                message,
            );
        }
        quote!(__rt::Behaviours::first(#candidates))
    }

    /// For `patterns = ..` and `conversion_patterns = ..`, the trait that the op describes.
    fn patterns(&self) -> TokenStream {
        let ident = &self.declaration.ident;
        let rewrites = self.own.patterns.iter().map(|written| &written.0);
        let conversions = self.own.conversion_patterns.iter().map(|written| &written.0);
        quote! {
            #(impl __rt::Patterns for #ident {
                fn populate(&self, __patterns: &mut __rt::PatternSet) {
                    __patterns.include(#rewrites);
                }
            })*

            #(impl __rt::ConversionPatterns for #ident {
                fn populate(&self, __types: &__rt::Rc<__rt::TypeConverter>, __patterns: &mut __rt::ConversionPatternSet) {
                    __rt::ConversionPatterns::populate(&#conversions, __types, __patterns);
                }

                fn populate_target(&self, __types: &__rt::Rc<__rt::TypeConverter>, __target: &mut __rt::ConversionTarget) {
                    __rt::ConversionPatterns::populate_target(&#conversions, __types, __target);
                }

                fn type_converter(&self) -> ::core::option::Option<__rt::TypeConverter> {
                    __rt::ConversionPatterns::type_converter(&#conversions)
                }
            })*
        }
    }

    fn descriptor(&self) -> TokenStream {
        let Part::Descriptor(described) = &self.part else { return quote!(__rt::None) };
        let ident = &self.declaration.ident;
        let name = described.segments.last().map(|last| last.ident.to_string());
        let make = match self.own.upstream_only.is_present() {
            true => quote!(__rt::None),
            false => quote_spanned! {described.span()=>
                __rt::Some(|ir, op| {
                    let described: __rt::Box<dyn #described> = __rt::Box::new(<#ident as __rt::FromOp>::from_op(ir, op));
                    __rt::Box::new(described)
                })
            },
        };
        let type_id = quote!(::core::any::TypeId::of::<dyn #described>);
        quote!(__rt::Some(__rt::Descriptor { name: #name, type_id: #type_id, make: #make }))
    }
}
