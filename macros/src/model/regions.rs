//! What a declaration says about filling its regions from closures.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Declaration, Field, Kind};

impl Declaration {
    /// Whether the declaration says enough to make a valid op.
    pub fn has_create(&self) -> bool {
        !self.arguments.no_create.is_present()
            && self.required_regions().all(|region| self.can_fill(region))
    }

    pub fn required_regions(&self) -> impl Iterator<Item = &Field> {
        self.fields_of(Kind::Region).filter(|region| region.spelling() != "Option")
    }

    /// Whether it is one region, whose arguments are known.
    pub fn can_fill(&self, region: &Field) -> bool {
        matches!(region.spelling().as_str(), "Region" | "Option")
            && (self.has_trait("NoRegionArguments") || region.options.arguments.is_some())
    }

    /// The type of what fills a region.
    pub fn region_closure(&self) -> TokenStream {
        let output = self.arguments.terminator.as_ref().map(|_| quote!(-> __ir::Vec<__ir::Value>));
        quote!(impl ::core::ops::FnOnce(&mut __ir::Rewriter, &[__ir::Value]) #output)
    }

    /// The method of `OpName` that runs such a closure.
    pub fn fill_method(&self) -> TokenStream {
        match self.arguments.terminator {
            Some(_) => quote!(fill_region_and_yield),
            None => quote!(fill_region),
        }
    }

    /// The last clause of a sentence about such a closure.
    pub fn how_closure_ends(&self) -> String {
        match &self.arguments.terminator {
            Some(terminator) => format!("and returns the operands of the `{}`", terminator.value()),
            None => "and ends it, if it needs a terminator".to_owned(),
        }
    }
}
