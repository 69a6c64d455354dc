//! The macros of `solderless-rtos`, which documents them.

use heck::ToSnakeCase;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error, Expr, Fields, FnArg, ItemFn, Result, parse::Parser};

/// Turns an `async fn` into a task.
#[proc_macro_attribute]
pub fn task(
    options: proc_macro::TokenStream,
    function: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    let expanded = syn::parse(function).and_then(|function| expand_task(options.into(), function));
    expanded.unwrap_or_else(Error::into_compile_error).into()
}

/// Lets a plain enum be a shared word, a watch or a parameter.
#[proc_macro_derive(Word)]
pub fn derive_word(item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    syn::parse(item).and_then(expand_word).unwrap_or_else(Error::into_compile_error).into()
}

fn expand_task(options: TokenStream, function: ItemFn) -> Result<TokenStream> {
    let (mut priority, mut pool) = (None::<Expr>, syn::parse_quote!(1));
    syn::meta::parser(|option| {
        if option.path.is_ident("priority") {
            priority = Some(option.value()?.parse()?);
        } else if option.path.is_ident("pool") {
            pool = option.value()?.parse::<Expr>()?;
        } else {
            return Err(option.error("a task's options are `priority` and `pool`"));
        }
        Ok(())
    })
    .parse2(options)?;

    let ItemFn { attrs, vis, sig, block, .. } = function;
    let name = &sig.ident;
    let Some(priority) = priority else {
        return Err(Error::new_spanned(name, "give the task a priority: #[task(priority = 1)]"));
    };
    if sig.asyncness.is_none() || !sig.generics.params.is_empty() {
        return Err(Error::new_spanned(&sig, "a task is an `async fn` without generics"));
    }
    let (mut names, mut types) = (Vec::new(), Vec::new());
    for (position, input) in sig.inputs.iter().enumerate() {
        let FnArg::Typed(input) = input else {
            return Err(Error::new_spanned(input, "a task cannot take `self`"));
        };
        // The real names keep the generated function's documentation readable.
        names.push(match &*input.pat {
            syn::Pat::Ident(pattern) => pattern.ident.clone(),
            _ => quote::format_ident!("argument{position}"),
        });
        types.push(&input.ty);
    }
    let (inputs, output) = (&sig.inputs, &sig.output);

    Ok(quote! {
        #(#attrs)*
        #vis fn #name(#(#names: #types),*) -> impl ::solderless_rtos::Task {
            async fn __body(#inputs) #output #block

            #[::solderless_rtos::__embassy::task(
                pool_size = #pool,
                embassy_executor = ::solderless_rtos::__embassy,
            )]
            async fn __pooled(__id: ::solderless_rtos::TaskId, #(#names: #types),*) {
                ::solderless_rtos::__supervise(__id, __body(#(#names),*)).await
            }

            ::solderless_rtos::__task::<{ #priority }>(stringify!(#name), move |__id, __spawner| {
                __pooled(__id, #(#names),*).map(|token| __spawner.spawn(token)).is_ok()
            })
        }
    })
}

fn expand_word(item: DeriveInput) -> Result<TokenStream> {
    let name = &item.ident;
    let is_plain = |v: &syn::Variant| matches!(v.fields, Fields::Unit) && v.discriminant.is_none();
    let variants: Vec<_> = match &item.data {
        Data::Enum(data) if data.variants.iter().all(is_plain) => {
            data.variants.iter().map(|variant| &variant.ident).collect()
        }
        _ => return Err(Error::new_spanned(name, "`Word` needs an enum of plain names")),
    };
    let choices = variants.iter().map(|variant| variant.to_string().to_snake_case());
    Ok(quote! {
        impl ::solderless_rtos::Word for #name {
            const CHOICES: &'static [&'static str] = &[#(#choices),*];

            fn to_number(self) -> i32 {
                self as i32
            }

            fn from_number(number: i32) -> Self {
                [#(Self::#variants),*][number as usize]
            }
        }
    })
}
