//! A family of payload ops: its members, and a view that stands for any of them.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ItemStruct;
use syn::ext::IdentExt;

use super::accessors::docs_or;
use super::{PayloadOp, conversions_to_op, missing_derives};
use crate::family::{Constant, Family};
use crate::mistakes::Mistakes;
use crate::model::{self, Field};
use crate::table::{self, Membership};

pub(super) fn expand(family: Family) -> TokenStream {
    let ItemStruct { attrs, vis, ident, .. } = &family.shared;
    let mut ops = Vec::new();
    let mut members = TokenStream::new();
    for (position, member) in family.members.iter().enumerate() {
        let mut mistakes = Mistakes::default();
        let op = PayloadOp::read(member.arguments.clone(), member.item.clone(), &mut mistakes);
        let membership = Membership { family: ident.clone(), position };
        members.extend(op.generate(Some(membership), mistakes));
        ops.push(op);
    }
    let mistakes = &family.mistakes;
    let Some(first) = ops.first() else { return quote!(#mistakes) };
    let ir = model::crate_path(first.declaration.arguments.crate_path.as_ref());

    // A member's own fields follow the shared ones, so the latter have the same indices in all.
    let own = &family.members[0].own_fields;
    let is_shared = |field: &Field| !own.contains(&field.ident);
    let is_in_all = |field: &Field| {
        let has_it = |op: &PayloadOp| {
            let same = |other: &Field| other.ident == field.ident && other.index == field.index;
            op.declaration.fields.iter().any(same)
        };
        is_shared(field) && ops.iter().all(has_it)
    };
    let accessors = first.accessors(&quote!(self.1), is_in_all);
    let constants = family.constants.iter().map(constant_accessors);
    let views: Vec<_> = ops.iter().map(|op| &op.declaration.ident).collect();
    let derives = missing_derives(attrs);
    let description = ident.to_string();
    let hooks = table::probed_hooks(ident);
    let conversions = conversions_to_op(ident);
    let repeater = family.repeater(&ir);
    quote! {
        #members
        #repeater

        #(#attrs)*
        #[derive(#(::core::#derives),*)]
        #vis struct #ident(#ir::Op, #ir::OpName);

        #[allow(private_interfaces, dead_code, unused_imports, unused_qualifications, clippy::all)]
        const _: () = {
            use #ir::def::expansion::{self as __ir, NoHooks as _};

            impl #ident {
                #accessors
                #(#constants)*

                #[doc(hidden)]
                pub const __HOOKS: __ir::Hooks = #hooks;
            }

            impl __ir::OpFamily for #ident {
                const MEMBERS: &'static [__ir::OpName] = &[#(#views::__MEMBER),*];
            }

            impl __ir::FromOp for #ident {
                fn declared_name() -> __ir::OpName {
                    <Self as __ir::OpFamily>::MEMBERS[0]
                }

                fn declares(name: __ir::OpName) -> ::core::primitive::bool {
                    <Self as __ir::OpFamily>::has_member(name)
                }

                #[inline]
                fn from_op(ir: &__ir::Ir, op: __ir::Op) -> Self {
                    Self(op, op.name(ir))
                }
            }

            #[diagnostic::do_not_recommend]
            impl __ir::OpClass for #ident {
                const DESCRIPTION: &'static ::core::primitive::str = #description;
                const NAMES: __ir::OpNames = __ir::OpNames::Those(<Self as __ir::OpFamily>::has_member);

                #[inline]
                fn classify(ir: &__ir::Ir, op: __ir::Op) -> ::core::option::Option<Self> {
                    let name = op.name(ir);
                    <Self as __ir::OpFamily>::has_member(name).then_some(Self(op, name))
                }

                #[inline]
                fn unclassified(&self) -> __ir::Op {
                    self.0
                }
            }

            #(impl ::core::convert::From<#views> for #ident {
                #[inline]
                fn from(member: #views) -> Self {
                    Self(*member, #views::__MEMBER)
                }
            })*

            #conversions
            #mistakes
        };
    }
}

fn constant_accessors(Constant { ident, ty, attrs, values }: &Constant) -> TokenStream {
    let name = ident.unraw();
    let docs = docs_or(attrs, &format!("The constant `{name}` of this kind of op."));
    let by_name = format_ident!("{name}_of");
    let summary = format!("The constant `{name}` of the member called `member`.");
    let count = values.len();
    // They are private, as the type often is: a family's constants serve its own hooks.
    quote! {
        #docs
        #[inline]
        fn #ident(self) -> &'static #ty {
            Self::#by_name(self.1)
        }

        #[doc = #summary]
        fn #by_name(member: __ir::OpName) -> &'static #ty {
            static VALUES: [#ty; #count] = [#(#values),*];
            &VALUES[<Self as __ir::OpFamily>::position(member)]
        }
    }
}
