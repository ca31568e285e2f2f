//! The attributes that join a submission's functions and tests to `faultmark-runtime`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{
    Expr, FnArg, GenericArgument, ItemFn, LitStr, Meta, MetaNameValue, PathArguments, Signature,
    Type, TypeParamBound, WherePredicate, parse_macro_input, parse_quote,
};

/// Stands in for the built-in `#[test]`, and lists the function as a test.
#[proc_macro_attribute]
pub fn test(_: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let function = parse_macro_input!(item as ItemFn);
    let attribute = |name| function.attrs.iter().find(|attribute| attribute.path().is_ident(name));
    let ignored = attribute("ignore").is_some();
    let should_panic = attribute("should_panic").map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) => pair.value.clone(),
        _ => attribute.parse_args().map_or(parse_quote!(""), |pair: MetaNameValue| pair.value),
    });
    let should_panic = should_panic.map_or(quote!(None), |text: Expr| quote!(Some(#text)));
    let name = &function.sig.ident;
    let line = name.span().unwrap().line() as u32;
    let listed = quote! {
        #function
        ::faultmark_runtime::submit!(::faultmark_runtime::Test {
            module: ::std::module_path!(),
            name: ::std::stringify!(#name),
            file: ::std::file!(),
            line: #line,
            ignored: #ignored,
            should_panic: ::std::option::Option::#should_panic,
            run: || ::faultmark_runtime::TestResult::error(#name()),
        });
    };
    listed.into()
}

/// Lists the function as that of the task with this id, and sends its calls to the other side of
/// the run whenever that side answers for the task.
#[proc_macro_attribute]
pub fn task(id: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let (id, function) = (parse_macro_input!(id as LitStr), parse_macro_input!(item as ItemFn));
    let name = &function.sig.ident;
    let mut outer = Signature { constness: None, ..function.sig.clone() };
    let (mut names, mut types, mut values, mut updates) = (vec![], vec![], vec![], vec![]);
    for (position, input) in outer.inputs.iter_mut().enumerate() {
        let FnArg::Typed(input) = input else { continue };
        let name = format_ident!("argument_{position}");
        let (concrete, value) = crossing(&function.sig, &input.ty, quote!(#name));
        if matches!(&*input.ty, Type::Reference(reference) if reference.mutability.is_some()) {
            updates.push(quote!(reply.update(#position, #name);));
        }
        *input.pat = parse_quote!(#name);
        names.push(name);
        types.push(concrete);
        values.push(value);
    }
    let output = &function.sig.output;
    let borrows = quote!(#output).to_string().contains(['&', '\'']);
    let reply = if borrows { quote!(reply.leak()) } else { quote!(reply) };
    let own = Signature { ident: format_ident!("faultmark_own"), ..function.sig.clone() };
    let (ItemFn { attrs, vis, block, .. }, arity) = (&function, names.len());
    let joined = quote! {
        #(#attrs)*
        #[track_caller]
        #vis #outer {
            #own #block
            ::faultmark_runtime::submit!(::faultmark_runtime::Function {
                task: #id,
                name: ::std::stringify!(#name),
                answer: |call| {
                    call.expect_arguments(::std::stringify!(#name), #arity)?;
                    ::faultmark_runtime::invoke!(call, faultmark_own #(, #names: #types)*)
                },
            });
            if !::faultmark_runtime::is_elsewhere(#id) {
                return faultmark_own(#(#names),*);
            }
            let reply = ::faultmark_runtime::call(#id, ::std::stringify!(#name), ::std::vec![#(#values),*]);
            #(#updates)*
            #reply.returned()
        }
    };
    joined.into()
}

/// Like [`task`], for a function whose signature has a type that cannot cross.
#[proc_macro_attribute]
pub fn opaque(
    id: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    let (id, mut function) = (parse_macro_input!(id as LitStr), parse_macro_input!(item as ItemFn));
    let name = function.sig.ident.to_string();
    function.sig.constness = None;
    let start = parse_quote!({
        ::faultmark_runtime::submit!(::faultmark_runtime::Function {
            task: #id,
            name: #name,
            answer: |_| ::std::result::Result::Err(::faultmark_runtime::cannot_cross(#name)),
        });
        ::faultmark_runtime::refuse_call(#id, #name);
    });
    function.block.stmts.insert(0, start);
    quote!(#function).into()
}

/// The type to call with for a parameter, and the value of its `argument`.
fn crossing(signature: &Signature, of: &Type, argument: TokenStream) -> (TokenStream, TokenStream) {
    let into_value =
        |plain| quote!(::std::convert::Into::<::faultmark_runtime::Value>::into(#plain));
    let promised = bounds(signature, of).into_iter().find_map(|bound| {
        let TypeParamBound::Trait(bound) = bound else { return None };
        let last = bound.path.segments.last()?;
        let PathArguments::AngleBracketed(within) = &last.arguments else { return None };
        match (last.ident.to_string().as_str(), within.args.first()?) {
            ("Into", GenericArgument::Type(target)) => {
                Some((quote!(#target), quote!(::std::convert::Into::<#target>::into(#argument))))
            }
            ("AsRef", GenericArgument::Type(target)) => Some((
                quote!(&#target),
                quote!(::std::convert::AsRef::<#target>::as_ref(&#argument)),
            )),
            ("IntoIterator", GenericArgument::AssocType(item)) => {
                let item = &item.ty;
                let list = quote!(::std::vec::Vec::<#item>);
                Some((list.clone(), quote!(#list::from_iter(#argument))))
            }
            _ => None,
        }
    });
    match (promised, of) {
        (Some((concrete, plain)), _) => (concrete, into_value(plain)),
        (None, Type::Reference(_)) => (quote!(_), into_value(quote!(&*#argument))),
        (None, _) => (quote!(_), into_value(argument)),
    }
}

/// The bounds on a parameter's type, if that is generic.
fn bounds<'a>(signature: &'a Signature, of: &'a Type) -> Vec<&'a TypeParamBound> {
    let is_named = |name: TokenStream| name.to_string() == quote!(#of).to_string();
    let mut bounds = Vec::new();
    if let Type::ImplTrait(anonymous) = of {
        bounds.extend(&anonymous.bounds);
    }
    for parameter in signature.generics.type_params() {
        let name = &parameter.ident;
        bounds.extend(parameter.bounds.iter().filter(|_| is_named(quote!(#name))));
    }
    for predicate in signature.generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
        if let WherePredicate::Type(predicate) = predicate {
            let name = &predicate.bounded_ty;
            bounds.extend(predicate.bounds.iter().filter(|_| is_named(quote!(#name))));
        }
    }
    bounds
}
