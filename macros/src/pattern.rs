//! `#[pattern]`: a function that rewrites one op.

use darling::FromMeta;
use darling::util::Flag;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{FnArg, ItemFn, LitStr, Path, ReturnType, Signature, Type, Visibility};

use crate::mistakes::Mistakes;
use crate::model::{self, ArgumentList, List, Written};

const EXAMPLE: &str = "`fn name(op: SomeOp, rw: &mut Rewriter) -> Matched`";

#[derive(Default, FromMeta)]
#[darling(default)]
struct Arguments {
    canonicalizes: Flag,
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
    rewriter: Span,
    options: Option<&'a Type>,
    returned: Span,
}

impl<'a> Parameters<'a> {
    fn read(signature: &'a Signature, mistakes: &mut Mistakes) -> Option<Self> {
        let mut types = Vec::new();
        for input in &signature.inputs {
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
                mistakes
                    .on(other, "a pattern borrows its options; write `&` and the type of its set");
                None
            }
        });
        let ReturnType::Type(_, returned) = &signature.output else {
            mistakes.on(&signature.ident, "a pattern says whether it applied; add `-> Matched`");
            return None;
        };
        let is_generic =
            signature.generics.type_params().next().is_some() || matches!(op, Type::ImplTrait(_));
        let (rewriter, returned) = (rewriter.span(), returned.span());
        Some(Parameters { op, is_generic, rewriter, options, returned })
    }
}

/// `ty` without the invisible brackets that `macro_rules!` puts around a fragment.
fn ungroup(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungroup(&group.elem),
        _ => ty,
    }
}

struct Pattern<'a> {
    function: &'a ItemFn,
    arguments: Arguments,
    parameters: Parameters<'a>,
}

pub(crate) fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut mistakes = Mistakes::default();
    let Ok(function) = syn::parse2::<ItemFn>(item.clone()) else {
        mistakes.at(Span::call_site(), format!("a pattern is a function, as in {EXAMPLE}"));
        return quote!(#item #mistakes);
    };
    let arguments = model::parse_arguments(arguments, &mut mistakes).unwrap_or_default();
    let Some(parameters) = Parameters::read(&function.sig, &mut mistakes) else {
        return quote!(#[allow(dead_code)] #item #mistakes);
    };
    let pattern = Pattern { function: &function, arguments, parameters };
    pattern.check(&mut mistakes);
    let declaration = pattern.declaration(!mistakes.any());
    let allowance = mistakes.any().then(|| quote!(#[allow(dead_code)]));
    quote!(#allowance #item #declaration #mistakes)
}

impl Pattern<'_> {
    fn check(&self, mistakes: &mut Mistakes) {
        let Pattern { arguments, parameters, .. } = self;
        if let Some(options) = parameters.options.filter(|_| arguments.canonicalizes.is_present()) {
            let advice = "declare another pattern that calls this one with the options to use";
            mistakes.on(options, format!("a canonicalization has no options; {advice}"));
        }
        if parameters.is_generic && arguments.on.0.is_empty() {
            let advice = "list them, as in `#[pattern(on(arith::AddI, arith::SubI))]`";
            mistakes.on(parameters.op, format!("a generic pattern does not say its ops; {advice}"));
        }
    }

    /// The static that stands for the pattern, and its entry in the registry. After a mistake the
    /// static is empty, so that its users still compile.
    fn declaration(&self, is_sound: bool) -> TokenStream {
        let Pattern { function: ItemFn { attrs, vis, sig, .. }, arguments, parameters } = self;
        let ir = model::crate_path(arguments.crate_path.as_ref());
        let name = sig.ident.unraw().to_string();
        let value = format_ident!("{}", name.to_uppercase());
        let summary = format!("The pattern [`{name}()`], for a set to include.");
        let suffix = format!("::{name}");
        let docs = model::docs(attrs);
        let benefit = arguments.benefit.as_ref().map_or(quote!(1), |Written(it)| quote!(#it));
        let canonicalizes = arguments.canonicalizes.is_present();
        let options = parameters.options.map(|options| quote!(<#options>));
        let (sets, roots) =
            if is_sound { (self.memberships(), self.roots()) } else { (quote!(), quote!(&[])) };
        // Left out of the registry, a private pattern that nothing includes is reported as dead code.
        let is_listed =
            canonicalizes || !arguments.sets.is_empty() || matches!(vis, Visibility::Public(_));
        let registration =
            is_listed.then(|| quote!(__ir::inventory::submit! { __ir::Registration(&#value.def) }));
        quote! {
            #[doc = #summary]
            #vis static #value: #ir::DeclaredPattern #options = {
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
        let membership = |set: &Path| match self.parameters.options {
            Some(options) => quote!(__ir::Membership::with_options::<#set, #options>(),),
            None => quote!(__ir::Membership::of::<#set>(),),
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
        let local =
            |name: &str, span: Span| syn::Ident::new(name, Span::mixed_site().located_at(span));
        let op = local("op", class.span());
        let rw = local("rw", rewriter);
        let erased = local("options", Span::call_site());
        let outcome = local("outcome", returned);
        let function = &self.function.sig.ident;
        let given = options.map(|options| quote!(__ir::options::<#options>(#erased)));
        let parameter = if options.is_some() { quote!(#erased) } else { quote!(_) };
        quote! {
            |#op, #rw, #parameter| match <#class as __ir::OpClass>::classify(#rw, #op) {
                ::core::option::Option::Some(#op) => {
                    let #outcome = #function(#op, #rw, #given);
                    #rw.matched(#outcome)
                }
                ::core::option::Option::None => false,
            }
        }
    }
}
