//! `#[pattern]`: a function that rewrites one op.

use darling::FromMeta;
use darling::util::Flag;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{FnArg, Ident, ItemFn, LitStr, Pat, Path, ReturnType, Signature, Type, Visibility};

use crate::mistakes::Mistakes;
use crate::model::{self, ArgumentList, List, Written};

const EXAMPLE: &str = "`fn name(op: SomeOp, rw: &mut Rewriter) -> Matched`";

#[derive(Default, FromMeta)]
#[darling(default)]
struct Arguments {
    canonicalizes: Flag,
    converts: Flag,
    #[darling(multiple, rename = "set")]
    sets: Vec<Path>,
    on: List<Root>,
    benefit: Option<Written>,
    #[darling(rename = "crate")]
    crate_path: Option<Path>,
}

impl ArgumentList for Arguments {
    fn examples() -> Vec<&'static str> {
        vec![
            "set = MyPatterns",
            "canonicalizes",
            "converts",
            "on(arith::AddI, arith::SubI)",
            "benefit = 2",
            "crate = path",
        ]
    }
}

/// An entry of `on(..)`.
enum Root {
    Class(Box<Type>),
    Name(LitStr),
}

impl Parse for Root {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        if input.peek(LitStr) {
            input.parse().map(Root::Name)
        } else {
            input.parse().map(Root::Class)
        }
    }
}

/// What the function takes and returns.
struct Parameters<'a> {
    op: &'a Type,
    /// Whether the type of `op` is a type parameter, which stands for each entry of `on(..)`.
    is_generic: bool,
    rewriter: &'a Type,
    options: Option<&'a Type>,
    returned: Span,
}

impl<'a> Parameters<'a> {
    /// Leaves out the last `converted` parameters.
    fn read(signature: &'a Signature, converted: usize, mistakes: &mut Mistakes) -> Option<Self> {
        let mut types = Vec::new();
        for input in signature.inputs.iter().take(signature.inputs.len() - converted) {
            match input {
                FnArg::Typed(input) => types.push(ungroup(&input.ty)),
                FnArg::Receiver(receiver) => {
                    mistakes.on(receiver, format!("a pattern is a free function, as in {EXAMPLE}"));
                    return None;
                }
            }
        }
        let (op, rewriter, options) = match types[..] {
            [op, rewriter] => (op, rewriter, None),
            [op, rewriter, options] => (op, rewriter, Some(options)),
            _ => {
                let takes = "a pattern takes its op, the rewriter and perhaps its options";
                mistakes.on(&signature.ident, format!("{takes}, as in {EXAMPLE}"));
                return None;
            }
        };
        if matches!(op, Type::Reference(_)) {
            mistakes.on(op, format!("a pattern takes its op first, and by value, as in {EXAMPLE}"));
            return None;
        }
        if !matches!(rewriter, Type::Reference(it) if it.mutability.is_some()) {
            mistakes.on(rewriter, "a pattern changes the IR, so this is `&mut Rewriter`");
        }
        let options = options.and_then(|options| match options {
            Type::Reference(it) if it.mutability.is_none() => Some(&*it.elem),
            other => {
                let advice = match is_spelled_conversion_rewriter(rewriter) {
                    true => "mark an operand `#[converted]`, or borrow the options with `&`",
                    false => "a pattern borrows its options; write `&` and the type of its set",
                };
                mistakes.on(other, advice);
                None
            }
        });
        let ReturnType::Type(_, returned) = &signature.output else {
            mistakes.on(&signature.ident, "a pattern says whether it applied; add `-> Matched`");
            return None;
        };
        let is_generic =
            signature.generics.type_params().next().is_some() || matches!(op, Type::ImplTrait(_));
        let returned = returned.span();
        Some(Parameters { op, is_generic, rewriter, options, returned })
    }
}

/// Only for a better message: under another name, the compiler reports the type.
fn is_spelled_conversion_rewriter(ty: &Type) -> bool {
    let Type::Reference(reference) = ty else { return false };
    let Type::Path(named) = &*reference.elem else { return false };
    named.path.segments.last().is_some_and(|last| last.ident == "ConversionRewriter")
}

/// `ty` without the invisible brackets that `macro_rules!` puts around a fragment.
fn ungroup(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungroup(&group.elem),
        _ => ty,
    }
}

/// A `#[converted]` parameter: what the operand of that name has become.
struct Operand {
    name: Ident,
    ty: Type,
}

/// Takes the markers off the `#[converted]` parameters.
fn take_operands(signature: &mut Signature, mistakes: &mut Mistakes) -> Vec<Operand> {
    let mut operands = Vec::new();
    for input in &mut signature.inputs {
        let FnArg::Typed(input) = input else { continue };
        let markers = input.attrs.extract_if(.., |attr| attr.path().is_ident("converted")).count();
        match &*input.pat {
            Pat::Ident(name) if markers > 0 => {
                operands.push(Operand { name: name.ident.clone(), ty: (*input.ty).clone() });
            }
            other if markers > 0 => {
                mistakes
                    .on(other, "a `#[converted]` parameter has the name of an operand of the op");
            }
            other if !operands.is_empty() => {
                mistakes
                    .on(other, "this goes before the `#[converted]` parameters, or is one of them");
            }
            _ => {}
        }
    }
    operands
}

struct Pattern<'a> {
    function: &'a ItemFn,
    arguments: Arguments,
    parameters: Parameters<'a>,
    operands: Vec<Operand>,
}

pub(crate) fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut mistakes = Mistakes::default();
    let Ok(mut function) = syn::parse2::<ItemFn>(item.clone()) else {
        mistakes.at(Span::call_site(), format!("a pattern is a function, as in {EXAMPLE}"));
        return quote!(#item #mistakes);
    };
    let arguments = model::parse_arguments(arguments, &mut mistakes).unwrap_or_default();
    let mut misplaced = Mistakes::default();
    let operands = take_operands(&mut function.sig, &mut misplaced);
    if misplaced.any() {
        return quote!(#[allow(dead_code)] #function #mistakes #misplaced);
    }
    let Some(parameters) = Parameters::read(&function.sig, operands.len(), &mut mistakes) else {
        return quote!(#[allow(dead_code)] #function #mistakes);
    };
    let pattern = Pattern { function: &function, arguments, parameters, operands };
    pattern.check(&mut mistakes);
    let declaration = pattern.declaration(!mistakes.any());
    let allowance = mistakes.any().then(|| quote!(#[allow(dead_code)]));
    quote!(#allowance #function #declaration #mistakes)
}

impl Pattern<'_> {
    fn check(&self, mistakes: &mut Mistakes) {
        let Pattern { arguments, parameters, .. } = self;
        if let Some(options) = parameters.options.filter(|_| arguments.canonicalizes.is_present()) {
            let advice = "declare another pattern that calls this one with the options to use";
            mistakes.on(options, format!("a canonicalization has no options; {advice}"));
        }
        if arguments.converts.is_present() && arguments.canonicalizes.is_present() {
            let message = "a canonicalization runs outside any conversion; remove one of the two";
            mistakes.at(arguments.converts.span(), message);
        }
        if !arguments.converts.is_present() && !mistakes.any() {
            let advice = "needs a conversion; add `converts` to the macro's arguments";
            if is_spelled_conversion_rewriter(parameters.rewriter) {
                mistakes.on(parameters.rewriter, format!("a `ConversionRewriter` {advice}"));
            } else if let Some(operand) = self.operands.first() {
                mistakes.on(&operand.name, format!("`#[converted]` {advice}"));
            }
        }
        if parameters.is_generic && arguments.on.0.is_empty() {
            let advice = "list them, as in `#[pattern(on(arith::AddI, arith::SubI))]`";
            mistakes.on(parameters.op, format!("a generic pattern does not say its ops; {advice}"));
        }
    }

    /// The static that stands for the pattern, and its entry in the registry. After a mistake the
    /// static is empty, so that its users still compile.
    fn declaration(&self, is_sound: bool) -> TokenStream {
        let Pattern { function: ItemFn { attrs, vis, sig, .. }, arguments, parameters, .. } = self;
        let ir = model::crate_path(arguments.crate_path.as_ref());
        let name = sig.ident.unraw().to_string();
        let value = format_ident!("{}", name.to_uppercase());
        let summary = format!("The pattern [`{name}()`], for a set to include.");
        let suffix = format!("::{name}");
        let docs = model::docs(attrs);
        let benefit = arguments.benefit.as_ref().map_or(quote!(1), |Written(it)| quote!(#it));
        let canonicalizes = arguments.canonicalizes.is_present();
        let options = parameters.options.map_or(quote!(()), |options| quote!(#options));
        let converts = arguments.converts.is_present();
        let (sets, roots) =
            if is_sound { (self.memberships(), self.roots()) } else { (quote!(), quote!(&[])) };
        // Left out of the registry, a private pattern that nothing includes is reported as dead code.
        let is_listed =
            canonicalizes || !arguments.sets.is_empty() || matches!(vis, Visibility::Public(_));
        let registration =
            is_listed.then(|| quote!(__ir::inventory::submit! { __ir::Registration(&#value.def) }));
        quote! {
            #[doc = #summary]
            #vis static #value: #ir::DeclaredPattern<#options, #converts> = {
                use #ir::pattern_expansion as __ir;
                #registration
                __ir::DeclaredPattern {
                    def: __ir::PatternDef {
                        path: ::core::concat!(::core::module_path!(), #suffix),
                        docs: #docs,
                        line: ::core::line!(),
                        benefit: #benefit,
                        canonicalizes: #canonicalizes,
                        sets: &[#sets],
                        roots: #roots,
                    },
                    options: ::core::marker::PhantomData,
                }
            };
        }
    }

    fn memberships(&self) -> TokenStream {
        let membership = |set: &Path| {
            let plain = match self.parameters.options {
                Some(options) => quote!(__ir::Membership::with_options::<#set, #options>()),
                None => quote!(__ir::Membership::of::<#set>()),
            };
            let check = self.arguments.converts.is_present().then(|| quote!(.converting::<#set>()));
            quote!(#plain #check,)
        };
        self.arguments.sets.iter().map(membership).collect()
    }

    fn roots(&self) -> TokenStream {
        let Parameters { op, is_generic, .. } = self.parameters;
        if self.arguments.on.0.is_empty() {
            let body = self.body(op);
            return quote!(&[__ir::Root::of::<#op>(#body)]);
        }
        let roots = self.arguments.on.0.iter().map(|root| match root {
            Root::Class(class) if is_generic => {
                let body = self.body(class);
                quote!(__ir::Root::of::<#class>(#body))
            }
            Root::Class(class) => quote!(__ir::Root::of::<#class>(__BODY)),
            Root::Name(name) => {
                quote!(__ir::Root::named(#name, || __ir::OpName::get(#name), __BODY))
            }
        });
        if is_generic {
            return quote!(&[#(#roots),*]);
        }
        let body = self.body(op);
        let message = "`on(..)` lists several ops, but the function takes one kind; \
                       take an `Op`, an interface or a type parameter";
        let check = quote_spanned! {op.span()=>
            const _: () = if let __ir::OpNames::One(_) = <#op as __ir::OpClass>::NAMES {
                ::core::panic!(#message)
            };
        };
        quote!({
            #check
            const __BODY: __ir::Body = #body;
            &[#(#roots),*]
        })
    }

    /// A closure that calls the function with an op of `class`. Each part has the span of what the
    /// user wrote for it, so that a wrong type is reported there.
    fn body(&self, class: &Type) -> TokenStream {
        let Parameters { rewriter, options, returned, .. } = self.parameters;
        let local = |name: &str, span: Span| Ident::new(name, Span::mixed_site().located_at(span));
        let op = local("op", class.span());
        let rw = local("rw", rewriter.span());
        let erased = local("options", Span::call_site());
        let outcome = local("outcome", returned);
        let function = &self.function.sig.ident;
        let given = options.map(|options| quote!(__ir::options::<#options>(#erased),));
        let parameter = if options.is_some() { quote!(#erased) } else { quote!(_) };
        let kind =
            if self.arguments.converts.is_present() { quote!(Converts) } else { quote!(Rewrites) };
        let names: Vec<Ident> = (0..self.operands.len())
            .map(|index| local(&format!("operand{index}"), Span::call_site()))
            .collect();
        let conversions = self.operands.iter().zip(&names).map(|(Operand { name, ty }, new)| {
            let old = quote_spanned!(name.span()=> __ir::Operands::owned(#op.#name(#rw)));
            quote! {
                let #new = match __ir::Field(#old).converted::<#ty>(#rw) {
                    ::core::result::Result::Ok(#new) => #new,
                    ::core::result::Result::Err(#new) => return #rw.matched(::core::result::Result::Err(#new)),
                };
            }
        });
        quote! {
            __ir::Body::#kind(|#op, #rw, #parameter| match <#class as __ir::OpClass>::classify(#rw, #op) {
                ::core::option::Option::Some(#op) => {
                    #(#conversions)*
                    let #outcome = #function(#op, #rw, #given #(#names),*);
                    #rw.matched(#outcome)
                }
                ::core::option::Option::None => false,
            })
        }
    }
}
